package dev.weft.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static final String OLD_JDK = Results.WEFT + 17;
    private static final String NEW_JDK = Results.WEFT + 25;

    @TempDir
    Path folder;

    @Test
    void judgesTheBetterJdkAgainstTheFastestPeer() throws IOException {
        Results results = new Results("a machine");
        Scores scores = new Scores();
        times(scores, OLD_JDK, 5e3, 5e3, 5e3);
        times(scores, NEW_JDK, 4e3, 2e3, 5e3);
        times(scores, Results.ONNX_RUNTIME, 3e3, 3e3, 3e3);
        times(scores, Results.EAGER, 9e3, 9e3, 9e3);
        results.put("mlp", scores);

        assertThat(page(results))
                .startsWith("before\n")
                .endsWith("after\n")
                .doesNotContain("stale", "NaN")
                .contains("| 0.75 (0.60 to 1.50) | **1.5 missed** | **25% missed** |");
        assertThat(folder.resolve(Report.CHART)).content().contains("MLP", ">0.75<");
    }

    @Test
    void aFusedKernelAtTheSpeedOfACopyMeetsItsTarget() throws IOException {
        Results results = new Results("a machine");
        results.put("gelu", race(1.1e6, 1e6));
        results.put("softmax", race(1.2e6, 1e6));
        double matrixInAMillisecond = 2.0 * 4096 * 1024 * Float.BYTES / 1e6;
        for (String row : new String[] {"gelu", "softmax"}) {
            results.of(row).add(OLD_JDK, Metric.LIMIT_RATE, matrixInAMillisecond);
            results.of(row).add(OLD_JDK, Metric.LIMIT_RATE, matrixInAMillisecond / 2);
        }

        assertThat(page(results))
                .containsPattern("bias \\+ GELU .* 1.0 met .* 91%")
                .containsPattern("scaled softmax .*1.0 missed.* 83%");
    }

    @Test
    void aLaterRunKeepsOtherRowsOnlyOnTheSameMachine() throws IOException {
        Path file = folder.resolve("results.csv");
        Results first = new Results("one, machine");
        first.put("gelu", race(1, 2));
        first.put("mlp", race(1, 3));
        first.write(file);
        Results second = Results.resume(file, "one, machine");
        second.put("mlp", race(1, 4));
        second.write(file);

        assertThat(Results.read(file).of("gelu").ratio()).isEqualTo(2);
        assertThat(Results.read(file).of("mlp").ratio()).isEqualTo(4);
        assertThat(Results.resume(file, "another").of("gelu").ratio()).isNaN();
    }

    private String page(Results results) throws IOException {
        Path page = folder.resolve("performance.md");
        Files.writeString(page, "before\n" + Report.START + "stale" + Report.END + "\nafter\n");
        Report.write(results, folder);
        return Files.readString(page);
    }

    private static Scores race(double weft, double peer) {
        Scores scores = new Scores();
        times(scores, OLD_JDK, weft);
        times(scores, Results.ONNX_RUNTIME, peer);
        return scores;
    }

    private static void times(Scores scores, String contestant, double... nanos) {
        for (double round : nanos) {
            scores.add(contestant, Metric.NANOS, round);
        }
    }
}
