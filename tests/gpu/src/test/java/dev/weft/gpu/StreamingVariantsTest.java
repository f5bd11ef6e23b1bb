package dev.weft.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.conformance.random.GraphTrial;
import dev.weft.conformance.random.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Narrow weights reach the device as they are, and a few rows stream them. */
@Sampled(0.3)
class StreamingVariantsTest extends Variants {
    private static final String STREAMS = "Each block streams";

    @ParameterizedTest
    @CsvSource({"F16, 2, 300, 72", "BF16, 3, 70, 45", "I8, 4, 130, 80"})
    void columnsThatLieTogetherAreStreamed(DType stored, int rows, int depth, int columns) {
        Tensor weight = input(stored, 2, depth, columns).cast(DType.F32).mul(input(DType.F32, columns));
        g.output("y", input(DType.F32, 2, rows, depth).matmul(weight).add(input(DType.F32, columns)));
        assertAgreesUsing(STREAMS);
    }

    @ParameterizedTest
    @CsvSource({"F16, 328, 21", "U8, 528, 16", "BF16, 35, 40"})
    void stepsThatLieTogetherAreStreamedFromEitherSide(DType stored, int depth, int columns) {
        Tensor weight = input(stored, columns, depth).cast(DType.F32);
        g.output("y", weight.matmul(input(DType.F32, depth, 3)));
        assertAgreesUsing(STREAMS);
    }

    @ParameterizedTest
    @EnumSource(names = {"F16", "BF16", "I8"})
    void aNarrowWeightIsNotWidenedOnTheDevice(DType stored) {
        NdArray weight = Values.ORDINARY.draw(random, stored, 256, 256);
        assertHeldIn(
                weight.size() * stored.bytes(),
                g.constant(weight).cast(DType.F32).mul(0.5));
    }

    @Test
    void aQuantisedWeightStaysPackedAndIsStreamed() throws IOException {
        NdArray values = Values.ORDINARY.draw(random, DType.F32, 256, 256);
        assertHeldIn(
                256 * 144,
                g.constant(QuantisedArray.quantise(BlockFormat.Q4_K, values)).transpose());
        try (Stream<Path> files = Files.list(Emulator.require().kernels())) {
            List<Path> compiled = files.toList();
            assertThat(compiled).anySatisfy(file -> assertThat(file).content().contains(STREAMS, "right[2][32]"));
        }
    }

    private void assertHeldIn(long bytes, Tensor weight) {
        g.output("y", input(DType.F32, 1, 256).matmul(weight));
        long uploaded = Emulator.require().count("bytesUploaded", () -> {
            try (Program program = g.compile(TestDevice.get())) {
                program.run(inputs);
            }
        });
        assertThat(uploaded).isBetween(bytes, bytes + 2048);
        assertThat(GraphTrial.of(graph(), inputs).failureOn(TestDevice.get())).isEmpty();
    }
}
