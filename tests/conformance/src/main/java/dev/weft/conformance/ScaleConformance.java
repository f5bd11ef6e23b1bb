package dev.weft.conformance;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.conformance.random.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The rules that show only in large tensors and graphs. */
public abstract class ScaleConformance extends Conformance {
    /** Tags the tests that are too much work for an emulated device. */
    protected static final String BULKY = "bulky";

    private final Examples examples = new Examples();

    /** Returns the same hardware under settings that must not change a bit, such as the number of threads. */
    protected List<Device> equivalentDevices() {
        return List.of();
    }

    @Test
    @Tag(BULKY)
    void aHundredMillionValuesSumAccuratelyAlongAnyAxis() {
        int period = 1000;
        long repetitions = 100_000;
        double[] values = new SplittableRandom(seed())
                .doubles(period, 0.1, 0.11)
                .map(value -> (float) value)
                .toArray();
        Tensor x = examples.vector(F32, values).broadcastTo(repetitions, period);
        examples.graph.output("all", x.sum());
        examples.graph.output("columns", x.reshape(-1, 125, 8).sum(0, 1).sum());
        examples.graph.output("rows", x.transpose().reshape(2, -1).sum(1).sum());
        try (Program program = examples.graph.compile(device())) {
            program.run(examples.inputs())
                    .forEach((name, sum) -> assertThat(sum.getDouble(0))
                            .as(name)
                            .isCloseTo(Arrays.stream(values).sum() * (double) repetitions, withinPercentage(1e-3)));
        }
    }

    @Test
    @Tag(BULKY)
    void aBroadcastOfBillionsTakesNoStorage() {
        examples.graph.output(
                "y", examples.vector(I64, 1).broadcastTo(50_000, 50_000).sum());
        try (Program program = examples.graph.compile(device())) {
            assertThat(program.run(examples.inputs())).containsEntry("y", NdArray.scalar(2_500_000_000L));
        }
    }

    @Test
    void positionsBeyondThirtyTwoBitsAreReached() {
        long length = 3_000_000_000L;
        Tensor x =
                examples.vector(I64, 1, 2, 3, 4, 5, 6, 7).broadcastTo(length, 7).flatten();
        examples.graph.output("viewed", x.slice(0, 7 * length - 3, 7 * length));
        examples.graph.output("gathered", x.gather(0, examples.vector(I64, -3, 7.0 * length - 2, -1)));
        examples.graph.output(
                "counted", examples.graph.arange(length).flip().slice(0, 0, 3).rsub(length + 4));
        try (Program program = examples.graph.compile(device())) {
            assertThat(program.run(examples.inputs()).values()).containsOnly(NdArray.of(new long[] {5, 6, 7}, 3));
        }
    }

    @Test
    void aChainOfAHundredThousandStepsCompiles() {
        Tensor y = examples.vector(F32, 0, 0.5, -7);
        for (int i = 0; i < 100_000; i++) {
            y = y.add(1);
        }
        examples.graph.output("y", y);
        try (Program program = examples.graph.compile(device())) {
            assertThat(program.run(examples.inputs()))
                    .containsEntry("y", Examples.array(F32, 100_000, 100_000.5, 99_993));
        }
    }

    @Test
    @Tag(BULKY)
    void largeKernelsAreRightAndRepeatTheirBits() {
        SplittableRandom random = new SplittableRandom(seed());
        for (Values values : List.of(Values.SMALL, Values.ORDINARY)) {
            Tensor x = examples.input(values.draw(random, F32, 301, 523));
            Tensor narrow = x.slice(0, 0, 19);
            List.of(
                            x.sum(),
                            x.sum(0),
                            x.softmax(1),
                            x.flatten().cumsum(0),
                            x.cumsum(0),
                            x.argmax(),
                            x.matmul(narrow.transpose()))
                    .forEach(examples::expectReference);
        }
        examples.checkAgainstReference(device());

        Graph graph = examples.graph;
        try (Program program = graph.compile(device())) {
            Map<String, NdArray> cold = program.run(examples.inputs());
            for (int run = 0; run < (isExhaustive() ? 2000 : 10); run++) {
                assertThat(program.run(examples.inputs())).as("run %d", run).isEqualTo(cold);
            }
            for (Device other : equivalentDevices()) {
                try (Program elsewhere = graph.compile(other)) {
                    assertThat(elsewhere.run(examples.inputs())).isEqualTo(cold);
                }
            }
        }
    }
}
