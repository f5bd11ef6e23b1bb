package dev.weft.benchmarks.report;

import dev.weft.benchmarks.work.BenchmarkRow;
import dev.weft.benchmarks.work.RowGroup;
import dev.weft.benchmarks.work.Rows;
import dev.weft.benchmarks.work.Zoo;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Collectors;

/** The README's few figures. */
final class Headlines {
    private final Results results;

    private Headlines(Results results) {
        this.results = results;
    }

    static String of(Results results) {
        return new Headlines(results).write();
    }

    private String write() {
        Markdown page = new Markdown();
        page.paragraph("Machine: " + results.machine() + ".");
        page.header(List.of("work", "ratio"));
        List<BenchmarkRow> fused = Standing.rowsWithTargets(RowGroup.FUSED);
        List<BenchmarkRow> zoo = Zoo.f32Rows();
        page.line(
                List.of(fused.size() + " fused kernels, such as softmax and layer norm: geometric mean", mean(fused)));
        page.line(List.of(zoo.size() + " vision, text and speech models in f32: geometric mean", mean(zoo)));
        page.line(List.of("2,000 texts to vectors, with all-MiniLM-L6-v2", each(Rows.of(RowGroup.TEXT))));
        page.line(List.of("all-MiniLM-L6-v2 at 1x16, 1x128 and 16x128", each(Rows.of(RowGroup.MINILM))));
        page.line(List.of("ResNet-18, ResNet-50", each(List.of(Rows.named("resnet18"), Rows.named("resnet50")))));
        page.line(List.of("int8 models", range(Standing.rowsWithTargets(RowGroup.NARROW))));
        page.line(List.of("causal attention", each(Rows.of(RowGroup.ATTENTION))));
        page.line(List.of("a small MLP, per call", each(Rows.of(RowGroup.CALL))));
        page.line(List.of("matrix products", range(Standing.rowsWithTargets(RowGroup.GEMM))));
        List<BenchmarkRow> training = List.of(Rows.named("train-cnn"), Rows.named("train-gpt"));
        page.line(List.of("a training step of a small CNN, and of a small GPT", each(training)));
        Scores start = results.of(RowGroup.START.id() + "-" + Zoo.MINILM);
        start.defaultWeft().ifPresent(weft -> page.paragraph(start(start, weft)));
        return page.toString();
    }

    private static String start(Scores scores, String weft) {
        String peer = Results.peerOf(weft);
        return "A new JVM takes " + Figures.time(scores.median(weft, Metric.FIRST_RESULT_NANOS))
                + " to MiniLM's first result at 1x128, where ONNX Runtime takes "
                + Figures.time(scores.median(peer, Metric.FIRST_RESULT_NANOS)) + ". Over thirty calls it\npeaks at "
                + Figures.bytes(scores.median(weft, Metric.PEAK_RESIDENT_BYTES)) + ", against "
                + Figures.bytes(scores.median(peer, Metric.PEAK_RESIDENT_BYTES)) + ".";
    }

    private String mean(List<BenchmarkRow> rows) {
        double mean = results.meanRatio(rows);
        return Double.isNaN(mean) ? Figures.MISSING : Figures.ratio(mean) + " (from " + range(rows) + ")";
    }

    private String range(List<BenchmarkRow> rows) {
        DoubleSummaryStatistics ratios = rows.stream().mapToDouble(this::ratio).summaryStatistics();
        return Double.isNaN(ratios.getSum())
                ? Figures.MISSING
                : Figures.ratio(ratios.getMin()) + " to " + Figures.ratio(ratios.getMax());
    }

    private String each(List<BenchmarkRow> rows) {
        return rows.stream().map(row -> Figures.ratio(ratio(row))).collect(Collectors.joining(", "));
    }

    private double ratio(BenchmarkRow row) {
        return results.of(row.id()).ratio();
    }
}
