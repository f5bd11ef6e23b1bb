package dev.weft.conformance.export;

import ai.onnxruntime.OrtException;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.bounds.Bounds;
import dev.weft.conformance.random.GraphTrial;
import dev.weft.conformance.random.Shrinker;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Types;
import dev.weft.onnx.internal.export.Exporter;
import dev.weft.onnx.internal.write.ModelWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Holds what ONNX Runtime makes of an exported graph to the reference's bounds, widened by 1e-4. */
final class ExportTrials {
    private static final double TOLERANCE = 1e-4;

    private ExportTrials() {}

    /** Fails with the smallest graph that shows the fault. */
    static void assertAgrees(String name, GraphTrial given, Path folder, boolean optimised) {
        Function<GraphTrial, Optional<String>> failure =
                trial -> failure(trial, folder.resolve("model.onnx"), optimised);
        GraphTrial trial = forInference(given);
        Optional<String> first = failure.apply(trial);
        if (first.isPresent()) {
            GraphTrial smallest =
                    Shrinker.shrink(trial, candidate -> failure.apply(candidate).isPresent());
            throw new AssertionError(name + ": " + failure.apply(smallest).orElse(first.get()) + "\n" + smallest);
        }
    }

    /** Tells whether ONNX has a form for all that is left of a trial {@linkplain #forInference for inference}. */
    static boolean isExportable(GraphTrial trial) {
        return !forInference(trial).graph().anyNode(ExportTrials::hasNoForm);
    }

    /** Keeps the runs whose results ONNX defines. Assigned values become outputs, and whatever else has no ONNX form becomes an input. */
    private static GraphTrial forInference(GraphTrial trial) {
        IrGraph graph = trial.graph();
        Predicate<Node> cut = node -> (hasNoForm(node) || addsHalvesInTurn(node))
                && Lists.all(node.shape(), size -> Collections.disjoint(size.symbols(), graph.sizesFromData()));
        List<GraphTrial.Run> runs = new ArrayList<>();
        for (GraphTrial.Run run : Lists.filter(trial.runs(), each -> isDefined(trial, each))) {
            Map<String, NdArray> inputs = new HashMap<>(run.inputs());
            trial.bounds(run).forEach((node, bounds) -> {
                if (cut.test(node)) {
                    inputs.put("given" + node.id(), bounds.low());
                }
            });
            runs.add(new GraphTrial.Run(inputs, run.dimensions()));
        }
        Map<String, Node> outputs = new LinkedHashMap<>(graph.outputs());
        graph.assignments().forEach((state, value) -> outputs.put("next " + state.name(), value));
        IrGraph pure = GraphRewriter.rewrite(
                graph.withOutputs(outputs).withAssignments(Map.of()),
                (builder, node, operands) -> cut.test(node)
                        ? builder.input("given" + node.id(), node.dtype(), node.shape())
                        : builder.add(node.op(), operands));
        return new GraphTrial(pure, trial.seed(), runs);
    }

    private static boolean hasNoForm(Node node) {
        return node.kind() == Kind.RANDOM
                || (node.kind() == Kind.BITCAST
                        && (node.dtype().isFloat() || node.operand(0).dtype().isFloat()));
    }

    private static boolean addsHalvesInTurn(Node node) {
        return node.op() instanceof Op.Scatter scatter
                && node.dtype().isHalf()
                && (scatter.combiner() == Combiner.SUM || scatter.combiner() == Combiner.PRODUCT);
    }

    /** Returns the maxima of a pooling, or the weights of a convolution. Where they are not finite, the runtime decides. */
    private static Optional<Node> finiteInKernels(Node node) {
        if (node.op() instanceof Op.Reduce reduce && reduce.combiner() == Combiner.MAX) {
            Node view = node.operand(0).kind() == Kind.SLICE ? node.operand(0).operand(0) : node.operand(0);
            return Optional.of(node)
                    .filter(pooling -> view.kind() == Kind.WINDOW && Types.wide(node.dtype()) == DType.F32);
        }
        return node.kind() == Kind.CONVOLVE ? Optional.of(node.operand(1)) : Optional.empty();
    }

    private static boolean isDefined(GraphTrial trial, GraphTrial.Run run) {
        try {
            Map<Node, Bounds> bounds = trial.bounds(run);
            return bounds.keySet().stream()
                    .flatMap(node -> finiteInKernels(node).stream())
                    .flatMapToDouble(
                            node -> Arrays.stream(bounds.get(node).high().toDoubleArray()))
                    .allMatch(Double::isFinite);
        } catch (InvalidInputException refused) {
            return false;
        }
    }

    private static Optional<String> failure(GraphTrial trial, Path file, boolean optimised) {
        try {
            try (OutputStream out = Files.newOutputStream(file)) {
                ModelWriter.write(out, Exporter.export(withSignedInputs(trial.graph())));
            }
            try (OrtModel model = new OrtModel(file, optimised)) {
                for (GraphTrial.Run run : trial.runs()) {
                    Optional<String> failure = attempt(trial, run, model);
                    if (failure.isPresent()) {
                        return failure;
                    }
                }
            }
            return Optional.empty();
        } catch (IOException | OrtException | RuntimeException e) {
            return Optional.of(
                    e + " at " + Arrays.stream(e.getStackTrace()).limit(3).toList());
        }
    }

    private static Optional<String> attempt(GraphTrial trial, GraphTrial.Run run, OrtModel model) throws OrtException {
        Map<Node, Bounds> bounds = trial.bounds(run);
        Map<String, NdArray> inputs = new HashMap<>();
        run.dimensions().forEach((name, length) -> inputs.put(name, NdArray.scalar(length)));
        run.inputs()
                .forEach((name, value) ->
                        inputs.put(name, NdArray.of(signed(value.dtype()), value.data(), value.shape())));
        Map<String, NdArray> outputs = model.run(inputs);
        return trial.graph().outputs().entrySet().stream()
                .flatMap(output -> violation(bounds.get(output.getValue()), outputs.get(output.getKey()))
                        .map(violation -> output.getKey() + ": " + violation)
                        .stream())
                .findFirst();
    }

    private static Optional<String> violation(Bounds bounds, NdArray actual) {
        NdArray low = OrtModel.interleaved(bounds.low());
        NdArray high = OrtModel.interleaved(bounds.high());
        if (!low.dtype().isFloat() || actual.dtype() != low.dtype() || !Arrays.equals(actual.shape(), low.shape())) {
            return new Bounds(low, high).violation(actual);
        }
        // A smaller difference in f32 may still round to the next 16-bit float.
        double tolerance = actual.dtype() == DType.F16 ? 0x1p-10 : actual.dtype() == DType.BF16 ? 0x1p-7 : TOLERANCE;
        return IntStream.range(0, (int) actual.size())
                .filter(i -> !allows(low.getDouble(i), high.getDouble(i), actual.getDouble(i), tolerance))
                .mapToObj(i -> "value " + i + " is " + actual.getDouble(i) + ", not within [" + low.getDouble(i) + ", "
                        + high.getDouble(i) + "]")
                .findFirst();
    }

    private static boolean allows(double low, double high, double value, double tolerance) {
        if (Double.isNaN(value) || Double.isNaN(low)) {
            return Double.isNaN(value) == Double.isNaN(low) || high - low == Double.POSITIVE_INFINITY;
        }
        double nearest = Math.max(low, Math.min(high, value));
        return value == nearest || Math.abs(value - nearest) / Math.max(1, Math.abs(nearest)) <= tolerance;
    }

    private static IrGraph withSignedInputs(IrGraph graph) {
        return GraphRewriter.rewrite(
                graph,
                (builder, node, operands) -> node.op() instanceof Op.Input input
                        ? builder.bitcast(builder.input(input.name(), signed(node.dtype()), node.shape()), node.dtype())
                        : builder.add(node.op(), operands));
    }

    private static DType signed(DType type) {
        return OrtModel.INPUT_TYPES.containsKey(type.realType()) ? type : DType.valueOf("I" + type.bits());
    }
}
