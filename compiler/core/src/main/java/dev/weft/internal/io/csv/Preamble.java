package dev.weft.internal.io.csv;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.Text;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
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

    private @Nullable Row header;
    private @Nullable Row doubtful;
    private boolean empty = true;

    /** Takes the next row, unless it is the first of the table. */
    boolean add(Row row) {
        if (header == null && isPandasHeader(row)) {
            header = row;
        } else if (isData(row)) {
            checkDoubtful(row);
            return false;
        } else if (row.cell(0).startsWith("#") && !isFaultyValue(row.cell(0))) {
            // NumPy writes its header as a comment.
            header = null;
        } else if (row.numbers() == 0
                && !row.cells().stream().filter(cell -> !cell.isEmpty()).allMatch(Preamble::isFaultyValue)) {
            if (doubtful != null && NumberStyle.isNumber(doubtful.cell(doubtful.start()))) {
                throw notANumber(doubtful);
            }
            header = row;
            doubtful = null;
        } else if (doubtful == null) {
            doubtful = row;
        }
        empty = false;
        return true;
    }

    /** Says what was skipped. It shows the names, since columns count by position and a wrong order is easy to miss. */
    Optional<String> describe(long firstLine) {
        if (header != null) {
            return Optional.of("took line " + header.line() + " for a header, and the columns in its order: "
                    + Text.quote(String.join(", ", header.cells().subList(header.start(), header.width()))));
        }
        return empty ? Optional.empty() : Optional.of("skipped the text above line " + firstLine);
    }

    /** Returns the row of names, if it stands directly above the table's first row. */
    Optional<Row> headerOf(Row first) {
        return Optional.ofNullable(header).filter(names -> names.line() + 1 == first.line());
    }

    /** Tells whether the row starts with a label, which pandas and R write under an empty name. */
    boolean hasLabel(Row row) {
        return header != null
                && header.start() == 1
                && row.start() == 0
                && header.filled() == header.width() - 1
                && header.width() == row.width();
    }

    /** Explains why the document ended before any row of numbers. */
    InvalidInputException noTable() {
        if (doubtful != null) {
            return notANumber(doubtful);
        }
        return new InvalidInputException(
                header == null ? "is empty" : "has no row of numbers: " + header.locate(header.start()) + " is text");
    }

    private boolean isData(Row row) {
        return row.cells().stream()
                .skip(hasLabel(row) ? 1 : 0)
                .allMatch(cell -> cell.isEmpty() || NumberStyle.isNumber(cell));
    }

    private void checkDoubtful(Row first) {
        if (doubtful != null
                && (header != null
                        || doubtful.width() == first.width()
                        || NumberStyle.isNumber(doubtful.cell(doubtful.start())))) {
            throw notANumber(doubtful);
        }
    }

    private InvalidInputException notANumber(Row row) {
        int column = hasLabel(row) ? 1 : 0;
        while (row.cell(column).isEmpty() || NumberStyle.isNumber(row.cell(column))) {
            column++;
        }
        return row.notANumber(column);
    }

    private static boolean isFaultyValue(String cell) {
        return FAULTY_VALUE.matcher(cell).matches();
    }

    /** An empty corner, and then the columns' positions. */
    private static boolean isPandasHeader(Row row) {
        return row.start() == 1
                && IntStream.range(1, row.width())
                        .allMatch(column -> row.cell(column).equals(String.valueOf(column - 1)));
    }
}
