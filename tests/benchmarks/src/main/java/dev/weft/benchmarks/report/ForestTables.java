package dev.weft.benchmarks.report;

import dev.weft.benchmarks.work.BenchmarkRow;
import dev.weft.benchmarks.work.RowGroup;
import java.util.ArrayList;
import java.util.List;

/** The results of forests as Markdown. Their targets are set against ONNX Runtime, whoever is fastest. */
final class ForestTables {
    private ForestTables() {}

    /** Leaves out the rows that were not measured. */
    static String of(Results results, List<BenchmarkRow> rows) {
        Markdown page = new Markdown();
        warm(results, measured(results, rows, RowGroup.FOREST), page);
        cold(results, measured(results, rows, RowGroup.FOREST_START), page);
        return page.toString();
    }

    private static List<BenchmarkRow> measured(Results results, List<BenchmarkRow> rows, RowGroup group) {
        return rows.stream()
                .filter(row ->
                        row.group() == group && !results.of(row.id()).wefts().isEmpty())
                .toList();
    }

    private static void warm(Results results, List<BenchmarkRow> rows, Markdown page) {
        if (rows.isEmpty()) {
            return;
        }
        List<String> contestants = results.contestants(rows);
        List<String> titles = new ArrayList<>(List.of("work"));
        titles.addAll(contestants);
        titles.addAll(List.of("ONNX Runtime's time over Weft's, on the slower JDK", "target"));
        page.header(titles);
        for (BenchmarkRow row : rows) {
            Scores scores = results.of(row.id());
            double ratio = scores.median(Results.ONNX_RUNTIME, Metric.NANOS) / scores.worstWeft(Metric.NANOS);
            List<String> cells = new ArrayList<>(List.of(row.title()));
            contestants.forEach(name -> cells.add(Figures.time(scores, name)));
            cells.addAll(List.of(Figures.ratio(ratio), Figures.target(row.target(), ratio)));
            page.line(cells);
        }
    }

    private static void cold(Results results, List<BenchmarkRow> rows, Markdown page) {
        if (rows.isEmpty()) {
            return;
        }
        page.header(List.of(
                "from the start of the JVM to 1,000 results", "JDK", "Weft", "ONNX Runtime", "at most 3 times"));
        for (BenchmarkRow row : rows) {
            Scores scores = results.of(row.id());
            for (String weft : scores.wefts()) {
                String peer = Results.peerOf(weft);
                double multiple =
                        scores.median(weft, Metric.FIRST_RESULT_NANOS) / scores.median(peer, Metric.FIRST_RESULT_NANOS);
                page.line(List.of(
                        row.title(),
                        weft.substring(Results.WEFT.length()),
                        Figures.time(scores, weft, Metric.FIRST_RESULT_NANOS),
                        Figures.time(scores, peer, Metric.FIRST_RESULT_NANOS),
                        Figures.judged(Figures.number(multiple), multiple <= row.target())));
            }
        }
    }
}
