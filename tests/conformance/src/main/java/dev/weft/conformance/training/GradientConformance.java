package dev.weft.conformance.training;

import static dev.weft.array.DType.BF16;
import static dev.weft.array.DType.F16;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.PoolOptions;
import dev.weft.Program;
import dev.weft.Reduction;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.Conformance;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.NdArrays;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Compiled gradients agree with finite differences of the reference, and with PyTorch where those cannot say. */
public abstract class GradientConformance extends Conformance {
    @TestFactory
    Stream<DynamicTest> eachOperationAgreesWithFiniteDifferences() {
        return GradientCases.all().entrySet().stream()
                .filter(entry -> isChosen(entry.getKey()))
                .map(entry -> dynamicTest(entry.getKey(), () -> {
                    Specimen specimen = new Specimen(seed());
                    specimen.checkOn(device(), specimen.loss(entry.getValue().apply(specimen)));
                }));
    }

    @TestFactory
    Stream<DynamicTest> randomGraphsAgreeWithFiniteDifferences() {
        return LongStream.range(0, isExhaustive() ? 300 : 12)
                .map(number -> 1000 * seed() + number)
                .filter(number -> isChosen("graph " + number))
                .mapToObj(number -> dynamicTest("graph " + number, () -> {
                    Specimen specimen = new Specimen(number);
                    Tensor loss = specimen.loss(RandomFunctions.draw(specimen));
                    specimen.checkOn(device(), number % 6 == 0 ? specimen.lossOfGradients(loss) : loss);
                }));
    }

    @Test
    void aProductPassesItsGradientToALoneZero() {
        assertThat(gradient(Tensor::prod, 5, 0, 2)).containsExactly(0, 10, 0);
    }

    @Test
    void tiesShareTheGradient() {
        assertThat(gradient(Tensor::max, 4, 4, 1)).containsExactly(0.5, 0.5, 0);
        assertThat(gradient(x -> x.maximum(x), 3, -1)).containsExactly(1, 1);
        assertThat(gradient(x -> x.minimum(2), 1, 2, 3)).containsExactly(1, 0.5, 0);
    }

    @Test
    void poolingFavoursTheFirstOfEqualsAndARunningMaximumTheLatest() {
        assertThat(gradient(x -> x.reshape(1, 1, 2, 2).maxPool(PoolOptions.window(2, 2)), 1, 7, 7, 7))
                .containsExactly(0, 1, 0, 0);
        assertThat(gradient(
                        x -> x.reshape(1, 1, 3).maxPool(PoolOptions.window(2).ceilMode()), 7, 7, 7))
                .containsExactly(1, 0, 1);
        assertThat(gradient(x -> x.cummax(0), 2, 2, 1)).containsExactly(1, 2, 0);
    }

    @Test
    void aPoolingsPaddingTakesNoGradient() {
        double low = Double.NEGATIVE_INFINITY;
        assertThat(gradient(
                        x -> x.reshape(1, 1, 3)
                                .maxPool(PoolOptions.window(3).stride(1).padding(1)),
                        low,
                        low,
                        low))
                .containsExactly(2, 1, 0);
        PoolOptions overhanging = PoolOptions.window(2, 2).padding(1).ceilMode();
        assertThat(gradient(x -> x.reshape(1, 1, 2, 3).maxPool(overhanging), low, low, low, low, low, 5))
                .containsExactly(1, 1, 0, 1, 0, 1);
        // What the caller pads is part of the image, and wins its ties like any other element.
        assertThat(gradient(x -> x.reshape(1, 1, 3).pad(2, 1, 0, low).maxPool(PoolOptions.window(2)), low, low, low))
                .containsExactly(0, 1, 0);
    }

    @Test
    void theDeviationOfEqualValuesHasTheGradientZero() {
        assertThat(gradient(x -> x.reshape(2, 2).std(1), 3, 3, 1, 5)).containsExactly(0, 0, -0.5, 0.5);
        assertThat(gradient(x -> x.along(0).std(1), 2, 2, 2)).containsExactly(0, 0, 0);
        assertThat(gradient(x -> x.graph().grad(x.std(), x).square(), 2, 2)).containsExactly(0, 0);
    }

    @Test
    void crossEntropyIgnoresTheLabelMinus100() {
        // With over 100 classes, -100 would also be a position counted from the end.
        Graph g = new Graph();
        Tensor logits = g.input("logits", F32, 3, 128);
        Tensor labels = g.input("labels", I32, 3);
        Tensor0 mean = Losses.crossEntropy(logits, labels);
        g.output("mean", mean);
        g.output("sum", Losses.crossEntropy(logits, labels, Reduction.SUM));
        g.output("each", Losses.crossEntropy(logits, labels, Reduction.NONE));
        g.output("counted", Losses.labelsCounted(mean.mul(2)).orElseThrow());
        g.output("divisor", Losses.divisors(logits.mean().add(mean.untyped())).get(0));
        assertThat(Losses.labelsCounted(logits.mean().add(mean.untyped()))).isEmpty();
        assertThat(Losses.labelsCounted(mean.add(Losses.crossEntropy(logits, labels.flip()))))
                .isEmpty();
        assertThat(Losses.labelsCounted(mean.add(Losses.crossEntropy(logits.neg(), labels))))
                .isPresent();
        g.output("gradient", g.grad(mean, logits).add(0));
        try (Program program = g.compile(device())) {
            Function<int[], Map<String, NdArray>> run = values ->
                    program.run(Map.of("logits", NdArray.zeros(F32, 3, 128), "labels", NdArray.of(values, 3)));
            double term = Math.log(128);
            double[] gradient = new double[3 * 128];
            Arrays.setAll(gradient, i -> i / 128 == 1 ? 0 : (1 / 128.0 - (i == 5 || i == 256 ? 1 : 0)) / 2);
            Map<String, NdArray> some = run.apply(new int[] {5, -100, 0});
            assertThat(valuesOf(some, "mean")).containsExactly(new double[] {term}, within(1e-6));
            assertThat(valuesOf(some, "sum")).containsExactly(new double[] {2 * term}, within(1e-6));
            assertThat(valuesOf(some, "each")).containsExactly(new double[] {term, 0, term}, within(1e-6));
            assertThat(valuesOf(some, "counted")).containsExactly(2);
            assertThat(valuesOf(some, "divisor")).containsExactly(2);
            assertThat(valuesOf(some, "gradient")).containsExactly(gradient, within(1e-7));

            Map<String, NdArray> none = run.apply(new int[] {-100, -100, -100});
            assertThat(valuesOf(none, "mean")[0]).isNaN();
            assertThat(valuesOf(none, "gradient")).containsOnly(0);

            for (int label : new int[] {-1, -99, -101, -128, 128}) {
                assertThatThrownBy(() -> run.apply(new int[] {0, label, -100}))
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageContainingAll("crossEntropy", "index " + label + " is out of range");
            }
        }
    }

    @Test
    void cornersHavePyTorchsValues() {
        assertThat(gradient(x -> x.relu().add(x.abs()), -1, 0, 1)).containsExactly(-1, 0, 2);
        assertThat(gradient(x -> x.clamp(0, 1), -1, 0, 1, 2)).containsExactly(0, 1, 1, 0);
        assertThat(gradient(x -> x.select(0, 0).pow(x.select(0, 1)), 0, 0)).containsExactly(0, 0);
        assertThat(gradient(x -> x.toComplex(x).abs(), 0)).containsExactly(0);
        assertThat(gradient(
                        x -> Losses.binaryCrossEntropyWithLogits(x, x.onesLike())
                                .untyped(),
                        0))
                .containsExactly(-0.5);
    }

    @Test
    void aBroadcastSumsItsGradientThroughLaterViews() {
        assertThat(gradient(x -> x.reshape(2, 1).broadcastTo(2, 3).transpose().flatten(), 3, 5))
                .containsExactly(3, 3);
    }

    @Test
    void nothingFlowsThroughAStop() {
        assertThat(gradient(x -> x.mul(x.stopGradient()), 3, -2)).containsExactly(3, -2);
        assertThat(gradient(x -> x.stopGradient().square(), 3)).containsExactly(0);
    }

    @Test
    void sixteenBitGradientsAccumulateInF32() {
        for (DType type : List.of(F16, BF16)) {
            UnaryOperator<Tensor> lookUps =
                    x -> x.cast(type).gather(0, x.graph().zeros(I32, 4096)).cast(F32);
            assertThat(gradient(lookUps, 1, 2)).containsExactly(4096, 0);
            assertThat(gradient(x -> x.cast(type).broadcastTo(4096, 1).cast(F32), 1))
                    .containsExactly(4096);
        }
    }

    @Test
    void eachDropoutsGradientUsesItsOwnRunsMask() {
        Graph g = new Graph();
        Tensor x = g.input("x", F32, 200);
        for (String name : List.of("a", "b")) {
            Tensor dropped = x.dropout(0.5);
            g.output(name, dropped);
            g.output("d" + name, g.grad(dropped.sum(), x));
        }
        double[] ones = new double[200];
        Arrays.fill(ones, 1);
        Set<NdArray> masks = new HashSet<>();
        try (Program program = g.compile(device())) {
            for (int run = 0; run < 2; run++) {
                Map<String, NdArray> results = program.run(Map.of("x", NdArrays.ofDoubles(F32, ones, 200)));
                for (String name : List.of("a", "b")) {
                    assertThat(results.get("d" + name)).isEqualTo(results.get(name));
                    masks.add(results.get(name));
                }
            }
        }
        assertThat(masks).hasSize(4);
    }

    private static double[] valuesOf(Map<String, NdArray> results, String name) {
        return Objects.requireNonNull(results.get(name)).toDoubleArray();
    }

    /** Returns the f32 gradient of the function's sum, with the sign of zeros removed. */
    private double[] gradient(UnaryOperator<Tensor> function, double... point) {
        Graph g = new Graph();
        Tensor x = g.input("x", F32, point.length);
        g.output("dx", g.grad(function.apply(x).sum(), x).add(0));
        try (Program program = g.compile(device())) {
            NdArray values = NdArrays.ofDoubles(F32, point, point.length);
            return Objects.requireNonNull(program.run(Map.of("x", values)).get("dx"))
                    .toDoubleArray();
        }
    }
}
