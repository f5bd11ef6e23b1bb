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
    void judgesTheDefaultJdkAgainstTheFastestPeer() throws IOException {
        Results results = new Results("a machine");
        Scores scores = new Scores();
        times(scores, NEW_JDK, 3.2e3, 3.2e3, 3.2e3);
        times(scores, OLD_JDK, 4e3, 2e3, 5e3);
        times(scores, Results.ONNX_RUNTIME, 3e3, 3e3, 3e3);
        times(scores, Results.EAGER, 9e3, 9e3, 9e3);
        results.put("mlp", scores);

        assertThat(page(results))
                .startsWith("before\n")
                .endsWith("after\n")
                .doesNotContain("stale", "NaN")
                .contains("| 0.75 (0.60 to 1.50) | **1.5 missed** | **25% missed** |");
        assertThat(folder.resolve("docs").resolve(Report.CHART)).content().contains("MLP", ">0.75<");
        assertThat(folder.resolve("README.md"))
                .content()
                .contains("| a small MLP, per call | 0.75 |")
                .doesNotContain("stale", "NaN");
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

    @Test
    void judgesAColdProcessAgainstOnnxRuntimeOnTheSameJdk() throws IOException {
        Scores scores = new Scores();
        for (String weft : new String[] {OLD_JDK, NEW_JDK}) {
            scores.add(weft, Metric.FIRST_RESULT_NANOS, 1e9);
            scores.add(weft, Metric.SLOWEST_LATER_NANOS, 60e6);
            scores.add(weft, Metric.PEAK_RESIDENT_BYTES, 290e6);
            scores.add(Results.peerOf(weft), Metric.NANOS, 10e6);
            scores.add(Results.peerOf(weft), Metric.PEAK_RESIDENT_BYTES, 200e6);
        }
        scores.add(Results.peerOf(OLD_JDK), Metric.FIRST_RESULT_NANOS, 0.8e9);
        scores.add(Results.peerOf(NEW_JDK), Metric.FIRST_RESULT_NANOS, 0.4e9);
        scores.add(OLD_JDK, Metric.SETTLING_NANOS, 4e9);
        scores.add(NEW_JDK, Metric.SETTLING_NANOS, Double.POSITIVE_INFINITY);
        Results results = new Results("a machine");
        results.put("start-minilm-1x128", scores);
        results.write(folder.resolve("results.csv"));

        assertThat(page(Results.read(folder.resolve("results.csv"))))
                .containsPattern("1x128 . 17 .* 2 . 1.25 met .*6.0* missed.* 90.0 MB met . 4.0* s met")
                .containsPattern("1x128 . 25 .*2.50* missed.*not seen, missed");
    }

    @Test
    void judgesANarrowFormAgainstItsOriginalAndItsFile() throws IOException {
        Results results = new Results("a machine");
        results.put("gpt2-step", race(30e6, 30e6));
        results.put("gpt2-step-f16", race(20e6, 40e6));
        results.of("gpt2-step-f16").add(OLD_JDK, Metric.FILE_BYTES, 200e6);
        results.of("gpt2-step-f16").add(OLD_JDK, Metric.HELD_BYTES, 260e6);

        assertThat(page(results)).contains("| 1.50 | **1.6 missed** |", "| 200 MB | 260 MB | **250 MB missed** |");
    }

    @Test
    void aRowIsSlowerThanTheBaselineOnlyIfMostRoundsAre() {
        Scores scores = new Scores();
        times(scores, OLD_JDK, 104, 208, 300);
        times(scores, NEW_JDK, 106, 212, 90);
        times(scores, Results.baselineOf(OLD_JDK), 100, 200, 100);
        times(scores, Results.baselineOf(NEW_JDK), 100, 200, 100);

        assertThat(Regression.of(scores)).extracting(Regression::isTooSlow).containsExactly(false, true);
    }

    @Test
    void aLanguageModelIsJudgedBesideLlamaCpp() throws IOException {
        Scores scores = new Scores();
        scores.add(OLD_JDK, Metric.DECODE_RATE, 30);
        scores.add(Results.LLAMA_CPP, Metric.DECODE_RATE, 40);
        scores.add(OLD_JDK, Metric.SHORT_PREFILL_RATE, 60);
        scores.add(Results.LLAMA_CPP, Metric.SHORT_PREFILL_RATE, 100);
        scores.add(OLD_JDK, Metric.PEAK_RESIDENT_BYTES, 1000e6);
        scores.add(OLD_JDK, Metric.FILE_BYTES, 700e6);
        scores.add(OLD_JDK, Metric.CACHE_BYTES, 100e6);
        Results results = new Results("a machine with " + Results.VNNI);
        results.setVersion(Results.LLAMA_CPP, "AVX2, FMA");
        results.put("language-q4_0", scores);

        page(results);
        assertThat(folder.resolve("docs/language-models.md"))
                .content()
                .contains("AVX2, FMA", "30.0 / 40.0 = **0.75 missed**", "= 0.60 met", "| 200 MB met |");
    }

    private String page(Results results) throws IOException {
        Path page = Files.createDirectories(folder.resolve("docs")).resolve("performance.md");
        String stale = "before\n" + Report.START + "stale" + Report.END + "\nafter\n";
        Files.writeString(page, stale);
        Files.writeString(folder.resolve("README.md"), stale);
        Files.writeString(page.resolveSibling("language-models.md"), stale);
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
