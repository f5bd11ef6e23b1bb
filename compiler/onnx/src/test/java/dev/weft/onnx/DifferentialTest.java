package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OrtException;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.ops.OpenBroadcasts;
import dev.weft.internal.pass.Pipeline;
import dev.weft.internal.reference.Interpreter;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.check.Tolerance;
import dev.weft.shape.Shape;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Compares random models with ONNX Runtime at dynamic sizes that are equal, 1, 0 and unequal. Both give the same values,
 * or both refuse. {@code -Dweft.differential.models=5000} draws more, and {@code -Dweft.differential.seed} others.
 */
class DifferentialTest {
    private static final int MODELS = Integer.getInteger("weft.differential.models", 120);
    private static final long FIRST_SEED = Long.getLong("weft.differential.seed", 0);
    private static final Tolerance TOLERANCE = new Tolerance(1e-3, 1e-4);

    /** Compiling kernels takes far longer than interpreting, so only one model in so many runs on the CPU as well. */
    private static final int COMPILED_EVERY = 50;

    /** Empty tensors that ONNX Runtime has no code for: no channels to pool, no row to normalise, a -1 beside a 0. */
    private static final Pattern BEYOND_ORACLE = Pattern.compile(
            "Only N can be zero. Got:\\{\\d+,0,|must be at least 1, got 0|size != 0 &&.*Input shape:\\{(\\d+,)*0\\b");

    /** ONNX Runtime joins an empty piece of any shape, and leaves its part of the result unwritten. */
    private static final Pattern UNDEFINED_IN_ORACLE = Pattern.compile("concat: shapes differ.*[\\[ ]0[,\\]]");

    private final List<String> disagreements = new ArrayList<>();
    private final Map<String, Integer> tally = new TreeMap<>();

    /** A run's outputs, or why there are none. */
    private record Outcome(Map<String, NdArray> outputs, String refusal) {
        static Outcome of(Supplier<Map<String, NdArray>> run) {
            try {
                return new Outcome(run.get(), "");
            } catch (InvalidInputException e) {
                return refused(e);
            }
        }

        static Outcome refused(Exception failure) {
            return new Outcome(Map.of(), "refused: " + failure.getMessage());
        }

        boolean ran() {
            return refusal.isEmpty();
        }
    }

    @Test
    void agreesWithOnnxRuntime() throws IOException {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + MODELS; seed++) {
            compare(seed);
        }
        System.out.println(MODELS + " random models: " + tally);
        assertThat(disagreements).isEmpty();
        for (RandomModel.Lengths lengths : RandomModel.Lengths.values()) {
            assertThat(tally).containsKeys(lengths + " ran", lengths + " refused");
        }
    }

    private void compare(long seed) throws IOException {
        RandomModel model = new RandomModel(new Random(new SplittableRandom(seed).nextLong()));
        byte[] bytes = ModelText.model(19, model.text());
        List<Map<String, NdArray>> runs =
                Stream.of(RandomModel.Lengths.values()).map(model::inputs).toList();
        List<Outcome> expected = expected(model, runs);
        GraphSource source;
        try {
            source = Onnx.load(new ByteArrayInputStream(bytes)).source();
        } catch (InvalidInputException e) {
            for (int i = 0; i < runs.size(); i++) {
                judge("seed " + seed + ", loading", model, runs.get(i), expected.get(i), Outcome.refused(e));
            }
            return;
        }
        for (int i = 0; i < runs.size(); i++) {
            Map<String, NdArray> inputs = runs.get(i);
            tally.merge(
                    RandomModel.Lengths.values()[i] + (expected.get(i).ran() ? " ran" : " refused"), 1, Integer::sum);
            judge("seed " + seed, model, inputs, expected.get(i), Outcome.of(() -> interpret(source, inputs)));
            if (seed % COMPILED_EVERY == 0) {
                judge(
                        "seed " + seed + ", compiled",
                        model,
                        inputs,
                        expected.get(i),
                        Outcome.of(() -> compileAndRun(source, inputs)));
            }
            Outcome called = Outcome.of(() -> interpret(calledWithUnrelatedSizes(source), inputs));
            if (called.ran()
                    || !(hasFormThatARunDecides(model) || called.refusal().contains("256 terms"))) {
                judge("seed " + seed + ", called", model, inputs, expected.get(i), called);
            }
        }
    }

    /** ONNX Runtime gets the model without its names, from which it would infer shapes and plan memory. */
    private static List<Outcome> expected(RandomModel model, List<Map<String, NdArray>> runs) {
        List<Outcome> outcomes = new ArrayList<>();
        try (Oracle oracle = new Oracle(ModelText.model(19, model.text().replaceAll("\\b([nmk]|None)\\b", "?")))) {
            for (Map<String, NdArray> inputs : runs) {
                try {
                    outcomes.add(new Outcome(oracle.run(inputs), ""));
                } catch (OrtException e) {
                    outcomes.add(Outcome.refused(e));
                }
            }
            return outcomes;
        } catch (OrtException e) {
            return Collections.nCopies(runs.size(), Outcome.refused(e));
        }
    }

    private static Map<String, NdArray> interpret(GraphSource source, Map<String, NdArray> inputs) {
        GraphSource usual = source instanceof IrGraph graph ? OpenBroadcasts.forUsualRuns(graph) : source;
        IrGraph chosen = ModelStructureTest.specialise(usual, inputs);
        return Interpreter.run(Pipeline.run(chosen, Pipeline.trustingPasses()), inputs);
    }

    private static Map<String, NdArray> compileAndRun(GraphSource source, Map<String, NdArray> inputs) {
        try (Program program = Program.compile(source, Device.cpu(), 0)) {
            return program.run(inputs);
        }
    }

    private static GraphSource calledWithUnrelatedSizes(GraphSource source) {
        Graph model = Graph.of(source);
        Graph caller = new Graph();
        Map<String, Tensor> arguments = new HashMap<>();
        model.inputs().forEach((name, input) -> {
            List<Size> sizes = new ArrayList<>();
            input.node()
                    .shape()
                    .forEach(size -> sizes.add(size.isConstant() ? size : Size.symbol(name + "_" + sizes.size())));
            arguments.put(name, caller.input(name, input.dtype(), Shape.ofSizes(sizes)));
        });
        caller.call(model, arguments).forEach(caller::output);
        return caller.source();
    }

    /** A caller has one graph for all runs, so it refuses a computed 0, an overhanging window and a skipped piece. */
    private static boolean hasFormThatARunDecides(RandomModel model) {
        return Stream.of("Reshape", "Pool", "Concat").anyMatch(model.text()::contains);
    }

    private void judge(String where, RandomModel model, Map<String, NdArray> inputs, Outcome expected, Outcome actual) {
        Optional<String> difference;
        if (expected.ran() && actual.ran()) {
            difference = expected.outputs().entrySet().stream()
                    .flatMap(output -> TOLERANCE
                            .difference(actual.outputs().get(output.getKey()), output.getValue())
                            .map(text -> output.getKey() + " " + text)
                            .stream())
                    .findFirst();
        } else if (expected.ran()
                ? UNDEFINED_IN_ORACLE.matcher(actual.refusal()).find()
                : actual.ran() && BEYOND_ORACLE.matcher(expected.refusal()).find()) {
            tally.merge("without an oracle", 1, Integer::sum);
            difference = Optional.empty();
        } else {
            difference = Optional.of("ONNX Runtime " + expected.refusal() + "; Weft " + actual.refusal())
                    .filter(text -> expected.ran() != actual.ran());
        }
        difference.ifPresent(
                text -> disagreements.add(where + ": " + text + "\n" + inputs + "\n" + model.text() + "\n"));
    }
}
