package dev.weft.cli.internal.explain;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepeatTest {
    @ParameterizedTest
    @CsvSource({"abc,a b c", "xabcabcabcy,x 3*abc y", "aaabaaab,2*aaab", "aaab,a a a b", "ababaxcccc,2*ab a x 4*c"})
    void foldsTheLongestRepeats(String items, String folded) {
        assertThat(Repeat.fold(items.chars().boxed().toList()).stream()
                        .map(r -> (r.times() > 1 ? r.times() + "*" : "")
                                + items.substring(r.start(), r.start() + r.length()))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(folded);
    }
}
