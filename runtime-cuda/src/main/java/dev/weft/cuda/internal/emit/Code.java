package dev.weft.cuda.internal.emit;

/** C source under construction. Lines are indented by their braces. */
final class Code {
    private final StringBuilder text = new StringBuilder();
    private int depth;

    /** Replaces each {@code $} in the template with the next value. */
    static String fill(String template, Object... values) {
        String[] pieces = template.split("\\$", -1);
        if (pieces.length != values.length + 1) {
            throw new IllegalArgumentException(values.length + " values for " + template);
        }
        StringBuilder filled = new StringBuilder(pieces[0]);
        for (int i = 0; i < values.length; i++) {
            filled.append(values[i]).append(pieces[i + 1]);
        }
        return filled.toString();
    }

    /** Adds one or more lines, after {@link #fill}. */
    void add(String template, Object... values) {
        fill(template, values).lines().map(String::strip).forEach(line -> {
            depth -= line.startsWith("}") ? 1 : 0;
            text.append(line.isEmpty() ? "" : "    ".repeat(depth)).append(line).append('\n');
            depth += line.endsWith("{") ? 1 : 0;
        });
    }

    /** Starts a paragraph with a comment. */
    void paragraph(String comment) {
        add("\n// $", comment);
    }

    /** Opens a loop that the compiler unrolls, so that arrays indexed by its counter stay in registers. */
    void openUnrolled(String counter, Object count) {
        add("#pragma unroll\nfor (int $ = 0; $ < $; $++) {", counter, counter, count, counter);
    }

    void close() {
        add("}");
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
