package dev.weft.cli.internal.table;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.csv.Document;
import dev.weft.internal.io.csv.NumberStyle;
import dev.weft.internal.io.csv.NumericHeader;
import dev.weft.internal.io.csv.Row;
import dev.weft.io.ColumnLookup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What the first bytes of a file show when one separator divides them: titles, a header, and some rows of values.
 *
 * @param titles the rows above the table
 * @param rows the table's rows that are not empty, from its header on if it has one
 * @param knownNames how many names in the first of them the model knows
 * @param regularRows how many rows have the commonest number of cells, unless the table has one column
 */
record TableStart(char separator, List<Row> titles, List<Row> rows, long knownNames, long regularRows) {
    static final int SAMPLE_BYTES = 1 << 20;

    private static final int SAMPLED_ROWS = 1000;

    /** A title may happen to look like a row of the table, but not so many in a row. */
    private static final int MOST_FULL_TITLES = 4;

    private static final String HEADER_OPTIONS = "Say which with --header or --no-header.";

    /** Takes the separator that is stated, or the one that shows most of these names, or else the most regular rows. */
    static TableStart of(byte[] sample, TableRequest request, Set<String> bareNames) throws IOException {
        Comparator<TableStart> merit = Comparator.comparingLong(TableStart::knownNames)
                .thenComparingLong(TableStart::regularRows)
                .thenComparing(start -> start.regularRows() == 0 && start.separator() == ',');
        boolean headless = Boolean.FALSE.equals(request.format().header());
        TableStart best = null;
        InvalidInputException fault = new InvalidInputException("is empty");
        for (Document reading :
                Document.readings(sample, request.charset(), request.format().separator(), Document.SEPARATORS)) {
            List<Row> rows = new ArrayList<>();
            Optional<InvalidInputException> malformed =
                    reading.sample(row -> rows.add(row) && rows.size() < SAMPLED_ROWS);
            fault = malformed.orElse(fault);
            // The sample may end within its last row.
            if (malformed.isEmpty() && sample.length == SAMPLE_BYTES && rows.size() > 1) {
                rows.remove(rows.size() - 1);
            }
            TableStart candidate = rows.isEmpty()
                    ? null
                    : divide(reading.separator(), rows, headless ? Set.of() : bareNames, headless);
            if (candidate != null && (best == null || merit.compare(candidate, best) > 0)) {
                best = candidate;
            }
        }
        if (best == null) {
            throw fault;
        }
        return best;
    }

    /** The table starts at the row with most known names or, if there is none, at the first of the usual width. */
    private static TableStart divide(char separator, List<Row> rows, Set<String> bareNames, boolean headless) {
        Map<Integer, Long> counts = new HashMap<>();
        rows.forEach(row -> counts.merge(row.fields(), 1L, Long::sum));
        Map.Entry<Integer, Long> commonest = counts.entrySet().stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .orElseThrow();
        int width = usualWidth(
                rows.stream().filter(row -> row.fields() == commonest.getKey()).toList());
        int first = -1;
        long mostKnown = 0;
        for (int i = 0, full = 0; i < rows.size() && full <= MOST_FULL_TITLES; i++) {
            Row row = rows.get(i);
            long known = row.cells().stream()
                    .map(ColumnLookup::bare)
                    .filter(bareNames::contains)
                    .count();
            // A first row of values may end in missing ones, and must not pass for a title.
            boolean isFull = row.width() >= width || isNumeric(row) || (headless && row.fields() >= width);
            // A value may happen to be an input's name, and must not make titles of the rows above it.
            boolean isChance = first >= 0 && known == 1 && row.numbers() > 0;
            if ((known > mostKnown && !isChance) || (first < 0 && isFull)) {
                first = i;
                mostKnown = known;
            }
            full += isFull ? 1 : 0;
        }
        // Below a header of one name, a separator is part of the text.
        boolean oneColumn =
                commonest.getKey() == 1 || (mostKnown > 0 && rows.get(first).fields() == 1);
        return new TableStart(
                separator,
                rows.subList(0, first),
                rows.subList(first, rows.size()),
                mostKnown,
                oneColumn ? 0 : commonest.getValue());
    }

    /** Takes the median of the later rows, which neither titles nor a note beside the table can shift. */
    private static int usualWidth(List<Row> rows) {
        int[] widths = rows.stream()
                .skip(rows.size() / 2)
                .mapToInt(Row::width)
                .sorted()
                .toArray();
        return widths[(widths.length - 1) / 2];
    }

    private static boolean isNumeric(Row row) {
        return row.cells().stream().allMatch(cell -> NumberStyle.isNumber(cell) || CellReader.isMissing(cell));
    }

    /** Tells whether the first row names the columns, and refuses to guess where it could as well be values. */
    boolean hasHeader() {
        Row first = rows.get(0);
        if (knownNames > 0 || (first.numbers() == 0 && !isNumeric(first))) {
            return true;
        }
        // pandas names a matrix's columns by their positions, and gives each float a fraction.
        int start = first.cell(0).isEmpty() ? 1 : 0;
        boolean positions = IntStream.range(start, first.width())
                .allMatch(column -> first.cell(column).equals(Integer.toString(column - start)));
        if (positions && rows.size() > 1 && (start == 1 || hasOnlyFractions(rows.get(1)))) {
            return true;
        }
        if (!positions && isNumeric(first) && !NumericHeader.mayLead(rows)) {
            return false;
        }
        throw new InvalidInputException("line " + first.line() + ", " + ColumnNames.list(first.cells())
                + ", may be a header or values. " + HEADER_OPTIONS);
    }

    private static boolean hasOnlyFractions(Row row) {
        return row.cells().stream()
                .allMatch(cell -> cell.isEmpty() || (NumberStyle.isNumber(cell) && !cell.matches("-?\\d+")));
    }
}
