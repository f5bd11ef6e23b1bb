package dev.weft.cli.internal.table;

import dev.weft.cli.internal.text.Quantities;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.csv.Row;
import dev.weft.internal.io.csv.RowStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table's rows of values once, in order, and checks that each has the table's columns. A row of empty cells is a
 * row of missing values, and so is a blank line in a table of one column, unless no values follow.
 */
final class TableRows {
    private final Consumer<String> notices;
    private final TableStart start;
    private final boolean hasHeader;
    private final Row first;
    private final List<String> names;
    private final RowStream stream;

    /** Some tools end each row of values, but not the header, with a separator. */
    private final int paddedFields;

    /** The row of values that follows some empty rows, which go first. */
    private @Nullable Row waiting;

    private long emptyRows;
    private long firstEmptyLine;

    /** @param bareNames what the model calls its columns */
    TableRows(InputStream in, TableRequest request, Set<String> bareNames, Consumer<String> notices)
            throws IOException {
        byte[] sample = in.readNBytes(TableStart.SAMPLE_BYTES);
        this.notices = notices;
        this.start = TableStart.of(sample, request, bareNames);
        this.hasHeader = Objects.requireNonNullElseGet(request.format().header(), start::hasHeader);
        this.first = start.rows().get(0);
        int width = hasHeader
                ? first.width()
                : start.rows().stream().mapToInt(Row::width).max().orElseThrow();
        this.names = IntStream.range(0, Math.min(width, first.fields()))
                .mapToObj(column -> hasHeader ? first.cell(column) : "column " + (column + 1))
                .toList();
        this.paddedFields = sample().stream().allMatch(row -> row.fields() == first.fields() + 1)
                ? first.fields() + 1
                : first.fields();
        this.stream = new RowStream(
                new SequenceInputStream(new ByteArrayInputStream(sample), in), request.charset(), start.separator());
        for (int column = 0; hasHeader && column < names.size(); column++) {
            request.text(first, column);
        }
        if (!start.titles().isEmpty()) {
            notices.accept("skipped " + Quantities.count(start.titles().size(), "row")
                    + " above the table, which starts on line " + first.line());
        }
    }

    /** Returns the header's names, or the columns' numbers if there is none. */
    List<String> names() {
        return names;
    }

    boolean hasHeader() {
        return hasHeader;
    }

    char separator() {
        return start.separator();
    }

    /** Returns some of the first rows, which have not been checked. */
    List<Row> sample() {
        return start.rows().subList(hasHeader ? 1 : 0, start.rows().size());
    }

    /** Returns the next row, or null after the last. */
    @Nullable
    Row next() {
        if (waiting == null) {
            waiting = nextWithValues();
        }
        if (waiting == null) {
            if (emptyRows > 0) {
                notices.accept("skipped " + Quantities.count(emptyRows, "empty row") + " below the table, from line "
                        + firstEmptyLine);
                emptyRows = 0;
            }
            return null;
        }
        if (emptyRows > 0) {
            emptyRows--;
            return new Row(firstEmptyLine++, List.of(), names.size(), List.of());
        }
        Row row = waiting;
        waiting = null;
        return row;
    }

    private @Nullable Row nextWithValues() {
        for (Row row = stream.next(); row != null; row = stream.next()) {
            boolean above = hasHeader ? row.line() <= first.line() : row.line() < first.line() && !isLeadingGap(row);
            if (above || (row.fields() == 0 && names.size() > 1)) {
                continue;
            }
            // Spreadsheets pad a table with separators or blank lines. Only pandas writes "" alone, and means a row.
            if (!row.isEmpty() || (row.fields() == 1 && names.size() == 1)) {
                return checked(row);
            }
            firstEmptyLine = emptyRows++ == 0 ? row.line() : firstEmptyLine;
        }
        return null;
    }

    private boolean isLeadingGap(Row row) {
        return row.isEmpty() && start.titles().isEmpty();
    }

    private Row checked(Row row) {
        boolean regular =
                row.fields() == paddedFields || (row.fields() >= names.size() && row.fields() <= first.fields());
        if (regular && row.width() <= names.size()) {
            return row;
        }
        String reference = (hasHeader ? "the header on line " : "line ") + first.line();
        if (row.fields() < names.size()) {
            throw new InvalidInputException(
                    "line " + row.line() + " has " + Quantities.count(row.fields(), "cell") + ", and " + reference
                            + " has " + names.size() + ". Write a separator for each empty cell, or delete the line.");
        }
        throw new InvalidInputException("line " + row.line() + " has " + (regular ? row.width() : row.fields())
                + " cells, and " + reference + " has " + names.size()
                + ". Put quotes around a value that holds the separator, give each column a name, or use --separator.");
    }
}
