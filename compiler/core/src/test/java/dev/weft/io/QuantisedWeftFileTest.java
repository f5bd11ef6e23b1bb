package dev.weft.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Graph;
import dev.weft.array.BlockFormat;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.reference.Interpreter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Block-quantised weights in version 2 of the format. Never write version2.weft again with a newer build. */
class QuantisedWeftFileTest {
    @TempDir
    Path folder;

    /** The fixture has an output for each format: the blocks of block-formats.npz, whose values the gguf package gave. */
    @Test
    void aFileOfVersionTwoStillHasTheValuesOfItsBlocks() throws IOException {
        Map<String, NdArray> expected = Npz.read(Fixtures.stream("/dev/weft/array/block-formats.npz"));

        for (Graph graph : List.of(
                WeftFile.read(Fixtures.copy("version2.weft", folder)),
                WeftFile.read(Fixtures.stream("version2.weft")))) {
            Map<String, NdArray> values = Interpreter.run((IrGraph) graph.source(), Map.of());
            for (BlockFormat format : BlockFormat.values()) {
                assertThat(values.get(format.name()))
                        .isEqualTo(Objects.requireNonNull(expected.get(format + ".values"))
                                .reshape(3, 256));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWeightStaysAsSmallAsItsBlocksAndIsSavedAgainAlike(BlockFormat format) throws IOException {
        float[] values = new float[2 * 37 * 512];
        Random random = new Random(1);
        IntStream.range(0, values.length).forEach(i -> values[i] = (float) random.nextGaussian());
        QuantisedArray weight = QuantisedArray.quantise(format, NdArray.of(values, 2, 37, 512));
        Graph graph = new Graph();
        graph.output("once", graph.constant(weight));
        graph.output("again", graph.constant(weight).neg());

        byte[] saved = Fixtures.written(out -> WeftFile.write(out, graph));
        Graph loaded = WeftFile.read(new ByteArrayInputStream(saved));

        assertThat(saved.length).isLessThan(weight.toBytes().length + 1000);
        assertThat(Interpreter.run((IrGraph) loaded.source(), Map.of()).get("once"))
                .isEqualTo(weight.dequantise());
        assertThat(Fixtures.written(out -> WeftFile.write(out, loaded))).isEqualTo(saved);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Q4_K | Q2_K | has the unknown type 'Q2_K'",
                "Q4_K | Q5_K | is u8[3, 144], but the rows of Q5_K are u8, in blocks of 176",
                "U8 | I8 | is i8[3, 272], but the rows of Q8_0 are u8",
                "[3,144] | [1,432] | the weights have no f32[3, 256] array"
            })
    void refusesEditedWeightsByName(String before, String after, String message) throws IOException {
        Map<String, byte[]> entries = Fixtures.unzip(Fixtures.bytes("version2.weft"));
        entries.compute(
                "weights.safetensors",
                (name, bytes) -> new String(bytes, StandardCharsets.ISO_8859_1)
                        .replace(before, after)
                        .getBytes(StandardCharsets.ISO_8859_1));

        assertThatThrownBy(() -> WeftFile.read(new ByteArrayInputStream(Fixtures.zip(entries))))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }
}
