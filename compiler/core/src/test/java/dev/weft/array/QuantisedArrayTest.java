package dev.weft.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.NdArrays;
import dev.weft.io.Npz;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The expected values are the gguf package's, from tests/fixtures/block_formats.py. */
class QuantisedArrayTest {
    private static final Map<String, NdArray> FIXTURE = load();
    private static final int FIXTURE_VALUES = 768;

    @TempDir
    Path folder;

    /** The fixture's blocks are repeated to fill each shape. */
    @ParameterizedTest
    @EnumSource
    void decodesAsTheGgufPackageDoesAndGivesItsBytesBack(BlockFormat format) {
        byte[] blocks = (byte[]) fixture(format + ".blocks").data();
        float[] values = fixture(format + ".values").toFloatArray();
        long length = format.blockLength();
        long[][] shapes = {{768}, {2, 768}, {9, 256}, {33, 512}, {3, 32, 256}, {3840 / length, length}};
        for (long[] shape : shapes) {
            int repeats = (int) Arrays.stream(shape).reduce(1, (a, b) -> a * b) / FIXTURE_VALUES;
            ByteBuffer bytes = ByteBuffer.allocate(repeats * blocks.length);
            float[] expected = new float[repeats * FIXTURE_VALUES];
            for (int i = 0; i < repeats; i++) {
                bytes.put(i * blocks.length, blocks);
                System.arraycopy(values, 0, expected, i * FIXTURE_VALUES, FIXTURE_VALUES);
            }
            QuantisedArray array = QuantisedArray.of(format, bytes, shape);
            assertThat(array.dequantise()).isEqualTo(NdArray.of(expected, shape));
            assertThat(array.toBytes()).isEqualTo(bytes.array());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1"})
    void roundsAsTheGgufPackageDoes(BlockFormat format) {
        assertThat(QuantisedArray.quantise(format, fixture("floats")).toBytes())
                .isEqualTo(fixture(format + ".rounded").data());
    }

    /** Each bound is below the error of evenly spaced codes that just span each block of normal numbers. */
    @ParameterizedTest
    @CsvSource({"Q4_K, 0.075", "Q5_K, 0.0375", "Q6_K, 0.0185"})
    void fitsBlocksClosely(BlockFormat format, double bound) {
        NdArray values = normal(DType.F32, 40, 512);
        NdArray rounded = QuantisedArray.quantise(format, values).dequantise();
        double squares = 0;
        for (int i = 0; i < values.size(); i++) {
            squares += Math.pow(values.getDouble(i) - rounded.getDouble(i), 2);
        }
        assertThat(Math.sqrt(squares / (double) values.size())).isLessThan(bound);
    }

    @ParameterizedTest
    @EnumSource
    void keepsBlocksOfOneValue(BlockFormat format) {
        for (float value : new float[] {0, 1.5f, -1.5f}) {
            float[] values = new float[256];
            Arrays.fill(values, value);
            NdArray rounded =
                    QuantisedArray.quantise(format, NdArray.of(values, 256)).dequantise();
            assertThat(Arrays.stream(rounded.toDoubleArray())).allMatch(x -> Math.abs(x - value) < 0.003);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"F16", "BF16"})
    void readsBlocksAndFloatsFromTheMiddleOfAFile(DType dtype) throws IOException {
        NdArray values = normal(dtype, 70, 256);
        byte[] blocks = QuantisedArray.quantise(BlockFormat.Q5_K, NdArray.of(values.toFloatArray(), 70, 256))
                .toBytes();
        ByteBuffer contents = ByteBuffer.allocate(3 + blocks.length + 70 * 256 * 2);
        contents.position(3).put(blocks).order(ByteOrder.LITTLE_ENDIAN);
        contents.asShortBuffer().put((short[]) values.data());
        try (FileChannel file = FileChannel.open(Files.write(folder.resolve("weights"), contents.array()))) {
            assertThat(QuantisedArray.read(BlockFormat.Q5_K, file, 3, 70, 256).toBytes())
                    .isEqualTo(blocks);
            assertThat(QuantisedArray.quantise(BlockFormat.Q5_K, dtype, file, 3L + blocks.length, 70, 256)
                            .toBytes())
                    .isEqualTo(blocks);
            assertThatThrownBy(() -> QuantisedArray.read(BlockFormat.Q5_K, file, 3, 1 << 20, 256))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContainingAll("truncated", "Q5_K[1048576, 256]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void takesTheRoomOfItsBlocks(BlockFormat format) {
        QuantisedArray array = QuantisedArray.quantise(format, NdArray.zeros(DType.F32, 64, 512));
        assertThat(array.heapBytes() - array.toBytes().length).isBetween(0L, 128L);
    }

    @Test
    void refusesWhatNoBlocksHold() {
        ByteBuffer none = ByteBuffer.allocate(0);
        assertThatThrownBy(() -> QuantisedArray.of(BlockFormat.Q4_K, none, 4, 96))
                .hasMessageContainingAll("Q4_K[4, 96]", "multiple of 256");
        assertThatThrownBy(() -> QuantisedArray.of(BlockFormat.Q4_0, none, 4, 32))
                .hasMessageContaining("takes 72 bytes, not 0");
        assertThatThrownBy(() -> QuantisedArray.of(BlockFormat.Q4_0, none, 1L << 40, 1L << 40))
                .hasMessageContaining("exceeds");
        assertThatThrownBy(() -> QuantisedArray.of(BlockFormat.Q4_0, none, 0, 32))
                .hasMessageContaining("values along each");
        assertThatThrownBy(() -> QuantisedArray.quantise(BlockFormat.Q4_0, NdArray.zeros(DType.I32, 32)))
                .hasMessageContaining("not i32");
        for (float value : new float[] {Float.NaN, Float.NEGATIVE_INFINITY, 1e9f}) {
            float[] values = new float[64 * 32];
            values[2000] = value;
            assertThatThrownBy(() -> QuantisedArray.quantise(BlockFormat.Q4_0, NdArray.of(values, 64, 32)))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("the value " + value);
        }
    }

    private static NdArray normal(DType dtype, int rows, int columns) {
        double[] values = DoubleStream.generate(new Random(1)::nextGaussian)
                .limit((long) rows * columns)
                .toArray();
        return NdArrays.ofDoubles(dtype, values, rows, columns);
    }

    private static NdArray fixture(String name) {
        return Objects.requireNonNull(FIXTURE.get(name));
    }

    private static Map<String, NdArray> load() {
        try (InputStream in = QuantisedArrayTest.class.getResourceAsStream("block-formats.npz")) {
            return Npz.read(Objects.requireNonNull(in));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
