package dev.weft.internal.io.csv;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import dev.weft.internal.io.Limits;
import java.util.ArrayList;
import java.util.List;

/** Makes a {@link Row} of each record that FastCSV parses. */
final class RowBuilder extends AbstractBaseCsvCallbackHandler<Row> {
    private final boolean spaceSeparated;
    private List<String> cells = new ArrayList<>();

    /** The same list as the cells, until one has padding. */
    private List<String> untrimmed = cells;

    private long line = 1;
    private boolean quotes;

    RowBuilder(char separator) {
        this.spaceSeparated = separator == ' ';
    }

    /** Returns the line on which the latest row starts. */
    long line() {
        return line;
    }

    @Override
    protected void handleBegin(long startingLine) {
        line = startingLine;
        cells = new ArrayList<>(cells.size());
        untrimmed = cells;
        quotes = false;
    }

    @Override
    protected void handleField(int index, char[] text, int offset, int length, boolean quoted) {
        if (index == Limits.MAX_CSV_COLUMNS) {
            throw new CsvParseException("more than " + Limits.MAX_CSV_COLUMNS + " columns");
        }
        String cell = trim(text, offset, offset + length);
        quotes |= quoted;
        // Runs of spaces align columns.
        if (!spaceSeparated || quoted || !cell.isEmpty()) {
            if (untrimmed == cells && cell.length() < length) {
                untrimmed = new ArrayList<>(cells);
            }
            cells.add(cell);
            if (untrimmed != cells) {
                untrimmed.add(new String(text, offset, length));
            }
        }
    }

    @Override
    protected Row buildRecord() {
        int width = cells.size();
        while (width > 0 && cells.get(width - 1).isEmpty()) {
            width--;
        }
        // A pair of quotes is how pandas tells a missing value in one column from a blank line.
        boolean blank = width == 0 && cells.size() <= 1 && !quotes;
        return new Row(
                line, width == cells.size() ? cells : cells.subList(0, width), blank ? 0 : cells.size(), untrimmed);
    }

    private static String trim(char[] text, int from, int to) {
        int start = from;
        int end = to;
        while (start < end && isPadding(text[start])) {
            start++;
        }
        while (start < end && isPadding(text[end - 1])) {
            end--;
        }
        return new String(text, start, end - start);
    }

    /** Includes the no-break spaces, the zero-width ones that pasting leaves, and the end-of-file mark of DOS. */
    private static boolean isPadding(char c) {
        if (c > ' ' && c < 0x7f) {
            return false;
        }
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\ufeff' || c == '\u200b' || c == 0x1a;
    }
}
