package dev.weft.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InputConversionTest {
    @Test
    void roundsFloatsAndKeepsNonFiniteOnes() {
        NdArray doubles = NdArray.of(new double[] {0.1, -1e-60, Double.NaN, Double.NEGATIVE_INFINITY}, 2, 2);
        assertThat(InputConversion.convert("x", doubles, DType.F32))
                .isEqualTo(NdArray.of(new float[] {0.1f, -0f, Float.NaN, Float.NEGATIVE_INFINITY}, 2, 2));
        assertThat(InputConversion.convert("x", NdArray.of(DType.C128, new double[] {0.1, 2}, 1), DType.C64))
                .isEqualTo(NdArray.of(DType.C64, new float[] {0.1f, 2}, 1));
    }

    @ParameterizedTest
    @CsvSource({"-128,I8", "255,U8", "4294967295,U32", "1,BOOL", "16777216,F32", "2048,F16", "7,U64"})
    void keepsWholeNumbersThatFit(long value, DType target) {
        assertThat(InputConversion.convert("x", NdArray.scalar(value), target).getLong(0))
                .isEqualTo(value);
        assertThat(InputConversion.convert("x", NdArray.scalar((double) value), target)
                        .getLong(0))
                .isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource({"128,I8", "-1,U8", "-1,U64", "2147483648,I32", "2,BOOL", "16777217,F32", "9223372036854775807,F64"})
    void refusesAnIntegerThatDoesNotFit(long value, DType target) {
        assertThatThrownBy(() -> InputConversion.convert("x", NdArray.of(new long[] {0, value}, 2), target))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("'x'", "element 1", Long.toString(value), target.toString());
    }

    @ParameterizedTest
    @CsvSource({"1e39,F32", "65520,F16", "1.5,I32", "NaN,I64", "0x1p63,I64", "0x1p64,U64", "-1,U32", "0.5,BOOL"})
    void refusesAFloatThatDoesNotFit(double value, DType target) {
        assertThatThrownBy(() -> InputConversion.convert("x", NdArray.scalar(value), target))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("does not fit");
    }
}
