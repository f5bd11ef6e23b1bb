package dev.weft.internal.reference;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ArrayCastTest {
    private static final List<NdArray> SAMPLES = List.of(
            NdArray.of(new double[] {0, -0.0, 0.1, -2.7, 300, 7e4, -1e30, Double.NaN, Double.POSITIVE_INFINITY}, 3, 3),
            NdArray.of(new long[] {0, -1, 129, Long.MIN_VALUE, (1L << 60) + (1L << 36) + 1}, 5),
            NdArray.of(DType.C128, new double[] {0, 2, -1.5, 0.1, 0, 0}, 3));

    @ParameterizedTest
    @EnumSource
    void anArrayIsCastAsATensorIs(DType source) {
        for (NdArray sample : SAMPLES) {
            NdArray array = Casts.cast(sample, source);
            for (DType target : DType.values()) {
                assertThat(array.cast(target)).as("to %s", target).isEqualTo(Casts.cast(array, target));
            }
        }
    }
}
