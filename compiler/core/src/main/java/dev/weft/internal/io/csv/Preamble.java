package dev.weft.internal.io.csv;

import dev.weft.error.InvalidInputException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The rows above a table's numbers: titles, comments and the header.
 *
 * <p>A row that mixes text and numbers may be data with a mistake in it, and skipping that would lose it in silence.
 * Such a row passes for a title only if a header follows it, or if it starts with text and lacks the table's width.
 */
final class Preamble {
    /** What tools write for a missing value, and numbers with a unit, a currency or one stray letter. */
    private static final Pattern FAULTY_VALUE = Pattern.compile(
            "(?i)na|n/a|null|none|[-?]|#(n/a|div/0!|value!|num!|ref!|name\\?|#{2,}+)|[^\\p{L}\\d#]*+\\d\\P{L}*+\\p{L}?+\\P{L}*+");

    private final TableFormat format;

    /** The last row of text, which is the header unless it turns out to be a title. */
    private @Nullable Row names;

    private @Nullable Row doubtful;
    private long firstLine;

    private long rows;

    /** A row is judged when the next one is known, since row labels below can show it to be a header. */
    private @Nullable Row held;

    private boolean ended;

    Preamble(TableFormat format) {
        this.format = format;
    }

    /** Reads up to the table's first row, and returns that. */
    Row read(Document document) {
        document.walk(row -> {
            if (!row.isEmpty()) {
                ended = held != null && !add(held, row);
                held = ended ? held : row;
            }
            return !ended;
        });
        if (held == null || (!ended && add(held, null))) {
            throw noTable();
        }
        return held;
    }

    /** Takes a row, unless it is the first of the table. */
    private boolean add(Row row, @Nullable Row next) {
        if (format.hasHeader()) {
            boolean underTitle = names != null && names.width() == 1 && row.filled() > 1;
            if (names != null && !underTitle) {
                return false;
            }
            names = row;
        } else if (!format.lacksHeader()
                && next != null
                && isBelowTitleAtMost()
                && NumericHeader.standsOverLabels(row, next)) {
            names = row;
        } else if (isData(row)) {
            checkDoubtful(row);
            return false;
        } else if (!isComment(row)) {
            addText(row);
        }
        firstLine = rows++ == 0 ? row.line() : firstLine;
        return true;
    }

    /** Returns the row that names the columns of the table that starts with this row. */
    Optional<Row> headerOf(Row first) {
        if (names == null || !(format.hasHeader() || isHeader(names, first))) {
            return Optional.empty();
        }
        if (format.lacksHeader()) {
            throw notANumber(names);
        }
        return Optional.of(names);
    }

    /** Returns how many of a row's first columns are labels, which pandas and R write under empty names. */
    int labelColumns(Row row) {
        if (names == null || format.lacksHeader() || row.start() >= names.start() || row.width() > names.width()) {
            return 0;
        }
        // One word alone may be an indented title.
        boolean named = names.filled() > 1 || (names.start() == 1 && row.fields() >= names.width());
        return named ? names.start() : 0;
    }

    boolean endsWithOneWordAbove(Row first) {
        return names != null && names.width() == 1 && names.line() + 1 == first.line();
    }

    boolean isEmpty() {
        return rows == 0;
    }

    /** Says which text was skipped, the header aside. */
    Optional<String> describeText(boolean hasHeader) {
        long skipped = rows - (hasHeader ? 1 : 0);
        return skipped == 0
                ? Optional.empty()
                : Optional.of("skipped " + skipped + (skipped == 1 ? " row" : " rows") + " of text above the numbers");
    }

    /** Explains why the document ended before any row of numbers. */
    private InvalidInputException noTable() {
        if (doubtful != null) {
            return notANumber(doubtful);
        }
        return new InvalidInputException(
                names == null ? "is empty" : "has no row of numbers below " + names.locate(names.start()));
    }

    private void addText(Row row) {
        if (row.numbers() == 0
                && !row.cells().stream().filter(cell -> !cell.isEmpty()).allMatch(Preamble::isFaultyValue)) {
            if (doubtful != null && NumberStyle.isNumber(doubtful.cell(doubtful.start()))) {
                throw notANumber(doubtful);
            }
            names = row;
            doubtful = null;
        } else if (doubtful == null) {
            doubtful = row;
        }
    }

    private boolean isBelowTitleAtMost() {
        return names == null || names.filled() == 1;
    }

    /** A title has one cell, or a few if it holds the separator. A header has about as many as the table. */
    private boolean isHeader(Row text, Row first) {
        if (labelColumns(first) > 0) {
            return true;
        }
        if (text.filled() == 1) {
            return first.filled() == 1;
        }
        return text.fields() == first.fields()
                || text.filled() == first.filled()
                || (text.line() + 1 == first.line() && text.width() + 1 >= first.width());
    }

    private boolean isData(Row row) {
        return row.cells().stream()
                .skip(labelColumns(row))
                .allMatch(cell -> cell.isEmpty() || NumberStyle.isNumber(cell));
    }

    private static boolean isComment(Row row) {
        return row.cell(0).startsWith("#") && !isFaultyValue(row.cell(0));
    }

    private void checkDoubtful(Row first) {
        if (doubtful != null
                && (names != null
                        || doubtful.width() == first.width()
                        || NumberStyle.isNumber(doubtful.cell(doubtful.start())))) {
            throw notANumber(doubtful);
        }
    }

    private InvalidInputException notANumber(Row row) {
        int column = labelColumns(row);
        while (column + 1 < row.width() && (row.cell(column).isEmpty() || NumberStyle.isNumber(row.cell(column)))) {
            column++;
        }
        if (format.header() == null && row.line() == firstLine) {
            return new InvalidInputException(row.locate(column)
                    + " is not a number, so that line is faulty data or a header. " + TableFormat.HEADER_OPTION);
        }
        return row.notANumber(column);
    }

    private static boolean isFaultyValue(String cell) {
        return FAULTY_VALUE.matcher(cell).matches();
    }
}
