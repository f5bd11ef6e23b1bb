package dev.weft.cli.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.PrimitiveIterator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TextProgressTest {
    @Test
    void shortWorkShowsNothing() {
        assertThat(shown(true, 100)).isEmpty();
    }

    @Test
    void aLogGetsALineEveryFewSecondsAndOneAtTheEnd() {
        assertThat(shown(false, 2000).lines())
                .containsExactly(
                        "[############............] 20 of 40 texts      5/s   0:04 left",
                        "[########################] 40 of 40 texts      5/s   0:00 left");
    }

    @Test
    void aTerminalKeepsToOneLine() {
        assertThat(shown(true, 2000)).matches("(\r[^\r\n]+){4}\\R");
    }

    /** Returns what four steps of this length print. */
    private static String shown(boolean terminal, long millis) {
        StringWriter out = new StringWriter();
        PrimitiveIterator.OfLong clock =
                LongStream.iterate(0, time -> time + millis * 1_000_000).iterator();
        TextProgress progress = new TextProgress(new PrintWriter(out), 40, terminal, clock::nextLong);
        for (int done = 10; done <= 40; done += 10) {
            progress.reached(done);
        }
        return out.toString();
    }
}
