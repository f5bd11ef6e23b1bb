package dev.weft.internal.io.csv;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a document's numbers are and how they are written, found in a walk that also checks each cell. */
final class TableLayout {
    private static final Pattern WHOLE_PART = Pattern.compile("-?\\d+");
    private static final Pattern DECIMALS = Pattern.compile("\\d+");

    private final Preamble preamble;
    private final Row first;
    private final Columns columns;
    private final EmptyRows emptyRows = new EmptyRows();
    private final StyleEvidence evidence = new StyleEvidence();
    private final List<String> notices = new ArrayList<>();
    private @Nullable Row second;
    private long rows;
    private int fields;
    private boolean fractionsBelowFirst;

    /** Whether all rows so far could be one column with decimal commas, under that column's name. */
    private boolean maybeOneColumn;

    private TableLayout(Preamble preamble, Row first) {
        this.preamble = preamble;
        this.first = first;
        this.columns = Columns.of(
                first, preamble.labelColumns(first), preamble.headerOf(first).orElse(null));
        this.maybeOneColumn = columns.end() == 2 && preamble.endsWithOneWordAbove(first);
    }

    static TableLayout of(Document document, TableFormat format) {
        Preamble preamble = new Preamble(format);
        TableLayout layout = new TableLayout(preamble, preamble.read(document));
        document.walk(row -> {
            layout.add(row);
            return true;
        });
        if (layout.maybeOneColumn && document.separator() == ',' && !document.isSeparatorStated()) {
            throw new InvalidInputException("line " + layout.first.line() + " is ambiguous: there is one name above two"
                    + " columns, or above one with decimal commas. Give the separator, or put the line sep=, first"
                    + " for two and sep=; for one.");
        }
        layout.finish(format);
        return layout;
    }

    /** Tells whether a row of the document is one of the table's. */
    boolean holds(Row row) {
        return row.line() >= first.line() && !row.isEmpty();
    }

    long rows() {
        return rows;
    }

    Columns columns() {
        return columns;
    }

    NumberStyle style(char separator) {
        return evidence.decide(separator);
    }

    List<String> notices() {
        return List.copyOf(notices);
    }

    private void add(Row row) {
        if (row.isEmpty()) {
            emptyRows.add(row);
        } else if (!holds(row)) {
            emptyRows.clear();
        } else {
            if (rows == 0 && columns.header() == null && !preamble.isEmpty()) {
                emptyRows.clear();
            }
            emptyRows.beforeNumbers(columns);
            addNumbers(row);
        }
    }

    private void addNumbers(Row row) {
        for (int column = columns.labels(); column < Math.max(columns.end(), row.width()); column++) {
            check(row, column);
        }
        if (rows++ == 1) {
            second = row;
        }
        fields = Math.max(fields, row.fields());
        fractionsBelowFirst = fractionsBelowFirst || (rows > 1 && NumericHeader.hasFractions(row));
        maybeOneColumn = maybeOneColumn
                && WHOLE_PART.matcher(row.cell(0)).matches()
                && DECIMALS.matcher(row.cell(1)).matches();
    }

    private void check(Row row, int column) {
        if (row.cell(column).isEmpty()) {
            if (columns.contains(column)) {
                throw new InvalidInputException("line " + row.line() + " has no value in " + columns.describe(column)
                        + ", and the table has " + columns.count() + " columns. Write nan for an empty cell.");
            }
        } else if (!evidence.add(row, column)) {
            throw row.notANumber(column);
        } else if (!columns.contains(column)) {
            boolean maybeCorner = rows == 1 && column == 0 && columns.header() == null;
            throw new InvalidInputException("line " + row.line() + " has a value in column " + (column + 1)
                    + ", and line " + first.line() + " has none. "
                    + (maybeCorner
                            ? "That line lacks a value, or is a header above row labels. " + TableFormat.HEADER_OPTION
                            : "Every row needs the same columns."));
        }
    }

    private void finish(TableFormat format) {
        preamble.describeText(columns.header() != null).ifPresent(notices::add);
        notices.addAll(columns.notices(fields));
        emptyRows.finish(columns).ifPresent(notices::add);
        if (format.header() != null || columns.header() != null || second == null) {
            return;
        }
        NumericHeader.Verdict verdict = NumericHeader.judge(first, second, fractionsBelowFirst);
        String doubt = "line " + first.line() + ", "
                + Text.quote(String.join(", ", first.cells(columns.start(), columns.end())));
        if (verdict == NumericHeader.Verdict.UNDECIDED) {
            throw new InvalidInputException(doubt + ", may be a header or data. " + TableFormat.HEADER_OPTION);
        }
        if (verdict == NumericHeader.Verdict.LIKELY_DATA) {
            notices.add("took " + doubt + ", for data, though it could be a header. " + TableFormat.HEADER_OPTION);
        }
    }
}
