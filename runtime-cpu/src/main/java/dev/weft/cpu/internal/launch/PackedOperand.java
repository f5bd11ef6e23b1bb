package dev.weft.cpu.internal.launch;

/** A constant right operand, packed once: for each block of depth, the panels of all its columns. */
public record PackedOperand(Span panels, long paddedColumns) {
    /** Packs the right operand of a contraction, given buffers among which its constants are. */
    public static PackedOperand of(
            Multiplier multiplier, WorkerFactory workers, Object[] buffers, ProductSize size, long leftRun) {
        long depth = size.depth();
        long columns = size.columns();
        Blocking blocking = multiplier.blocking();
        Span panels = Span.allocate(blocking.type(), blocking.packedLength(depth, columns));
        PackedOperand packed = new PackedOperand(panels, Blocking.roundUp(columns, blocking.panelWidth()));
        ContractionWorker worker = (ContractionWorker) workers.create();
        worker.bind(buffers, new long[0]);
        ProductScratch scratch = new ProductScratch(blocking.type());
        Fetcher plain = new Fetcher(multiplier.withPlainPacker(), null);
        int blockDepth = blocking.blockDepth(depth, leftRun);
        for (long k = 0; k < depth; k += blockDepth) {
            int rows = (int) Math.min(blockDepth, depth - k);
            for (long n = 0; n < columns; n += Blocking.MAX_COLUMNS) {
                int count = (int) Math.min(Blocking.MAX_COLUMNS, columns - n);
                plain.pack(worker, scratch, k, rows, n, count, panels.array(), packed.offset(k, rows, n));
            }
        }
        return packed;
    }

    /** Returns the panels of {@code columns} columns from {@code n}, in the block of depth that starts at {@code k}. */
    Span block(long k, int depth, long n, int columns) {
        return new Span(
                panels.array(),
                offset(k, depth, n),
                (int) Math.min(columns, paddedColumns - n) * Blocking.padded(depth));
    }

    /** Returns where the panel that starts at column {@code n} lies, in the block of depth that starts at {@code k}. */
    private int offset(long k, int depth, long n) {
        return panels.start() + (int) (k * paddedColumns + n * Blocking.padded(depth));
    }
}
