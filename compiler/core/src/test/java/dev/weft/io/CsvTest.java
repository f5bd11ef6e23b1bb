package dev.weft.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest {
    private static final NdArray CLEAN = NdArray.of(new double[] {1.5, -2, 1234.25, 0, 0.001, 6}, 2, 3);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1.5,-2,1234.25\n0,0.001,6\n",
                "\ufeff1.5,-2,1234.25\r\n0,1E-03,6",
                "1.5,-2,1234.25\r0,.001,+6.\r",
                "\"1.5\",\"-2\",\"1,234.25\"\n\"0\", \"0.001\" ,\"6\"\n",
                "a,\"b\nc\",\"=d, \"\"e\"\"\"\n1.5,-2,1234.25\n0,0.001,6\n",
                "Report; week 12,,\n,,\na,b,c\n\n1.5,-2,1234.25\n\n0,0.001,6\n,,\n\n",
                "Exported,2026\n\na,b,c\n1.5,-2,1234.25\n0,0.001,6\n",
                "a;b;c\n1,5;-2;1234,25\n0;0,001;6\n",
                "1,5;\u22122;1.234,25\n0;0,001;6\n",
                "1,5;-2;1\u00a0234,25\n0;1,0e-3;6\n",
                "1.5;-2;1'234.25\n0;0.001;6\n",
                "\"1,5\",-2,\"1234,25\"\n0,\"0,001\",6\n",
                "sep=|\n1.5|-2|1234.25\n0|0.001|6\n",
                "a, b\tc\td\n1,5\t-2\t1234,25\n0\t0,001\t6\n",
                "# 2 rows\n  1.5    -2  1.23425e+03\n  0   0.001  6\n",
                ",1.5, -2 ,1234.25,\n,0,0.001,6,\n",
                ",a,b,c\nfirst,1.5,-2,1234.25\nsecond,0,0.001,6\n",
                ",0,1,2\n0,1.5,-2,1234.25\n1,0,0.001,6\n"
            })
    void readsWhatSpreadsheetsSaveAsTheCleanFile(String text) throws IOException {
        assertThat(read(text, DType.F64)).isEqualTo(CLEAN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16", "x-UTF-16LE-BOM", "X-UTF-32LE-BOM", "windows-1252"})
    void readsTheNumbersUnderAHeaderInAnyEncoding(String charset) throws IOException {
        byte[] bytes =
                "Gr\u00f6\u00dfe\tb\tc\r\n1,5\t-2\t1 234,25\r\n0\t0,001\t6\r\n".getBytes(Charset.forName(charset));
        assertThat(Csv.read(new ByteArrayInputStream(bytes), DType.F64)).isEqualTo(CLEAN);
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                Arguments.of("a,b\n1,2\n3,x\n", "line 3, column 2: 'x' is not a number"),
                Arguments.of("1,2o\n3,4\n", "line 1, column 2: '2o' is not a number"),
                Arguments.of("1o,2\n3,4\n", "line 1, column 1: '1o' is not a number"),
                Arguments.of("5%\n3\n", "line 1, column 1: '5%' is not a number"),
                Arguments.of("a,b\nx,2\n3,4\n", "line 2, column 1: 'x' is not a number"),
                Arguments.of("a,b\n#N/A,#N/A\n3,4\n", "line 2, column 1"),
                Arguments.of("a,b\n1,2\nTotal,2\n", "line 3, column 1: 'Total'"),
                Arguments.of("1,2,3\n\n4,5\n", "line 3 has no value in column 3"),
                Arguments.of("1,2\n3,4,5\n6,7\n", "line 2 has a value in column 3"),
                Arguments.of("1,,3\n4,5,6\n", "line 1 has no value in column 2"),
                Arguments.of("1,,3\n4,,6\n", "line 1 has no value in column 2"),
                Arguments.of("a,b,c\n1,2,\n4,5,\n", "line 2 has no value in column 3"),
                Arguments.of("1.234;5\n6;7\n", "line 1, column 1: '1.234' is ambiguous"),
                Arguments.of("5\t6\n7\t1,234\n", "line 2, column 2: '1,234' is ambiguous"),
                Arguments.of("1,5;2\n2.5;3\n", "line 2, column 1: '2.5' has another decimal mark than line 1"),
                Arguments.of("1,2\n\"3,4\n", "on line 2 is malformed"),
                Arguments.of("a,2025,2026\n1,2,3\n", "line 1, column 1: 'a' is not a number"),
                Arguments.of("price\n1,5\n2,25\n", "line 2 is ambiguous"),
                Arguments.of("1e39,2\n", "'1e39' does not fit f32"),
                Arguments.of("a,b\n", "no row of numbers"),
                Arguments.of("\n\n", "is empty"),
                Arguments.of("PK\3\4\24\0", "binary data"));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void namesTheLineAndTheCause(String text, String message) {
        assertThatThrownBy(() -> read(text, DType.F32))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void readsIntegersExactly() throws IOException {
        assertThat(read("9007199254740993,1.0e+01,-0\n", DType.I64).toLongArray())
                .containsExactly(9007199254740993L, 10, 0);
        assertThat(read("18446744073709551615\n", DType.U64).toLongArray()).containsExactly(-1);
        assertThat(read("TRUE,false,1\n", DType.BOOL).toBooleanArray()).containsExactly(true, false, true);
        for (String misfit : List.of("1.5", "256", "-1", "nan", "1e9999", "18446744073709551616")) {
            assertThatThrownBy(() -> read(misfit, DType.U8)).hasMessageContaining("'" + misfit + "' does not fit u8");
        }
    }

    @Test
    void writesPlainRows() throws IOException {
        NdArray array = NdArray.of(new float[] {0.1f, -0f, Float.NaN, Float.NEGATIVE_INFINITY}, 2, 1, 2);
        assertThat(Fixtures.written(out -> Csv.write(out, array)))
                .asString(StandardCharsets.UTF_8)
                .isEqualTo("0.1,-0.0\nnan,-inf\n");
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"BOOL", "C64", "C128"})
    void readsBackEveryValueThatItWrote(DType dtype) throws IOException {
        byte[] header = Fixtures.npyHeader("<u" + dtype.bytes(), "100, 5");
        byte[] noise = new byte[header.length + 500 * dtype.bytes()];
        new Random(dtype.bits()).nextBytes(noise);
        System.arraycopy(header, 0, noise, 0, header.length);
        Object bits = Npy.read(new ByteArrayInputStream(noise)).data();
        Object data = switch (dtype) {
            case F32 ->
                NdArray.of(
                                IntStream.of((int[]) bits)
                                        .mapToDouble(Float::intBitsToFloat)
                                        .toArray(),
                                500)
                        .toFloatArray();
            case F64 ->
                LongStream.of((long[]) bits)
                        .mapToDouble(Double::longBitsToDouble)
                        .toArray();
            default -> bits;
        };
        NdArray array = NdArray.of(dtype, data, 100, 5);
        NdArray back = Csv.read(new ByteArrayInputStream(Fixtures.written(out -> Csv.write(out, array))), dtype);
        // The sign and payload of a NaN are not text.
        assertThat(dtype.isHalf() ? NdArray.of(back.toFloatArray(), 500) : back)
                .isEqualTo(dtype.isHalf() ? NdArray.of(array.toFloatArray(), 500) : array);
    }

    private static NdArray read(String text, DType dtype) throws IOException {
        return Csv.read(new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8)), dtype);
    }
}
