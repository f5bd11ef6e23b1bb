package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Program;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Quantised values are multiplied as floats, which must change no integer. */
class QuantisedProductsTest {
    /** Sums of the largest bytes pass 2^24, where f32 has no odd numbers: in one piece, in several, and beyond the most. */
    @ParameterizedTest
    @CsvSource({
        "514, i8, -128, -126, 0",
        "700, i8, -128, -126, 0",
        "3000, i8, -20, 20, 1",
        "1031, u8, 253, 255, 0",
        "1031, u8, 0, 2, 255",
        "2500, u8, 253, 255, 0"
    })
    void deepProductsAreExact(int depth, String type, int least, int greatest, int zero) throws IOException {
        int columns = 3;
        int[] weights = new SplittableRandom(depth)
                .ints((long) depth * columns, least, greatest + 1)
                .toArray();
        byte[] x = new byte[depth];
        Arrays.fill(x, (byte) 255);
        long[] expected = new long[columns];
        for (int i = 0; i < weights.length; i++) {
            expected[i % columns] += 255L * (weights[i] - zero);
        }
        String values = Arrays.stream(weights).mapToObj(Integer::toString).collect(Collectors.joining(" "));
        String model = "in x u8[1,%d]; const w %s[%d,%d] %s; const z %s[] %d; y = MatMulInteger(x,w,_,z); out y"
                .formatted(depth, type, depth, columns, values, type, zero);
        assertThat(run(model, NdArray.of(DType.U8, x, 1, depth)).toLongArray()).containsExactly(expected);
    }

    /** Winograd's algorithm would take these filters if they were floats. The deeper sums pass 2^24, and are cut in pieces. */
    @ParameterizedTest
    @CsvSource({"16, 0", "96, 200"})
    void convolutionsOfBytesAreExact(int channels, int least) throws Exception {
        byte[] model = ModelText.model(13, """
                in x u8[1,%d,16,16]; drawn w u8[32,%d,3,3] %d 255; y = ConvInteger(x,w) pads=[1,1,1,1]; out y""".formatted(channels, channels, least));
        long[] pixels =
                new SplittableRandom(1).longs(channels * 256L, least, 256).toArray();
        Map<String, NdArray> inputs = Map.of("x", NdArrays.ofLongs(DType.U8, pixels, 1, channels, 16, 16));

        try (Program program = ModelStructureTest.load(model).compile();
                Oracle oracle = new Oracle(model)) {
            assertThat(program.run(inputs)).isEqualTo(oracle.run(inputs));
        }
    }

    /** ONNX Runtime's {@code QLinearConv} sums integers, so both forms must give its codes although Winograd's algorithm rounds. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "y = QLinearConv(x,s,z,w,ws,wz,ys,z,b) pads=[1,1,1,1]",
                "f = DequantizeLinear(x,s,z); v = DequantizeLinear(w,ws,wz) axis=0; bs = Mul(s,ws); a = DequantizeLinear(b,bs) axis=0;"
                        + "c = Conv(f,v,a) pads=[1,1,1,1]; y = QuantizeLinear(c,ys,z)"
            })
    void scaledConvolutionsMultiplyIntegers(String convolution) throws Exception {
        String operands = """
                in x u8[1,32,40,40]; const s f32[] .0173; const z u8[] 120; const ys f32[] .0691; drawn w i8[32,32,3,3] -63 63
                drawn ws f32[32] .003 .009; drawn wz i8[32] 0 0; drawn b i32[32] -3000 3000;""";
        long[] pixels = new SplittableRandom(1).longs(32 * 40 * 40, 0, 256).toArray();
        NdArray x = NdArrays.ofLongs(DType.U8, pixels, 1, 32, 40, 40);

        try (Oracle oracle = new Oracle(
                ModelText.model(13, operands + "y = QLinearConv(x,s,z,w,ws,wz,ys,z,b) pads=[1,1,1,1]; out y"))) {
            assertThat(run(operands + convolution + "; out y", x))
                    .isEqualTo(oracle.run(Map.of("x", x)).get("y"));
        }
    }

    @Test
    void dequantisingUndoesQuantisingWithItsSaturation() throws IOException {
        String model = "in x f32[6]; const s f32[] 0.5; const z i8[] 3; q = QuantizeLinear(x,s,z);"
                + "y = DequantizeLinear(q,s,z); out y";
        float[] x = {-0.1f, 0.75f, 1.25f, 1e9f, Float.NEGATIVE_INFINITY, Float.NaN};
        assertThat(run(model, NdArray.of(x, 6)).toFloatArray()).containsExactly(0, 1, 1, 62, -65.5f, -65.5f);
    }

    private static NdArray run(String statements, NdArray x) throws IOException {
        try (Program program =
                ModelStructureTest.load(ModelText.model(13, statements)).compile()) {
            return program.run(Map.of("x", x)).get("y");
        }
    }
}
