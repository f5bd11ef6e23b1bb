package dev.weft.conformance.training;

import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.weft.CrossEntropyOptions;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.Program;
import dev.weft.Recomputation;
import dev.weft.Reduction;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.conformance.Conformance;
import dev.weft.error.InvalidInputException;
import dev.weft.nn.Initializer;
import dev.weft.nn.Mode;
import dev.weft.optim.Adam;
import dev.weft.optim.LearningRateSchedule;
import dev.weft.optim.NonFinite;
import dev.weft.optim.Optimizer;
import dev.weft.optim.OptimizerBuilder;
import dev.weft.optim.ParameterGroup;
import dev.weft.optim.Sgd;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The options of losses and optimisers follow PyTorch, and a bad step spoils nothing whichever of them are on. */
public abstract class RecipeConformance extends Conformance {
    private static final double TOLERANCE = 1e-10;
    private static final int BATCHES = 8;

    private final List<Program> programs = new ArrayList<>();

    /** Returns what runs a graph, from its inputs to its outputs. */
    protected UnaryOperator<Map<String, NdArray>> compile(Graph g) {
        Program program = g.compile(device());
        programs.add(program);
        return program::run;
    }

    @AfterEach
    void closePrograms() {
        programs.forEach(Program::close);
    }

    @Test
    void lossOptionsAgreeWithPyTorch() {
        Graph g = new Graph();
        Tensor logits = g.input("logits", F64, 6, 4);
        Tensor labels = g.input("labels", I64, 6);
        Tensor soft = g.input("soft", F64, 6, 4);
        double[] weights = {0.5, 2, 1, 3};
        Tensor weightVector = g.constant(NdArray.of(weights, 4));
        CrossEntropyOptions plain = CrossEntropyOptions.defaults();
        CrossEntropyOptions both = plain.classWeights(weightVector).labelSmoothing(0.2);
        Map<String, Function<Reduction, Tensor>> forms = Map.of(
                "weighted",
                        how -> Losses.crossEntropy(
                                logits, labels, plain.classWeights(weights).reduction(how)),
                "smoothed",
                        how -> Losses.crossEntropy(
                                logits, labels, plain.labelSmoothing(0.2).reduction(how)),
                "ignoring",
                        how -> Losses.crossEntropy(
                                logits, labels, plain.ignoredLabel(0).reduction(how)),
                "all",
                        how -> Losses.crossEntropy(
                                logits, labels, both.ignoredLabel(3).reduction(how)),
                "probabilities", how -> Losses.crossEntropy(logits, soft, both.reduction(how)),
                "binary", how -> Losses.binaryCrossEntropyWithLogits(logits, soft, weightVector, how));
        forms.forEach((name, form) -> {
            Tensor mean = form.apply(Reduction.MEAN);
            g.output(name + "/terms", form.apply(Reduction.NONE));
            g.output(name + "/mean", mean);
            g.output(name + "/gradient", g.grad(mean, logits));
        });
        compile(g)
                .apply(TorchFixture.folder("losses/batch", F64))
                .forEach((name, values) -> assertFollows("losses/" + name, values));
    }

    @Test
    void aChosenIgnoredLabelTakesThePlaceOfMinus100() {
        Graph g = new Graph();
        Tensor loss = Losses.crossEntropy(
                g.constant(NdArray.zeros(F64, 3, 2)),
                g.input("labels", I64, 3),
                CrossEntropyOptions.defaults().ignoredLabel(255).classWeights(0.25, 2));
        g.output("weight", Losses.labelsCounted(loss).orElseThrow());
        UnaryOperator<Map<String, NdArray>> run = compile(g);
        assertThat(run.apply(Map.of("labels", NdArray.of(new long[] {1, 255, 0}, 3))))
                .containsEntry("weight", NdArray.scalar(2.25));
        assertThatThrownBy(() -> run.apply(Map.of("labels", NdArray.of(new long[] {1, -100, 0}, 3))))
                .hasMessageContainingAll("255 to ignore", "-100");
    }

    @TestFactory
    Stream<DynamicTest> eightStepsOfEachRecipeAgreeWithPyTorch() {
        return Stream.of(
                        "sgd",
                        "sgd-clipped-linear",
                        "sgd-normalised",
                        "adam-lazy",
                        "adam-lazy-clipped-cosine",
                        "adam-lazy-tied",
                        "adam-grouped-cosine",
                        "adam-accumulated-clipped-linear")
                .map(recipe -> dynamicTest(recipe, () -> new Job(recipe).finishAsPyTorch(step -> {})));
    }

    @TestFactory
    Stream<DynamicTest> aFailedStepLeavesNoTrace() {
        return Stream.of("sgd-normalised", "adam-lazy-clipped-cosine", "adam-accumulated-clipped-linear")
                .map(recipe -> dynamicTest(recipe, () -> {
                    Job job = new Job(recipe);
                    job.finishAsPyTorch(step -> {
                        Map<String, NdArray> before = job.snapshot();
                        assertThatThrownBy(() -> job.run(step, "scale", NdArray.scalar(Double.NaN)))
                                .isInstanceOf(InvalidInputException.class)
                                .hasMessageContainingAll("the gradient of 'table.weight' is NaN", "NonFinite.SKIP");
                        assertThatThrownBy(() -> job.run(step, "ids", ids(77))).hasMessageContaining("77");
                        assertThat(job.snapshot()).isEqualTo(before);
                    });
                }));
    }

    @TestFactory
    Stream<DynamicTest> aSkippedStepIsOnlyCounted() {
        return Stream.of("adam-lazy-clipped-cosine", "adam-accumulated-clipped-linear")
                .map(recipe -> dynamicTest(recipe, () -> {
                    Job job = new Job(recipe, settings(recipe).onNonFinite(NonFinite.SKIP));
                    job.finishAsPyTorch(step -> job.run(step, "scale", NdArray.scalar(Double.POSITIVE_INFINITY)));
                    assertThat(job.optimizer.skippedSteps()).isEqualTo(BATCHES);
                }));
    }

    @Test
    void anIndexFromTheEndIsTheSameRow() {
        Job fromStart = new Job("adam-lazy");
        Job mixed = new Job("adam-lazy");
        fromStart.run(0, "ids", ids(11));
        mixed.run(0, "ids", ids(-1));
        assertThat(mixed.snapshot()).isEqualTo(fromStart.snapshot());
    }

    @TestFactory
    Stream<DynamicTest> recomputationChangesNoGradient() {
        Map<String, Function<Initializer, Models.Model>> models = Map.of(
                "cnn", Models.Cnn::new, "transformer", Models.Transformer::new, "recurrent", Models.Recurrent::new);
        return models.keySet().stream()
                .sorted()
                .map(name -> dynamicTest(name, () -> {
                    Function<Initializer, Models.Model> architecture = Objects.requireNonNull(models.get(name));
                    Map<String, NdArray> recomputed = gradientsAndStates(name, architecture, true);
                    gradientsAndStates(name, architecture, false)
                            .forEach((what, kept) -> assertThat(Objects.requireNonNull(recomputed.get(what))
                                            .toDoubleArray())
                                    .as(what)
                                    .containsExactly(kept.toDoubleArray(), within(TOLERANCE)));
                }));
    }

    /** The model is a block within another, which drops some logits. One gradient is of a tensor inside the block. */
    private Map<String, NdArray> gradientsAndStates(
            String name, Function<Initializer, Models.Model> architecture, boolean recomputed) {
        Models.Model model = architecture.apply(Initializer.seeded(0, F64));
        Map<String, NdArray> batch = TorchFixture.folder(name + "/batch", F64);
        Graph g = new Graph();
        batch.forEach((input, array) -> {
            List<Dim<?>> dims = new ArrayList<>(Shape.of(array.shape()).dims());
            dims.set(0, Dim.dynamic("batch"));
            g.input(input, array.dtype(), Shape.of(dims));
        });
        Function<Supplier<Tensor>, Tensor> block = body -> recomputed ? Recomputation.of(g, body) : body.get();
        List<Tensor> targets = new ArrayList<>();
        Tensor logits = block.apply(() -> {
            targets.add(block.apply(
                    () -> model.logits(Objects.requireNonNull(g.inputs().get("x")), Mode.TRAINING)));
            return targets.get(0).dropout(0.5).softmax(-1);
        });
        model.parameters().values().forEach(parameter -> targets.add(g.read(parameter)));
        g.grad(Losses.crossEntropy(logits, Objects.requireNonNull(g.inputs().get("labels"))), targets)
                .forEach(gradient -> g.output("gradient" + g.outputNames().size(), gradient));
        Map<String, NdArray> results = new HashMap<>(compile(g).apply(batch));
        results.putAll(model.snapshot());
        return results;
    }

    private static NdArray ids(long first) {
        return NdArray.of(new long[] {first, 1, 2, 3, 4, 5, 6, 7, 11, 11}, 5, 2);
    }

    private static void assertFollows(String name, NdArray values) {
        assertThat(values.toDoubleArray()).as(name).containsExactly(TorchFixture.values(name), within(TOLERANCE));
    }

    private static OptimizerBuilder<?> settings(String recipe) {
        Adam adam = new Adam(0.1).epsilon(1e-3);
        OptimizerBuilder<?> settings = recipe.startsWith("sgd") ? new Sgd(0.1) : adam;
        for (String word : List.of(recipe.split("-", -1))) {
            switch (word) {
                case "lazy" -> adam.lazy();
                case "clipped" -> settings.clipGlobalNorm(0.2);
                case "linear" -> settings.schedule(LearningRateSchedule.linear(2, 7));
                case "cosine" -> settings.schedule(LearningRateSchedule.cosine(2, 7));
                case "accumulated" -> settings.accumulate(3);
                case "grouped" ->
                    settings.group(ParameterGroup.of("table", name -> name.startsWith("table."))
                            .learningRate(0.02)
                            .decoupledWeightDecay(0.3));
                default -> {}
            }
        }
        return settings;
    }

    /** The training of {@link Models.Pairs} by the words of a recipe. Its loss is multiplied by the input {@code scale}. */
    private final class Job {
        private final String recipe;
        private final Models.Pairs model = new Models.Pairs(Initializer.seeded(0, F64));
        private final Optimizer optimizer;
        private final UnaryOperator<Map<String, NdArray>> step;

        Job(String recipe) {
            this(recipe, settings(recipe));
        }

        Job(String recipe, OptimizerBuilder<?> settings) {
            this.recipe = recipe;
            boolean normalised = recipe.contains("normalised");
            model.load(TorchFixture.folder("pairs/start", F64));
            if (!normalised) {
                model.freeze(name -> name.startsWith("norm."));
            }
            optimizer = settings.build(model.parameters());
            Graph g = new Graph();
            Dim<?> batch = Dim.dynamic("batch");
            Tensor logits =
                    model.logits(g.input("ids", I64, Shape.of(batch, Dim.of(2))), normalised, recipe.contains("tied"));
            Tensor loss = Losses.crossEntropy(logits, g.input("labels", I64, Shape.of(batch)))
                    .untyped();
            optimizer.minimize(loss.mul(g.input("scale", F64, Shape.of())));
            step = compile(g);
        }

        void run(int batch, String replaced, NdArray value) {
            Map<String, NdArray> inputs = new HashMap<>(TorchFixture.folder("pairs/batch" + batch, F64));
            inputs.put("scale", NdArray.scalar(1.0));
            inputs.put(replaced, value);
            assertThat(step.apply(inputs)).isEmpty();
        }

        void finishAsPyTorch(IntConsumer beforeEachStep) {
            for (int batch = 0; batch < BATCHES; batch++) {
                beforeEachStep.accept(batch);
                if (batch == BATCHES - 1) {
                    optimizer.updateInNextRun();
                }
                run(batch, "scale", NdArray.scalar(1.0));
            }
            model.snapshot().forEach((name, values) -> assertFollows("pairs/" + recipe + "/" + name, values));
        }

        Map<String, NdArray> snapshot() {
            Map<String, State<?>> states = new HashMap<>(model.states());
            states.putAll(optimizer.states());
            return State.snapshotAll(states);
        }
    }
}
