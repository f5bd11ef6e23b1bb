package dev.weft.cpu.internal.hotspot;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CandidateTest {
    private static final long MILLISECOND = 1_000_000;

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a script, false, 400, 600, 600, false",
        "a program that has repaid starting the generator, false, 400, 1000, 1000, true",
        "a few calls of a later program, true, 40, 50, 50, false",
        "a later program's hot kernel, true, 40, 200, 200, true",
        "its one plain kernel, true, 2, 3, 300, true",
        "one of a thousand equal kernels, true, 5, 5000, 5000, false",
        "the same after a long time, true, 100, 100000, 100000, true",
        "a program that is seldom called, true, 40, 200, 60000, false"
    })
    void codeIsDueOnceItWouldPay(
            String situation, boolean started, long lostMillis, long busyMillis, long elapsedMillis, boolean due) {
        Ledger ledger = new Ledger(() -> started);
        Candidate candidate = ledger.candidate(new TieredCode<>(Object::new));

        ledger.spend(0, busyMillis * MILLISECOND);
        candidate.charge(lostMillis * MILLISECOND);

        assertThat(candidate.isDue(elapsedMillis * MILLISECOND)).isEqualTo(due);
    }

    @Test
    void aWarmUpDoesNotWaitForASecondOnTheFirstTier() {
        Ledger ledger = new Ledger(() -> false);
        Candidate candidate = ledger.candidate(new TieredCode<>(Object::new));
        ledger.spend(0, 6 * MILLISECOND);
        candidate.charge(5 * MILLISECOND);
        assertThat(candidate.isDue(200 * MILLISECOND)).isFalse();

        ledger.awaitsPromotion();

        assertThat(candidate.isDue(200 * MILLISECOND)).isTrue();
    }
}
