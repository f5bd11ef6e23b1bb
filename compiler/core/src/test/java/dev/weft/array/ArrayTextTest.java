package dev.weft.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class ArrayTextTest {
    @TestFactory
    Stream<DynamicTest> printsAsNumPyDoes() throws IOException {
        try (InputStream in = getClass().getResourceAsStream("numpy-printing.txt")) {
            String fixture = new String(in.readAllBytes(), StandardCharsets.UTF_8);
            return Arrays.stream(fixture.split("(?m)^# "))
                    .skip(1)
                    .map(text -> text.split("\n", 2))
                    .map(parts -> dynamicTest(
                            parts[0], () -> assertThat(parse(parts[0]) + "\n").isEqualTo(parts[1])));
        }
    }

    @Test
    void quotesTextAsPythonDoes() {
        assertThat(NdArray.of(new String[] {"a", "it's", "x\ny\\", null}, 4))
                .hasToString("['a' \"it's\" 'x\\ny\\\\' None]");
        assertThat(NdArray.of(new String[] {"a b"})).hasToString("a b");
    }

    @Test
    void printsBf16WithTheDigitsThatIdentifyIt() {
        NdArray values = NdArray.of(new float[] {0.1f, 3.14159f}, 2).cast(DType.BF16);

        assertThat(values).hasToString("[0.1  3.14]");
        assertThat(values.describe()).isEqualTo("bf16[2]");
    }

    private static NdArray parse(String header) {
        String[] fields = header.split(" ");
        long[] shape = Arrays.stream(fields[1].split(","))
                .filter(s -> !s.isEmpty())
                .mapToLong(Long::parseLong)
                .toArray();
        NdArray array = NdArray.zeros(DType.parse(fields[0]), shape);
        String[] values = fields[2].split(",");
        for (int i = 0; i < Array.getLength(array.data()); i++) {
            NdArray value = NdArray.scalar(array.dtype().realType(), Double.parseDouble(values[i % values.length]));
            System.arraycopy(value.data(), 0, array.data(), i, 1);
        }
        return array;
    }
}
