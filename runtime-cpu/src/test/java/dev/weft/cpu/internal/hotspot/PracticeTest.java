package dev.weft.cpu.internal.hotspot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.cpu.internal.hotspot.Practice.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PracticeTest {
    @Test
    void codeThatKeepsAllocatingIsGeneratedAnewTwiceAndThenLoses() {
        List<Object> forgotten = new ArrayList<>();
        TieredCode<Object> code = new TieredCode<>(Object::new, forgotten::add);
        Candidate candidate = new Ledger().candidate(code);
        Object[] escaped = new Object[1];
        Trial allocating = new Trial(round -> escaped[0] = new byte[2000], 1, round -> {}, round -> {}, 1);
        List<Outcome> outcomes = new ArrayList<>();
        List<Object> generated = new ArrayList<>();
        for (int attempt = 0; attempt < 3; attempt++) {
            generated.add(code.generate());
            Practice practice = new Practice(candidate, allocating);
            Outcome outcome = practice.step();
            while (outcome == Outcome.UNDECIDED) {
                outcome = practice.step();
            }
            outcomes.add(outcome);
            code.discard();
        }
        assertThat(outcomes).containsExactly(Outcome.SPOILED, Outcome.SPOILED, Outcome.LOST);
        assertThat(generated).doesNotHaveDuplicates().isEqualTo(forgotten);
    }
}
