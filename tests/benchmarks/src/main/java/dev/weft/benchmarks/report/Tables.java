package dev.weft.benchmarks.report;

import static dev.weft.benchmarks.report.Figures.judged;

import dev.weft.benchmarks.work.Group;
import dev.weft.benchmarks.work.Row;
import dev.weft.benchmarks.work.Rows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The results as Markdown. */
final class Tables {
    static final List<Group> PRODUCTS = List.of(Group.GEMM, Group.ATTENTION);
    static final List<Group> MODELS = List.of(Group.MINILM, Group.VISION, Group.CALL, Group.TRAINING);

    private static final double FUSED_MEAN = 1.4;
    private static final double JDK_GAP = 0.15;
    private static final double MEMORY_GROWTH = 10;
    private static final double SCAN_GROWTH = 12;
    private static final double COLD_TIME = 5;
    private static final double COLD_MEMORY = 2;

    private final Results results;
    private final StringBuilder text = new StringBuilder();

    private Tables(Results results) {
        this.results = results;
    }

    static String of(Results results) {
        Tables tables = new Tables(results);
        tables.setUp();
        tables.fused("Fused kernels on 4096x1024 f32", Group.FUSED);
        tables.fused("Fused kernels at ten times the size, 40960x1024", Group.LARGE);
        tables.memoryGrowth();
        tables.products();
        tables.models();
        tables.scans();
        tables.coldStart();
        return tables.text.toString();
    }

    private void setUp() {
        String versions = results.versions().entrySet().stream()
                .map(entry -> entry.getKey().replaceFirst(Results.WEFT + ".*", "JDK") + " " + entry.getValue())
                .collect(Collectors.joining(", "));
        double difference = Rows.all().stream()
                .filter(row -> row.group() != Group.SCAN)
                .map(row -> results.of(row.id()))
                .flatMap(scores ->
                        scores.contestants().stream().flatMap(name -> scores.of(name, Metric.DIFFERENCE).stream()))
                .reduce(0.0, Math::max);
        paragraph("Machine: " + results.machine() + ".\nSoftware: " + versions + ".");
        paragraph(String.format(
                Locale.ROOT,
                "Apart from the long scans, no result differs from Weft's by more than %.1e of the largest value.",
                difference));
        paragraph("![The fastest peer's time over Weft's, for each row](" + Report.CHART + ")");
    }

    private void fused(String title, Group group) {
        heading(title);
        List<Standing> standings = Standing.of(results, List.of(group));
        race(standings, "share of copy");
        double mean = Math.exp(standings.stream()
                .mapToDouble(standing -> Math.log(standing.scores().ratio()))
                .average()
                .orElseThrow());
        paragraph("Geometric mean of the ratios, with a target of " + FUSED_MEAN + ": "
                + judged(Figures.ratio(mean), mean >= FUSED_MEAN) + ".\nA copy of one such matrix reads and writes "
                + Figures.number(Standing.limit(results, group)) + " GB/s.");
    }

    private void memoryGrowth() {
        paragraph("The live heap, with inputs and outputs, on the JDK where it is larger:");
        header(List.of("work", "4096x1024", "40960x1024", "growth, at most 10"));
        for (Standing standing : Standing.of(results, List.of(Group.FUSED))) {
            double small = standing.scores().worstWeft(Metric.HELD_BYTES);
            double large = results.of(standing.row().id() + Rows.LARGE_SUFFIX).worstWeft(Metric.HELD_BYTES);
            String growth = judged(Figures.number(large / small), large <= MEMORY_GROWTH * small);
            line(List.of(standing.row().title(), Figures.bytes(small), Figures.bytes(large), growth));
        }
        text.append('\n');
    }

    private void products() {
        heading("Matrix products and attention");
        race(Standing.of(results, PRODUCTS), "share of peak");
        paragraph("The FMA peak is " + Figures.number(Standing.limit(results, Group.GEMM))
                + " GFLOP/s in f32, and is taken as half that in f64.");
    }

    private void models() {
        heading("Models and training");
        race(Standing.of(results, MODELS), "allocated per call");
    }

    private void race(List<Standing> standings, String lastColumn) {
        List<String> titles = new ArrayList<>(List.of("work"));
        titles.addAll(results.contestants());
        titles.addAll(List.of("ratio", "target", "JDK gap", lastColumn));
        header(titles);
        for (Standing standing : standings) {
            Scores scores = standing.scores();
            List<String> cells = times(standing.row());
            String gap = Figures.percent(scores.jdkGap());
            cells.add(ratioWithRange(scores));
            cells.add(
                    Double.isNaN(scores.ratio())
                            ? Figures.MISSING
                            : judged(String.valueOf(standing.row().target()), standing.meetsTarget()));
            cells.add(scores.jdkGap() > JDK_GAP ? judged(gap, false) : gap);
            cells.add(
                    MODELS.contains(standing.row().group())
                            ? Figures.bytes(scores.worstWeft(Metric.ALLOCATED_BYTES))
                            : Figures.percent(standing.share()));
            line(cells);
        }
        text.append('\n');
    }

    private static String ratioWithRange(Scores scores) {
        DoubleSummaryStatistics rounds = scores.ratioByRound();
        return rounds.getCount() == 0
                ? Figures.MISSING
                : Figures.ratio(scores.ratio()) + " (" + Figures.ratio(rounds.getMin()) + " to "
                        + Figures.ratio(rounds.getMax()) + ")";
    }

    private void scans() {
        heading("One long scan");
        List<String> titles = new ArrayList<>(List.of("work"));
        titles.addAll(results.contestants());
        header(titles);
        line(times(Rows.named(Rows.SHORT_SCAN)));
        line(times(Rows.named(Rows.LONG_SCAN)));
        List<String> growths = new ArrayList<>(List.of("growth, for Weft at most 12"));
        for (String name : results.contestants()) {
            double growth = results.of(Rows.LONG_SCAN).median(name, Metric.NANOS)
                    / results.of(Rows.SHORT_SCAN).median(name, Metric.NANOS);
            String figure = Figures.number(growth);
            growths.add(Results.isWeft(name) ? judged(figure, growth <= SCAN_GROWTH) : figure);
        }
        line(growths);
        text.append('\n');
    }

    private void coldStart() {
        heading("From the start of the JVM to MiniLM's first result");
        header(List.of(
                "process",
                "time",
                "ONNX Runtime's",
                "multiple, at most 5",
                "peak memory",
                "ONNX Runtime's",
                "multiple, at most 2"));
        for (Row row : Rows.all()) {
            Scores scores = results.of(row.id());
            for (String name : row.group() == Group.COLD ? scores.wefts() : List.<String>of()) {
                double time = scores.median(name, Metric.NANOS) / scores.median(Results.ONNX_RUNTIME, Metric.NANOS);
                double peak = scores.median(name, Metric.PEAK_RESIDENT_BYTES);
                double peerPeak = scores.median(Results.ONNX_RUNTIME, Metric.PEAK_RESIDENT_BYTES);
                line(List.of(
                        name + ", " + row.title(),
                        Figures.time(scores, name),
                        Figures.time(scores, Results.ONNX_RUNTIME),
                        judged(Figures.number(time), time <= COLD_TIME),
                        Figures.bytes(peak),
                        Figures.bytes(peerPeak),
                        judged(Figures.number(peak / peerPeak), peak <= COLD_MEMORY * peerPeak)));
            }
        }
    }

    private List<String> times(Row row) {
        List<String> cells = new ArrayList<>(List.of(row.title()));
        results.contestants().forEach(name -> cells.add(Figures.time(results.of(row.id()), name)));
        return cells;
    }

    private void heading(String title) {
        paragraph("### " + title);
    }

    private void paragraph(String words) {
        text.append(words).append("\n\n");
    }

    private void header(List<String> titles) {
        line(titles);
        text.append("|---|")
                .append(String.join("", Collections.nCopies(titles.size() - 1, "--:|")))
                .append('\n');
    }

    private void line(List<String> cells) {
        text.append("| ").append(String.join(" | ", cells)).append(" |\n");
    }
}
