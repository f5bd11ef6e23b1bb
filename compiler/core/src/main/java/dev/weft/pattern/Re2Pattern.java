package dev.weft.pattern;

/** A regular expression in RE2's syntax, as ONNX models have them. Of the matches that start at one place, the longest counts. */
public final class Re2Pattern {
    private final PatternProgram program;

    /** Compiles a pattern, or throws {@link dev.weft.error.UnsupportedModelException} for one that is not covered. */
    public Re2Pattern(String source) {
        this.program = new PatternProgram(source, new Re2Dialect());
    }

    /** Tells whether the pattern matches the whole of a text of code points. */
    public boolean matches(int[] text) {
        return new LongestSearch(program, text, 0, text.length).endOfMatchAt(0) == text.length;
    }

    /**
     * Reports the matches within a range, from left to right and without overlap. Nothing outside the range counts.
     *
     * @param shortest the fewest code points in a match. A shorter one is passed over, and hides no other.
     */
    public void findAll(int[] text, int from, int to, int shortest, TextPattern.Matches matches) {
        LongestSearch search = new LongestSearch(program, text, from, to);
        for (int at = from; at <= to - shortest; ) {
            int end = search.endOfMatchAt(at);
            if (end - at >= shortest) {
                matches.add(at, end);
                at = Math.max(end, at + 1);
            } else {
                at++;
            }
        }
    }
}
