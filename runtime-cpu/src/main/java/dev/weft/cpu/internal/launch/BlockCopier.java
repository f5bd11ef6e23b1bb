package dev.weft.cpu.internal.launch;

/** Fetches an operand that lies in {@link Runs} a piece at a time, which saves a call and an address for each line. */
record BlockCopier(Packer packer, Runs runs, Locator locator) {
    /** Points the worker's line at the operand's buffer, and returns where an element of a line is in it. */
    interface Locator {
        int locate(ContractionWorker worker, long line, long position);
    }

    /** Copies {@code length} elements, from a position on, of each of so many lines. */
    void copy(ContractionWorker worker, long line, int lines, long from, int length, Object target, int at, int pitch) {
        int height;
        for (int i = 0; i < lines; i += height) {
            height = restOfRun(line + i, runs.lines(), lines - i);
            int width;
            for (int j = 0; j < length; j += width) {
                width = restOfRun(from + j, runs.length(), length - j);
                int source = locator.locate(worker, line + i, from + j);
                packer.copyLines(worker.line, width, target, at + i * pitch + j, pitch, source, runs.pitch(), height);
            }
        }
    }

    private static int restOfRun(long position, long run, int most) {
        return (int) Math.min(most, run - (position < run ? position : position % run));
    }
}
