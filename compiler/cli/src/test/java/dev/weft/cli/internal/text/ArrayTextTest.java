package dev.weft.cli.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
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
                            parts[0],
                            () -> assertThat(ArrayText.of(parse(parts[0])) + "\n")
                                    .isEqualTo(parts[1])));
        }
    }

    @Test
    void scalesQuantities() {
        assertThat(Stream.of(0L, 999L, 1000L, 999_999L, 90_387_606L, Long.MAX_VALUE)
                        .map(n -> Quantities.scaled(n, "B")))
                .containsExactly("0 B", "999 B", "1.00 kB", "1.00 MB", "90.4 MB", "9.22 EB");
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
