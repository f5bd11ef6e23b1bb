package dev.weft.benchmarks.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;

/** Formats numbers for the tables. One that is missing becomes a dash. */
final class Figures {
    static final String MISSING = "–";

    /** From here on, three digits show a value as 1 of the next unit. */
    private static final double ROUNDS_UP_TO_ONE = 0.9995;

    private Figures() {}

    /** Keeps three significant digits. */
    static String number(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value).round(new MathContext(3)).toPlainString()
                : MISSING;
    }

    /** Rounds down, so that a ratio just short of its target never looks as if it reached it. */
    static String ratio(double value) {
        return Double.isFinite(value)
                ? BigDecimal.valueOf(value).setScale(2, RoundingMode.FLOOR).toPlainString()
                : MISSING;
    }

    static String percent(double share) {
        return Double.isFinite(share) ? Math.round(100 * share) + "%" : MISSING;
    }

    static String time(double nanos) {
        return scaled(nanos, List.of("ns", "µs", "ms", "s"));
    }

    static String bytes(double count) {
        return count < 1000 ? Math.round(count) + " B" : scaled(count, List.of("B", "kB", "MB", "GB"));
    }

    /** Returns a contestant's median time and its spread. */
    static String time(Scores scores, String contestant) {
        return time(scores, contestant, Metric.NANOS);
    }

    static String time(Scores scores, String contestant, Metric metric) {
        double median = scores.median(contestant, metric);
        return Double.isNaN(median) ? MISSING : time(median) + " ±" + percent(scores.spread(contestant, metric));
    }

    /** Returns the least ratio that is wanted, and whether this one reaches it. */
    static String target(double least, double ratio) {
        return Double.isNaN(ratio) ? MISSING : judged(String.valueOf(least), ratio >= least);
    }

    /** Returns the figure and whether it meets its target. */
    static String judged(String figure, boolean met) {
        return figure.equals(MISSING) ? figure : met ? figure + " met" : "**" + figure + " missed**";
    }

    private static String scaled(double value, List<String> units) {
        int unit = (int) Math.min(units.size() - 1, Math.max(0, Math.log10(value / ROUNDS_UP_TO_ONE) / 3));
        return Double.isFinite(value) ? number(value / Math.pow(1000, unit)) + " " + units.get(unit) : MISSING;
    }
}
