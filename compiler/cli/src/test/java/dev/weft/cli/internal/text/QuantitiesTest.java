package dev.weft.cli.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QuantitiesTest {
    @Test
    void scalesQuantities() {
        assertThat(Stream.of(0L, 999L, 1000L, 999_999L, 90_387_606L, Long.MAX_VALUE)
                        .map(n -> Quantities.scaled(n, "B")))
                .containsExactly("0 B", "999 B", "1.00 kB", "1.00 MB", "90.4 MB", "9.22 EB");
    }
}
