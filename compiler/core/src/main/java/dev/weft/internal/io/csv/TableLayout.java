package dev.weft.internal.io.csv;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Where a document's numbers are and how they are written, found in one walk that also checks each cell. */
final class TableLayout {
    private static final Pattern WHOLE_PART = Pattern.compile("-?\\d+");
    private static final Pattern DECIMALS = Pattern.compile("\\d+");

    private final Preamble preamble = new Preamble();
    private final StyleEvidence evidence = new StyleEvidence();
    private long firstLine;
    private long rows;
    private int start;
    private int end;
    private boolean labelled;

    /** Whether all rows so far could be one column with decimal commas, under that column's name. */
    private boolean maybeOneColumn;

    private TableLayout() {}

    static TableLayout of(Document document) throws IOException {
        TableLayout layout = new TableLayout();
        document.walk(row -> {
            layout.add(row);
            return true;
        });
        if (layout.rows == 0) {
            throw layout.preamble.noTable();
        }
        if (layout.maybeOneColumn && document.separator() == ',' && !document.declaresSeparator()) {
            throw new InvalidInputException(
                    "line " + layout.firstLine + " is ambiguous: there is one name above two"
                            + " columns, or above one with decimal commas. Put the line sep=, first for two, or sep=; for one.");
        }
        return layout;
    }

    long firstLine() {
        return firstLine;
    }

    long rows() {
        return rows;
    }

    /** Returns the first column of numbers. */
    int start() {
        return start;
    }

    int columns() {
        return end - start;
    }

    NumberStyle style(char separator) {
        return evidence.decide(separator);
    }

    /** Says what was taken for something other than data. */
    void report(Consumer<String> notices) {
        preamble.describe(firstLine).ifPresent(notices);
        if (labelled) {
            notices.accept("took the first column, which has no name, for row labels");
        }
    }

    private void add(Row row) {
        if (rows == 0) {
            if (preamble.add(row)) {
                return;
            }
            begin(row);
        }
        rows++;
        for (int column = labelled ? 1 : 0; column < Math.max(end, row.width()); column++) {
            check(row, column);
        }
        maybeOneColumn = maybeOneColumn
                && WHOLE_PART.matcher(row.cell(0)).matches()
                && DECIMALS.matcher(row.cell(1)).matches();
    }

    /** The first row sets the columns. A header that is wider shows that values are missing from it. */
    private void begin(Row first) {
        Optional<Row> header = preamble.headerOf(first);
        firstLine = first.line();
        labelled = preamble.hasLabel(first);
        start = labelled ? 1 : first.start();
        end = first.width();
        maybeOneColumn = end == 2 && header.filter(names -> names.width() == 1).isPresent();
        header.filter(names -> names.filled() > first.filled()).ifPresent(names -> {
            start = Math.min(start, names.start());
            end = Math.max(end, names.width());
        });
    }

    private void check(Row row, int column) {
        boolean inside = column >= start && column < end;
        if (row.cell(column).isEmpty()) {
            if (inside) {
                throw new InvalidInputException("line " + row.line() + " has no value in column " + (column + 1)
                        + ", and the table has " + columns() + " columns. Write nan for a missing value.");
            }
        } else if (!evidence.add(row, column)) {
            throw row.notANumber(column);
        } else if (!inside) {
            throw new InvalidInputException("line " + row.line() + " has a value in column " + (column + 1)
                    + ", and line " + firstLine + " has none. Every row needs the same columns.");
        }
    }
}
