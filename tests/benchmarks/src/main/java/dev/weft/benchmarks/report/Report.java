package dev.weft.benchmarks.report;

import dev.weft.benchmarks.work.Group;
import dev.weft.benchmarks.work.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.StringJoiner;

/** Puts results before their readers. */
public final class Report {
    static final String CHART = "performance.svg";
    static final String START = "<!-- tests/benchmarks/run writes from here -->";
    static final String END = "<!-- to here -->";

    private Report() {}

    /** Replaces the chart, and the part of performance.md between its two markers. */
    public static void write(Results results, Path docs) throws IOException {
        Path page = docs.resolve("performance.md");
        String old = Files.readString(page);
        int start = old.indexOf(START);
        int end = old.indexOf(END, start);
        if (start < 0 || end < 0) {
            throw new IOException(page + " lacks the markers " + START + " and " + END);
        }
        Files.writeString(
                page, old.substring(0, start) + START + "\n\n" + Tables.of(results) + "\n" + old.substring(end));
        Files.writeString(docs.resolve(CHART), Chart.of(results));
    }

    /** Returns a row on one line, for the terminal. */
    public static String line(Row row, Scores scores) {
        StringJoiner line = new StringJoiner(" | ");
        line.add(String.format(Locale.ROOT, "%-15s ratio %5s", row.id(), Figures.ratio(scores.ratio())));
        for (String name : scores.contestants()) {
            double peak = scores.median(name, Metric.PEAK_RESIDENT_BYTES);
            line.add(name + ": " + Figures.time(scores, name) + (peak > 0 ? ", " + Figures.bytes(peak) : ""));
        }
        if (row.work() > 0) {
            String unit = row.group() == Group.GEMM ? " GFLOP/s as f32" : " GB/s";
            line.add(Figures.number(row.work() / scores.weftNanos()) + unit);
            line.add(Figures.percent(row.work() / scores.weftNanos() / scores.bestLimitRate()) + " of the limit");
        }
        if (row.group() != Group.COLD) {
            line.add(Figures.bytes(scores.worstWeft(Metric.ALLOCATED_BYTES)) + " a call");
        }
        return line.toString();
    }
}
