package dev.weft.benchmarks.work;

import dev.weft.array.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/** Every row, in the order of the tables. */
public final class Rows {
    public static final String LARGE_SUFFIX = "-10x";
    private static final String COPY = "copy";
    private static final String PEAK = "fma";
    public static final String SHORT_SCAN = "cumsum-1e7";
    public static final String LONG_SCAN = "cumsum-1e8";

    private static final long FUSED_ROWS = 4096;
    private static final List<BenchmarkRow> ALL = list();

    private Rows() {}

    public static List<BenchmarkRow> all() {
        return ALL;
    }

    public static BenchmarkRow named(String id) {
        return ALL.stream().filter(row -> row.id().equals(id)).findFirst().orElseThrow();
    }

    public static List<BenchmarkRow> of(RowGroup... groups) {
        return ALL.stream().filter(row -> List.of(groups).contains(row.group())).toList();
    }

    /** Returns the row that shows how fast the machine could at best do a group's work. */
    public static Optional<BenchmarkRow> limitOf(RowGroup group) {
        return switch (group) {
            case FUSED -> Optional.of(named(COPY));
            case LARGE -> Optional.of(named(COPY + LARGE_SUFFIX));
            case GEMM -> Optional.of(named(PEAK));
            default -> Optional.empty();
        };
    }

    /** Tells whether a row measures the machine and not Weft. */
    public static boolean isLimit(BenchmarkRow row) {
        return limitOf(row.group()).equals(Optional.of(row));
    }

    private static List<BenchmarkRow> list() {
        List<BenchmarkRow> rows = new ArrayList<>(fused(RowGroup.FUSED));
        rows.add(gatedSoftmax(3000, 1100));
        rows.addAll(fused(RowGroup.LARGE));
        rows.addAll(List.of(
                new BenchmarkRow(
                        SHORT_SCAN, RowGroup.SCAN, "cumsum of 10^7", 0, 0, () -> FormulaRows.cumsum(10_000_000)),
                new BenchmarkRow(
                        LONG_SCAN, RowGroup.SCAN, "cumsum of 10^8", 0, 0, () -> FormulaRows.cumsum(100_000_000)),
                new BenchmarkRow(
                        PEAK, RowGroup.GEMM, "FMA peak", 0, MachineLimit.OPERATIONS, MachineLimit::multiplyAdd),
                gemm("square", DType.F32, 1024, 1024, 1024, false),
                gemm("weights", DType.F32, 128, 384, 1536, true),
                gemm("vector", DType.F32, 1, 4096, 4096, false),
                gemm("odd", DType.F32, 257, 1031, 515, false),
                gemm("f64", DType.F64, 1024, 1024, 1024, false),
                new BenchmarkRow(
                        "causal",
                        RowGroup.ATTENTION,
                        "causal attention 12x1024x64",
                        1.2,
                        0,
                        () -> FormulaRows.causalAttention(1, 12, 1024, 64))));
        rows.addAll(Zoo.warmRows());
        rows.addAll(ControlRows.all());
        rows.addAll(SortingRows.all());
        rows.addAll(List.of(
                new BenchmarkRow(
                        "mlp",
                        RowGroup.CALL,
                        "MLP 784-128-10, batch 1",
                        1.5,
                        0,
                        () -> FormulaRows.perceptron(784, 128, 10)),
                new BenchmarkRow(
                        "train-cnn", RowGroup.TRAINING, "training step, CNN", 1.3, 0, TrainingStep::classifier),
                new BenchmarkRow("train-gpt", RowGroup.TRAINING, "training step, tiny-gpt", 1, 0, TrainingStep::gpt)));
        rows.addAll(FineTuningRows.ALL);
        rows.addAll(TableStep.SGD);
        rows.addAll(TableStep.LAZY_ADAM);
        rows.addAll(List.of(TextProblem.WARM_ROW, TextProblem.START_ROW));
        rows.addAll(Zoo.coldRows());
        rows.addAll(ForestRows.all());
        rows.addAll(LanguageRows.all());
        return List.copyOf(rows);
    }

    private static List<BenchmarkRow> fused(RowGroup group) {
        return List.of(
                fused(group, COPY, "copy", 2 * MachineLimit.COPIES, MachineLimit::copy),
                fused(group, "chain", "elementwise chain", 3, FormulaRows::chain),
                fused(group, "gelu", "bias + GELU", 2, FormulaRows::biasGelu),
                fused(group, "softmax", "scaled softmax", 2, FormulaRows::softmax),
                fused(group, "layer-norm", "add + layer norm", 3, FormulaRows::layerNorm),
                fused(group, "distance", "squared distance by rows", 2, FormulaRows::distance),
                fused(group, "variance", "variance by columns", 1, FormulaRows::variance),
                fused(group, "cumsum", "cumsum of squares", 2, FormulaRows::cumsumOfSquares),
                fused(group, "transpose", "transpose + add", 3, FormulaRows::transposeAdd),
                fused(group, "adam", "Adam update", 7, AdamUpdate::new));
    }

    /** The work is that of reading or writing a whole matrix so many times. */
    private static BenchmarkRow fused(
            RowGroup group, String id, String title, int matrices, LongFunction<Problem> problem) {
        boolean large = group == RowGroup.LARGE;
        long rows = large ? 10 * FUSED_ROWS : FUSED_ROWS;
        double bytes = (double) matrices * rows * FormulaRows.COLUMNS * Float.BYTES;
        return new BenchmarkRow(
                large ? id + LARGE_SUFFIX : id,
                group,
                title,
                id.equals(COPY) ? 0 : 1,
                bytes,
                () -> problem.apply(rows));
    }

    /** An f64 operation counts twice, as the peak is that of f32. */
    private static BenchmarkRow gemm(String name, DType type, long m, long k, long n, boolean constant) {
        String title = "GEMM " + type + " " + m + "x" + k + "x" + n + (constant ? ", constant" : "");
        double work = (type == DType.F64 ? 4.0 : 2.0) * m * k * n;
        return new BenchmarkRow("gemm-" + name, RowGroup.GEMM, title, 0.95, work, () -> {
            FormulaProblem product = FormulaRows.product().of(type).input(m, k);
            return constant ? product.constant(k, n) : product.input(k, n);
        });
    }

    private static BenchmarkRow gatedSoftmax(long rows, long columns) {
        String title = "gated softmax, " + rows + "x" + columns;
        double bytes = 3.0 * rows * columns * Float.BYTES;
        return new BenchmarkRow(
                "gated-softmax", RowGroup.FUSED, title, 1, bytes, () -> FormulaRows.gatedSoftmax(rows, columns));
    }
}
