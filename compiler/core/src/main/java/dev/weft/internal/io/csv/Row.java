package dev.weft.internal.io.csv;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.Text;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One record.
 *
 * @param cells trimmed, and without the empty ones at the end
 * @param fields how many cells were written, the empty ones included. A blank line has none.
 * @param untrimmed the cells as they were written, the empty ones included
 */
public record Row(long line, List<String> cells, int fields, List<String> untrimmed) {
    public boolean isEmpty() {
        return cells.isEmpty();
    }

    /** Returns a cell, which is empty beyond the row's end. */
    public String cell(int column) {
        return column < cells.size() ? cells.get(column) : "";
    }

    /** Returns a cell with the padding that it was written with. */
    public String untrimmed(int column) {
        return column < untrimmed.size() ? untrimmed.get(column) : "";
    }

    public int width() {
        return cells.size();
    }

    /** Returns the first column that is not empty. */
    int start() {
        int column = 0;
        while (cells.get(column).isEmpty()) {
            column++;
        }
        return column;
    }

    public long numbers() {
        return cells.stream().filter(NumberStyle::isNumber).count();
    }

    public long filled() {
        return cells.stream().filter(cell -> !cell.isEmpty()).count();
    }

    /** Returns the cells of a range of columns. */
    List<String> cells(int from, int to) {
        return IntStream.range(from, to).mapToObj(this::cell).toList();
    }

    /** Returns a cell's place and contents, to start a message with. */
    public String locate(int column) {
        return "line " + line + ", column " + (column + 1) + ": " + Text.quote(cell(column));
    }

    InvalidInputException notANumber(int column) {
        return new InvalidInputException(
                locate(column) + " is not a number. A table holds only plain numbers, below a header of only names.");
    }
}
