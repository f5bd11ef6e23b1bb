package dev.weft.benchmarks.report;

import static dev.weft.benchmarks.report.Figures.judged;

import dev.weft.benchmarks.work.BenchmarkRow;
import dev.weft.benchmarks.work.RowGroup;
import dev.weft.benchmarks.work.Rows;
import dev.weft.benchmarks.work.SortingRows;
import dev.weft.benchmarks.work.TableStep;
import dev.weft.benchmarks.work.Zoo;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** The results as Markdown. */
final class Tables {
    private static final double FUSED_MEAN = 1.8;
    private static final double LARGE_MEAN = 1.4;
    private static final double ZOO_MEAN = 1.2;
    private static final double JDK_GAP = 0.15;
    private static final double MEMORY_GROWTH = 10;
    private static final int SCAN_GROWTH = 12;
    private static final int SORT_GROWTH = 13;
    private static final int TABLE_GROWTH = 2;
    private static final double HEAP_PER_FILE_BYTE = 1.15;
    private static final double HEAP_ALLOWANCE = 20e6;

    private final Results results;
    private final Markdown page = new Markdown();

    private Tables(Results results) {
        this.results = results;
    }

    static String of(Results results) {
        Tables tables = new Tables(results);
        tables.setUp();
        ColdTables.write(results, tables.page);
        tables.texts();
        tables.zoo();
        tables.narrowForms();
        tables.control();
        tables.modelMemory();
        tables.fused("Fused kernels on 4096x1024 f32", RowGroup.FUSED, FUSED_MEAN);
        tables.fused("Fused kernels at ten times the size, 40960x1024", RowGroup.LARGE, LARGE_MEAN);
        tables.memoryGrowth();
        tables.products();
        tables.smallModels();
        tables.scans();
        return tables.page.toString();
    }

    private void setUp() {
        String versions = results.versions().entrySet().stream()
                .filter(entry -> !entry.getKey().equals(Results.LLAMA_CPP))
                .map(entry -> entry.getKey().replaceFirst(Results.WEFT + ".*", "JDK") + " " + entry.getValue())
                .collect(Collectors.joining(", "));
        page.paragraph("Machine: " + results.machine() + ".\nSoftware: " + versions + ".");
        page.paragraph(
                "Apart from the long scans and the narrow forms, no warm result differs from Weft's by more than "
                        + difference(row ->
                                !row.group().isCold() && row.group() != RowGroup.SCAN && row.group() != RowGroup.NARROW)
                        + " of the largest value.");
        page.paragraph("![The fastest peer's time over Weft's, for each row](" + Report.CHART + ")");
    }

    private String difference(Predicate<BenchmarkRow> among) {
        double largest = Rows.all().stream()
                .filter(among)
                .mapToDouble(row -> results.of(row.id()).largest(Metric.DIFFERENCE))
                .filter(Double::isFinite)
                .reduce(0, Math::max);
        return String.format(Locale.ROOT, "%.1e", largest);
    }

    private void texts() {
        page.heading("From texts to vectors");
        page.paragraph("PyTorch eager is sentence-transformers here.");
        race(Standing.of(results, RowGroup.TEXT), "live heap", Tables::held);
    }

    private void zoo() {
        page.heading("Models in f32");
        race(Standing.of(results, RowGroup.MINILM, RowGroup.ZOO), "allocated per call", Tables::allocated);
        page.paragraph("Geometric mean of the ratios, with MiniLM at 1x128 only and a target of " + ZOO_MEAN + ": "
                + mean(Zoo.f32Rows(), ZOO_MEAN) + ".");
    }

    private void narrowForms() {
        page.heading("Models in f16 and int8");
        List<String> contestants = results.contestants(Rows.of(RowGroup.NARROW));
        header(contestants, "ratio", "target without VNNI", "Weft's f32 time over this", "target");
        for (Zoo.Narrowed narrowed : Zoo.narrowed()) {
            BenchmarkRow row = narrowed.row();
            Scores scores = results.of(row.id());
            double gain = results.of(narrowed.original()).weftNanos() / scores.weftNanos();
            boolean hasTarget = row.target() > 0 && !results.machine().contains(Results.VNNI);
            line(
                    row,
                    contestants,
                    ratioWithRange(scores),
                    hasTarget ? Figures.target(row.target(), scores.ratio()) : Figures.MISSING,
                    Figures.ratio(gain),
                    Figures.target(narrowed.gain(), gain));
        }
        page.paragraph("The results differ by at most " + difference(row -> row.group() == RowGroup.NARROW)
                + " of the largest value.");
    }

    private void control() {
        page.heading("Loops, branches and sizes that depend on data");
        race(Standing.of(results, RowGroup.CONTROL), "allocated per call", Tables::allocated);
        page.paragraph("One long sort, which also finds the positions:");
        growth(Rows.named(SortingRows.SHORT_SORT), Rows.named(SortingRows.LONG_SORT), SORT_GROWTH);
    }

    private void modelMemory() {
        page.heading("The memory of a loaded model");
        page.paragraph("The live heap after warming up, with inputs and outputs, on the JDK where it is larger:");
        page.header(List.of("model", "file", "live heap", "at most 1.15 times the file, plus 20 MB"));
        List<BenchmarkRow> rows = new ArrayList<>(Zoo.f32Rows());
        rows.addAll(Rows.of(RowGroup.NARROW));
        for (BenchmarkRow row : rows) {
            double file = results.of(row.id()).largest(Metric.FILE_BYTES);
            double held = results.of(row.id()).worstWeft(Metric.HELD_BYTES);
            double most = HEAP_PER_FILE_BYTE * file + HEAP_ALLOWANCE;
            page.line(List.of(
                    row.title(), Figures.bytes(file), Figures.bytes(held), judged(Figures.bytes(most), held <= most)));
        }
    }

    private void fused(String title, RowGroup group, double target) {
        page.heading(title);
        race(Standing.of(results, group), "share of copy", Tables::share);
        page.paragraph("Geometric mean of the ratios, with a target of " + target + ": "
                + mean(Standing.rowsWithTargets(group), target) + ".\nA copy of one such matrix reads and writes "
                + Figures.number(Standing.limit(results, group)) + " GB/s.");
    }

    private void memoryGrowth() {
        page.paragraph("The live heap, with inputs and outputs, on the JDK where it is larger:");
        page.header(List.of("work", "4096x1024", "40960x1024", "growth, at most 10"));
        for (BenchmarkRow row : Standing.rowsWithTargets(RowGroup.LARGE)) {
            double small = results.of(row.id().replace(Rows.LARGE_SUFFIX, "")).worstWeft(Metric.HELD_BYTES);
            double large = results.of(row.id()).worstWeft(Metric.HELD_BYTES);
            String growth = judged(Figures.number(large / small), large <= MEMORY_GROWTH * small);
            page.line(List.of(row.title(), Figures.bytes(small), Figures.bytes(large), growth));
        }
    }

    private void products() {
        page.heading("Matrix products and attention");
        race(Standing.of(results, RowGroup.GEMM, RowGroup.ATTENTION), "share of peak", Tables::share);
        page.paragraph("The FMA peak is " + Figures.number(Standing.limit(results, RowGroup.GEMM))
                + " GFLOP/s in f32, and is taken as half that in f64.");
    }

    private void smallModels() {
        page.heading("A small call, and training");
        race(Standing.of(results, RowGroup.CALL, RowGroup.TRAINING), "allocated per call", Tables::allocated);
        for (List<BenchmarkRow> sizes : List.of(TableStep.SGD, TableStep.LAZY_ADAM)) {
            growth(sizes.get(0), sizes.get(1), TABLE_GROWTH);
        }
        page.heading("Fine-tuning");
        race(
                Standing.of(results, RowGroup.FINE_TUNING),
                "peak memory, and the smallest of a peer",
                standing -> peak(standing.scores()));
    }

    private void scans() {
        page.heading("One long scan");
        growth(Rows.named(Rows.SHORT_SCAN), Rows.named(Rows.LONG_SCAN), SCAN_GROWTH);
    }

    private void growth(BenchmarkRow shorter, BenchmarkRow longer, int most) {
        List<String> contestants = results.contestants(List.of(shorter, longer));
        header(contestants);
        line(shorter, contestants);
        line(longer, contestants);
        List<String> growths = new ArrayList<>(List.of("growth, for Weft at most " + most));
        for (String name : contestants) {
            double growth = results.of(longer.id()).median(name, Metric.NANOS)
                    / results.of(shorter.id()).median(name, Metric.NANOS);
            String figure = Figures.number(growth);
            growths.add(Results.isWeft(name) ? judged(figure, growth <= most) : figure);
        }
        page.line(growths);
    }

    private void race(List<Standing> standings, String lastTitle, Function<Standing, String> lastCell) {
        List<String> contestants =
                results.contestants(standings.stream().map(Standing::row).toList());
        header(contestants, "ratio", "target", "JDK gap", lastTitle);
        for (Standing standing : standings) {
            Scores scores = standing.scores();
            String gap = Figures.percent(scores.jdkGap());
            line(
                    standing.row(),
                    contestants,
                    ratioWithRange(scores),
                    Double.isNaN(scores.ratio())
                            ? Figures.MISSING
                            : judged(String.valueOf(standing.row().target()), standing.meetsTarget()),
                    scores.jdkGap() > JDK_GAP ? judged(gap, false) : gap,
                    lastCell.apply(standing));
        }
    }

    private String mean(List<BenchmarkRow> rows, double target) {
        double mean = results.meanRatio(rows);
        return judged(Figures.ratio(mean), mean >= target);
    }

    private static String share(Standing standing) {
        return Figures.percent(standing.share());
    }

    private static String held(Standing standing) {
        return Figures.bytes(standing.scores().worstWeft(Metric.HELD_BYTES));
    }

    static String peak(Scores scores) {
        double own = scores.worstWeft(Metric.PEAK_RESIDENT_BYTES);
        double peer = DoubleStream.of(
                        scores.median(Results.EAGER, Metric.PEAK_RESIDENT_BYTES),
                        scores.median(Results.COMPILED, Metric.PEAK_RESIDENT_BYTES))
                .filter(Double::isFinite)
                .min()
                .orElse(Double.NaN);
        return Double.isNaN(peer)
                ? Figures.bytes(own)
                : judged(Figures.bytes(own) + ", " + Figures.bytes(peer), own <= peer);
    }

    private static String allocated(Standing standing) {
        return Figures.bytes(standing.scores().worstWeft(Metric.ALLOCATED_BYTES));
    }

    private static String ratioWithRange(Scores scores) {
        DoubleSummaryStatistics rounds = scores.ratioByRound();
        return rounds.getCount() == 0
                ? Figures.MISSING
                : Figures.ratio(scores.ratio()) + " (" + Figures.ratio(rounds.getMin()) + " to "
                        + Figures.ratio(rounds.getMax()) + ")";
    }

    /** Starts a table with a time for each contestant, and then these columns. */
    private void header(List<String> contestants, String... more) {
        List<String> titles = new ArrayList<>(List.of("work"));
        titles.addAll(contestants);
        titles.addAll(List.of(more));
        page.header(titles);
    }

    private void line(BenchmarkRow row, List<String> contestants, String... more) {
        List<String> cells = new ArrayList<>(List.of(row.title()));
        contestants.forEach(name -> cells.add(Figures.time(results.of(row.id()), name)));
        cells.addAll(List.of(more));
        page.line(cells);
    }
}
