package dev.weft.conformance.training;

import static dev.weft.array.DType.BF16;
import static dev.weft.array.DType.F16;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.Conformance;
import dev.weft.conformance.training.Models.Model;
import dev.weft.error.InvalidInputException;
import dev.weft.nn.Mode;
import dev.weft.optim.Adam;
import dev.weft.optim.OptimizerBuilder;
import dev.weft.optim.RmsProp;
import dev.weft.optim.Sgd;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Optimisers and layers follow PyTorch step by step, and a step changes all of its state or none. */
public abstract class TrainingConformance extends Conformance {
    /** Far inside the 1e-4 that is promised, so that a misplaced epsilon shows. */
    private static final double WEIGHT_TOLERANCE = 1e-8;

    private static final double LOSS_TOLERANCE = 1e-4;

    @TestFactory
    Stream<DynamicTest> twentyStepsOfEachOptimiserAgreeWithPyTorch() {
        return variants().entrySet().stream()
                .filter(variant -> isChosen(variant.getKey()))
                .map(variant -> dynamicTest(variant.getKey(), () -> {
                    for (DType type : List.of(F64, F32)) {
                        try (Trainee trainee = perceptron(type, variant.getValue(), TrainingConformance::plain)) {
                            double[] early = trainee.train(10);
                            trainee.optimizer.setLearningRate(trainee.optimizer.learningRate() / 2);
                            double[] losses = Stream.of(early, trainee.train(10))
                                    .flatMapToDouble(Arrays::stream)
                                    .toArray();
                            assertFollows("perceptron/" + variant.getKey(), type, trainee, losses);
                        }
                    }
                }));
    }

    @Test
    void tenStepsOfACnnAgreeWithPyTorch() {
        for (DType type : List.of(F64, F32)) {
            OptimizerBuilder<?> settings = new Sgd(0.1).momentum(0.9).weightDecay(0.01);
            try (Trainee trainee =
                    new Trainee("cnn", Models.Cnn::new, type, settings, TrainingConformance::plain, device())) {
                Graph g = new Graph();
                g.output("logits", trainee.model.logits(trainee.input(g, "x"), Mode.EVALUATION));
                try (Program evaluation = g.compile(device())) {
                    assertFollows("cnn/sgd", type, trainee, trainee.train(10));
                    Map<String, NdArray> images = Map.of("x", Objects.requireNonNull(trainee.batch.get("x")));
                    assertThat(Objects.requireNonNull(evaluation.run(images).get("logits"))
                                    .toDoubleArray())
                            .containsExactly(TorchFixture.values("cnn/sgd/evaluation"), within(LOSS_TOLERANCE));
                }
            }
        }
    }

    @Test
    void tenStepsOfATransformerAgreeWithPyTorch() {
        for (DType type : List.of(F64, F32)) {
            OptimizerBuilder<?> settings = new Adam(0.01)
                    .decoupledWeightDecay(0.1)
                    .decayOnly(name -> name.endsWith("weight"))
                    .clipGlobalNorm(0.5);
            try (Trainee trainee = new Trainee(
                    "transformer", Models.Transformer::new, type, settings, TrainingConformance::plain, device())) {
                assertFollows("transformer/adam", type, trainee, trainee.train(10));
            }
        }
    }

    @Test
    void tenStepsOfRecurrentLayersAgreeWithPyTorch() {
        OptimizerBuilder<?> settings = new Sgd(0.1).momentum(0.9).weightDecay(0.01);
        try (Trainee trainee =
                new Trainee("recurrent", Models.Recurrent::new, F64, settings, TrainingConformance::plain, device())) {
            assertFollows("recurrent/sgd", F64, trainee, trainee.train(10));
        }
    }

    @Test
    void mixedPrecisionStaysCloseToF32AndKeepsF32Weights() {
        for (DType half : List.of(F16, BF16)) {
            Sgd settings = half == F16 ? new Sgd(0.1).lossScaling(1024, 4) : new Sgd(0.1);
            try (Trainee trainee = perceptron(F32, settings, inHalf(half))) {
                assertThat(trainee.train(10))
                        .containsExactly(Arrays.copyOf(TorchFixture.values("perceptron/sgd/losses"), 10), within(0.01));
                assertThat(trainee.model.snapshot().values()).allMatch(weights -> weights.dtype() == F32);
                assertThat(trainee.optimizer.steps()).isEqualTo(10);
                if (half == F16) {
                    assertThat(trainee.snapshot()).containsEntry("optimizer.loss_scale", NdArray.scalar(4096f));
                }
            }
        }
    }

    @Test
    void aStepThatOverflowsOnlyHalvesTheLossScale() {
        try (Trainee trainee = perceptron(F32, new Adam(0.1).lossScaling(0x1p24, 1000), inHalf(F16))) {
            Map<String, NdArray> expected = trainee.snapshot();
            expected.put("optimizer.loss_scale", NdArray.scalar(0x1p23f));
            trainee.train(1);
            assertThat(trainee.snapshot()).isEqualTo(expected);
            double[] losses = trainee.train(20);
            assertThat(trainee.optimizer.steps()).isBetween(10L, 19L);
            assertThat(losses[19]).isLessThan(losses[0]);
        }
    }

    @Test
    void aBadLabelLeavesEveryStateAsItWas() {
        try (Trainee trainee = withDropout()) {
            trainee.train(2);
            Map<String, NdArray> before = trainee.snapshot();
            Map<String, NdArray> bad = new HashMap<>(trainee.batch);
            bad.put("labels", NdArray.of(new long[] {0, 1, 2, 0, 1, 2, 77, 0}, 8));
            assertThatThrownBy(() -> trainee.program.run(bad))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("77");
            assertThat(trainee.snapshot()).isEqualTo(before);
            assertThat(trainee.program.randomStep()).isEqualTo(2);
        }
    }

    @Test
    void resumedTrainingEndsWithTheSameBits(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("checkpoint.safetensors");
        try (Trainee through = withDropout();
                Trainee resumed = withDropout()) {
            through.train(3);
            through.optimizer.setLearningRate(0.02);
            through.checkpoint().save(file, Map.of("epoch", "1"));
            assertThat(resumed.checkpoint().restore(file)).isEqualTo(Map.of("epoch", "1"));
            assertThat(resumed.train(4)).containsExactly(through.train(4));
            assertThat(resumed.snapshot()).isEqualTo(through.snapshot());
        }
    }

    private Trainee withDropout() {
        return perceptron(F32, new Adam(0.05), (model, x) -> plain(model, x.dropout(0.25)));
    }

    private Trainee perceptron(DType type, OptimizerBuilder<?> settings, BiFunction<Model, Tensor, Tensor> forward) {
        return new Trainee("perceptron", Models.Perceptron::new, type, settings, forward, device());
    }

    private static BiFunction<Model, Tensor, Tensor> inHalf(DType half) {
        return (model, x) -> plain(model, x.cast(half)).cast(F32);
    }

    private static void assertFollows(String run, DType type, Trainee trainee, double[] losses) {
        assertThat(losses).containsExactly(TorchFixture.values(run + "/losses"), within(LOSS_TOLERANCE));
        if (type == F64) {
            trainee.model
                    .snapshot()
                    .forEach((name, weights) -> assertThat(weights.toDoubleArray())
                            .as(name)
                            .containsExactly(TorchFixture.values(run + "/end/" + name), within(WEIGHT_TOLERANCE)));
        }
    }

    private static Map<String, OptimizerBuilder<?>> variants() {
        Map<String, Supplier<OptimizerBuilder<?>>> rules = new LinkedHashMap<>();
        rules.put("sgd", () -> new Sgd(0.1));
        rules.put("sgd-momentum", () -> new Sgd(0.1).momentum(0.9));
        rules.put("sgd-nesterov", () -> new Sgd(0.1).momentum(0.9).nesterov());
        rules.put("adam", () -> new Adam(0.05));
        rules.put("rmsprop", () -> new RmsProp(0.01));
        rules.put("rmsprop-momentum", () -> new RmsProp(0.01).momentum(0.8));
        rules.put("rmsprop-centered", () -> new RmsProp(0.01).centered());
        rules.put(
                "rmsprop-both",
                () -> new RmsProp(0.01).momentum(0.8).centered().alpha(0.9).epsilon(1e-3));
        Map<String, OptimizerBuilder<?>> variants = new LinkedHashMap<>();
        rules.forEach((name, rule) -> {
            variants.put(name, rule.get());
            variants.put(name + "-l2", rule.get().weightDecay(0.1));
            variants.put(name + "-decoupled", rule.get().decoupledWeightDecay(0.1));
        });
        variants.put(
                "adam-tuned",
                new Adam(0.05).betas(0.8, 0.9).epsilon(1e-2).weightDecay(0.1).clipGlobalNorm(0.3));
        return variants;
    }

    private static Tensor plain(Model model, Tensor x) {
        return model.logits(x, Mode.TRAINING);
    }
}
