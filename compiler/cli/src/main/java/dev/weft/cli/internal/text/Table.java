package dev.weft.cli.internal.text;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows of text in aligned columns. */
public final class Table {
    private final String alignments;
    private final List<List<String>> rows = new ArrayList<>();

    /** Starts a table with a letter for each column: {@code l} to align it left and {@code r} to align it right. */
    public Table(String alignments) {
        this.alignments = alignments;
    }

    public Table row(Object... cells) {
        rows.add(Arrays.stream(cells).map(String::valueOf).toList());
        return this;
    }

    public void print(PrintWriter out) {
        int[] widths = new int[alignments.length()];
        Arrays.setAll(
                widths,
                c -> rows.stream().mapToInt(row -> row.get(c).length()).max().orElse(0));
        for (List<String> row : rows) {
            String[] cells = new String[widths.length];
            Arrays.setAll(
                    cells,
                    c -> alignments.charAt(c) == 'r'
                            ? padLeft(row.get(c), widths[c])
                            : padRight(row.get(c), widths[c]));
            out.println(String.join("  ", cells).stripTrailing());
        }
    }

    static String padLeft(String text, int width) {
        return " ".repeat(Math.max(0, width - text.length())) + text;
    }

    private static String padRight(String text, int width) {
        return text + " ".repeat(Math.max(0, width - text.length()));
    }
}
