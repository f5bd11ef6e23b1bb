package dev.weft.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class AgreementTest {
    private static final double[] EXPECTED = {-8, 1};

    @Test
    void measuresAgainstTheLargestMagnitude() {
        assertThat(Agreement.require("peer", EXPECTED, new double[] {-8, 2}, 0.2))
                .isEqualTo(0.125);
    }

    @Test
    void refusesOtherValuesAndLengthsAndNaN() {
        for (double[] actual : List.of(new double[] {-8, 3}, new double[] {-8}, new double[] {Double.NaN, 1})) {
            assertThatThrownBy(() -> Agreement.require("peer", EXPECTED, actual, 0.2))
                    .isInstanceOf(RowFailure.class);
        }
    }
}
