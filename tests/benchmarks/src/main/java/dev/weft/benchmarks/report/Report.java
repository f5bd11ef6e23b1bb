package dev.weft.benchmarks.report;

import dev.weft.benchmarks.work.BenchmarkRow;
import dev.weft.benchmarks.work.RowGroup;
import dev.weft.benchmarks.work.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;

/** Puts results before their readers. */
public final class Report {
    static final String CHART = "performance.svg";
    static final String START_CHART = "start.svg";
    static final String START = "<!-- tests/benchmarks/run writes from here -->";
    static final String END = "<!-- to here -->";

    private Report() {}

    /** Replaces the charts, and the part between the two markers in each page that has them. */
    public static void write(Results results, Path root) throws IOException {
        Path docs = root.resolve("docs");
        fill(docs.resolve("performance.md"), Tables.of(results));
        fill(docs.resolve("language-models.md"), LanguageTables.of(results));
        String forests = ForestTables.of(results, Rows.all());
        if (!forests.isEmpty()) {
            fill(docs.resolve("tabular.md"), "Machine: " + results.machine() + ".\n\n" + forests);
        }
        fill(root.resolve("README.md"), Headlines.of(results));
        Files.writeString(docs.resolve(CHART), Chart.of(results));
        Files.writeString(docs.resolve(START_CHART), StartChart.of(results));
    }

    /** Returns a row's figures for the terminal. */
    public static String line(BenchmarkRow row, Results results) {
        Scores scores = results.of(row.id());
        String difference = String.format(Locale.ROOT, "results differ by %.1e", scores.largest(Metric.DIFFERENCE));
        if (row.group() == RowGroup.LANGUAGE) {
            return row.id() + ": " + difference + "\n" + LanguageTables.of(results, List.of(row));
        }
        if (row.group().isOfForests()) {
            return row.id() + ": " + difference + "\n" + ForestTables.of(results, List.of(row));
        }
        if (row.group() == RowGroup.FINE_TUNING) {
            return warmLine(row, scores) + " | peak memory " + Tables.peak(scores) + " | " + difference;
        }
        return row.group().isCold()
                ? row.id() + ": " + difference + coldLines(row, scores)
                : warmLine(row, scores) + " | " + difference;
    }

    private static void fill(Path page, String figures) throws IOException {
        String old = Files.readString(page);
        int start = old.indexOf(START);
        int end = old.indexOf(END, start);
        if (start < 0 || end < 0) {
            System.err.println("benchmarks: " + page + " is left as it is, lacking " + START + " and " + END);
            return;
        }
        Files.writeString(page, old.substring(0, start) + START + "\n\n" + figures + "\n" + old.substring(end));
    }

    private static String coldLines(BenchmarkRow row, Scores scores) {
        StringBuilder lines = new StringBuilder();
        List<String> titles = ColdTables.titles(row.group());
        for (String weft : scores.wefts()) {
            List<String> cells = ColdTables.cells(row, scores, weft);
            lines.append("\n  ").append(weft);
            for (int i = 0; i < cells.size(); i++) {
                lines.append(" | ").append(titles.get(i)).append(": ").append(cells.get(i));
            }
            if (row.group() == RowGroup.START) {
                lines.append(" | loading: ").append(Figures.time(scores.median(weft, Metric.LOAD_NANOS)));
                lines.append(" | final speed: ").append(Figures.time(scores.median(weft, Metric.NANOS)));
            }
        }
        return lines.toString();
    }

    private static String warmLine(BenchmarkRow row, Scores scores) {
        StringJoiner line = new StringJoiner(" | ");
        line.add(String.format(Locale.ROOT, "%-15s ratio %5s", row.id(), Figures.ratio(scores.ratio())));
        for (String name : scores.contestants()) {
            line.add(name + ": " + Figures.time(scores, name));
        }
        if (row.work() > 0) {
            String unit = row.group() == RowGroup.GEMM ? " GFLOP/s as f32" : " GB/s";
            line.add(Figures.number(row.work() / scores.weftNanos()) + unit);
            line.add(Figures.percent(row.work() / scores.weftNanos() / scores.bestLimitRate()) + " of the limit");
        }
        line.add(Figures.bytes(scores.worstWeft(Metric.ALLOCATED_BYTES)) + " a call");
        return line.toString();
    }
}
