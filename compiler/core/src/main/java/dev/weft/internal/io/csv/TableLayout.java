package dev.weft.internal.io.csv;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.util.BitSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where a document's numbers are, found in one walk: below any title and header, and beside any row labels. */
final class TableLayout {
    /** What tools write for a missing value. A first row of these is not a header. */
    private static final Set<String> MISSING =
            Set.of("na", "n/a", "null", "none", "-", "?", "#n/a", "#div/0!", "#value!", "#num!", "#ref!");

    private final StyleEvidence evidence = new StyleEvidence();
    private final BitSet columns = new BitSet();
    private @Nullable Row header;
    private boolean rowLabels;
    private long firstLine = Long.MAX_VALUE;
    private long rows;

    private TableLayout() {}

    static TableLayout of(Document document) throws IOException {
        TableLayout layout = new TableLayout();
        document.walk(row -> {
            layout.add(row);
            return true;
        });
        if (layout.rows == 0 || layout.columns.isEmpty()) {
            throw new InvalidInputException(
                    layout.header == null
                            ? "is empty"
                            : "has no row of numbers. " + layout.header.locate(layout.header.width() - 1)
                                    + " is not a number.");
        }
        layout.includeNamedColumns();
        return layout;
    }

    long firstLine() {
        return firstLine;
    }

    long rows() {
        return rows;
    }

    /** Returns the columns that have a value or a name. The others are margins. */
    int[] columns() {
        return columns.stream().toArray();
    }

    NumberStyle style(char separator) {
        return evidence.decide(separator);
    }

    /** Says what was taken for something other than data. */
    void report(Consumer<String> notices) {
        if (header != null) {
            notices.accept("took the text above line " + firstLine + " for a header");
        }
        if (rowLabels) {
            notices.accept("took the first column, which has no name, for row labels");
        }
    }

    private void add(Row row) {
        if (rows == 0) {
            if (isHeading(row)) {
                header = row;
                return;
            }
            firstLine = row.line();
            // pandas and R write row labels under an empty name.
            rowLabels = header != null
                    && header.cell(0).isEmpty()
                    && !row.cell(0).isEmpty()
                    && header.filled() == row.width() - 1
                    && header.width() == row.width();
        }
        rows++;
        for (int column = rowLabels ? 1 : 0; column < row.width(); column++) {
            if (!row.cell(column).isEmpty()) {
                if (!evidence.add(row, column)) {
                    throw new InvalidInputException(row.locate(column)
                            + " is not a number. Below the header the table must hold only plain numbers.");
                }
                columns.set(column);
            }
        }
    }

    /** A row with any number in it is data, so that a typing mistake in the first row is reported and not skipped. */
    private boolean isHeading(Row row) {
        if (isMissing(row)) {
            return false;
        }
        return row.numbers() == 0 || row.cell(0).startsWith("#") || (header == null && isDefaultPandasHeader(row));
    }

    private static boolean isMissing(Row row) {
        return MISSING.contains(row.cell(0).toLowerCase(Locale.ROOT));
    }

    /** An empty corner, and then the columns' positions. */
    private static boolean isDefaultPandasHeader(Row row) {
        return row.cell(0).isEmpty()
                && IntStream.range(1, row.width())
                        .allMatch(column -> row.cell(column).equals(String.valueOf(column - 1)));
    }

    /** A named column without values is missing data, unless the names are a title that a separator has cut up. */
    private void includeNamedColumns() {
        Row names = header;
        if (names != null
                && names.line() + 1 == firstLine
                && columns.stream().noneMatch(column -> names.cell(column).isEmpty())) {
            IntStream.range(columns.nextSetBit(0), columns.length())
                    .filter(column -> !names.cell(column).isEmpty())
                    .forEach(columns::set);
        }
    }
}
