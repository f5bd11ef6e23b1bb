package dev.weft.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FiguresTest {
    @Test
    void aTimeThatRoundsUpToAThousandTakesTheNextUnit() {
        assertThat(Figures.time(999.4e6)).isEqualTo("999 ms");
        assertThat(Figures.time(999.8e6)).isEqualTo("1.00 s");
    }
}
