package dev.weft.internal.io.csv;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Judges whether a first row of whole numbers names the columns, as pandas' positions and a run of years do. */
public final class NumericHeader {
    private static final Pattern WHOLE = Pattern.compile("\\d{1,9}");
    private static final int FIRST_YEAR = 1800;
    private static final int LAST_YEAR = 2200;

    /** Data opens with 0, or with 0 and 1, too often for that alone to count against it. */
    private static final int TELLING_WIDTH = 3;

    enum Verdict {
        /** Nothing about the row suggests a header. */
        DATA,
        /** The row counts upwards, as data may well do. */
        LIKELY_DATA,
        /** The row is what a tool would write as a header. */
        UNDECIDED
    }

    private NumericHeader() {}

    /** Tells whether the first of some rows that are not empty is what a tool would write as a header. */
    public static boolean mayLead(List<Row> rows) {
        return rows.size() > 1
                && judge(rows.get(0), rows.get(1), rows.stream().skip(1).anyMatch(NumericHeader::hasFractions))
                        == Verdict.UNDECIDED;
    }

    /** Tells whether a row is a header for sure: an empty corner above row labels, and then positions or years. */
    static boolean standsOverLabels(Row row, Row next) {
        if (row.start() != 1 || next.start() != 0 || next.width() > row.width()) {
            return false;
        }
        long[] names = wholeNumbers(row);
        return countsFrom(names, 0) || areYears(names) || (names.length > 0 && !NumberStyle.isNumber(next.cell(0)));
    }

    /**
     * Judges the first of several rows that have nothing else for a header.
     *
     * @param fractions whether any later row has more than whole numbers
     */
    static Verdict judge(Row first, Row second, boolean fractions) {
        long[] names = wholeNumbers(first);
        long[] below = wholeNumbers(second);
        if (names.length == 0) {
            return Verdict.DATA;
        }
        boolean counts = countsFrom(names, names[0]);
        boolean goesOn = Arrays.equals(names, below) || (counts && countsFrom(below, names[0] + names.length));
        boolean positions = countsFrom(names, 0) && (fractions || names.length >= TELLING_WIDTH);
        boolean years = areYears(names) && names.length > 1 && !areYears(below) && (counts || fractions);
        if ((positions || years) && !goesOn) {
            return Verdict.UNDECIDED;
        }
        return countsFrom(names, 0) || (counts && names.length > 1 && !goesOn) ? Verdict.LIKELY_DATA : Verdict.DATA;
    }

    static boolean hasFractions(Row row) {
        return row.cells().stream().anyMatch(cell -> cell.contains(".") || cell.contains(","));
    }

    /** Returns the row's values, or none unless all are written as plain digits. */
    private static long[] wholeNumbers(Row row) {
        List<String> cells = row.cells(row.start(), row.width());
        return cells.stream().allMatch(WHOLE.asMatchPredicate())
                ? cells.stream().mapToLong(Long::parseLong).toArray()
                : new long[0];
    }

    private static boolean countsFrom(long[] values, long start) {
        return values.length > 0 && IntStream.range(0, values.length).allMatch(i -> values[i] == start + i);
    }

    private static boolean areYears(long[] values) {
        return values.length > 0
                && LongStream.of(values).allMatch(value -> value >= FIRST_YEAR && value <= LAST_YEAR)
                && LongStream.of(values).distinct().count() == values.length;
    }
}
