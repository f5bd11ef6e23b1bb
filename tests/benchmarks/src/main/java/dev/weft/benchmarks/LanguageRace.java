package dev.weft.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.benchmarks.report.Metric;
import dev.weft.benchmarks.report.Results;
import dev.weft.benchmarks.report.Scores;
import dev.weft.benchmarks.work.BenchmarkRow;
import dev.weft.benchmarks.work.LanguageRows;
import dev.weft.benchmarks.work.ModelFiles;
import dev.weft.benchmarks.worker.LanguageProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Measures a language model in whole processes, which take turns: llama.cpp's, and Weft's on each JDK. */
record LanguageRace(List<Jdk> jdks, int threads, int rounds) {
    private static final Path LLAMA = ModelFiles.CACHE.resolveSibling("llama");
    private static final String PROMPT = "Why is the sky blue?";

    /** Adds so many tokens to those in the cache: as a prompt if that is empty, and otherwise one at a time. */
    private record Turn(Metric metric, int cached, int fresh) {
        /** Decoding follows the speed of memory, which a shared machine changes within seconds, so it takes many short turns. */
        int timesInRound() {
            return cached == 0 ? 1 : 5;
        }
    }

    private static final List<Turn> TURNS = List.of(
            new Turn(Metric.SHORT_PREFILL_RATE, 0, 128),
            new Turn(Metric.DECODE_RATE, 128, 8),
            new Turn(Metric.LONG_PREFILL_RATE, 0, 1024),
            new Turn(Metric.LATE_DECODE_RATE, 2000, 8));

    private static final int CAPACITY = 2048;

    /** Each side rounds activations to 8 bits in its own way, which sixteen layers of random weights magnify. */
    private static final double TOLERANCE = 0.1;

    /** Builds llama.cpp and writes the rows' files, where the cache lacks them, and returns llama.cpp's features. */
    static String prepare(Path python, Path root, List<BenchmarkRow> rows) throws IOException, InterruptedException {
        Path scripts = root.resolve("tests/benchmarks/llama");
        require(new ProcessBuilder(scripts.resolve("build").toString(), python.toString(), LLAMA.toString()));
        for (BenchmarkRow row : rows) {
            if (!Files.exists(LanguageRows.file(row))) {
                String script = scripts.resolve("random_models.py").toString();
                require(new ProcessBuilder(
                        python.toString(),
                        script,
                        "1B",
                        row.title(),
                        LanguageRows.file(row).toString()));
            }
        }
        try (InputStream features = peer(List.of("features")).start().getInputStream()) {
            return new String(features.readAllBytes(), UTF_8).strip();
        }
    }

    Scores measure(BenchmarkRow row) throws IOException, InterruptedException {
        Path file = LanguageRows.file(row);
        Scores scores = new Scores();
        double[] expected = {};
        // The first round only fills the page cache, and compares the results.
        for (int round = 0; round <= rounds; round++) {
            for (var entrant : commands("first", file, List.of(PROMPT)).entrySet()) {
                Printed printed = run(entrant.getKey(), entrant.getValue());
                double[] logits = Arrays.copyOfRange(printed.numbers, 1, printed.numbers.length);
                expected = expected.length == 0 ? logits : expected;
                if (round == 0) {
                    scores.add(
                            entrant.getKey(),
                            Metric.DIFFERENCE,
                            Agreement.require(entrant.getKey(), expected, logits, TOLERANCE));
                    scores.add(entrant.getKey(), Metric.FILE_BYTES, (double) Files.size(file));
                } else {
                    scores.add(entrant.getKey(), Metric.FIRST_RESULT_NANOS, (double) printed.nanosToFirst);
                }
            }
        }
        if (rounds > 0) {
            measureRates(file, scores);
        }
        return scores;
    }

    private void measureRates(Path file, Scores scores) throws IOException, InterruptedException {
        List<Contestant> contestants = new ArrayList<>();
        try {
            for (var entrant : commands("bench", file, List.of(CAPACITY)).entrySet()) {
                contestants.add(new Contestant(entrant.getKey(), entrant.getValue()));
                contestants.get(contestants.size() - 1).awaitVersion();
            }
            for (Turn turn : TURNS) {
                for (int time = 0; time < rounds * turn.timesInRound(); time++) {
                    for (Contestant each : contestants) {
                        scores.add(
                                each.name, turn.metric, Double.parseDouble(each.ask(turn.cached + " " + turn.fresh)));
                    }
                }
            }
            for (Contestant weft : contestants.subList(1, contestants.size())) {
                scores.add(weft.name, Metric.PEAK_RESIDENT_BYTES, Double.parseDouble(weft.ask(LanguageProcess.PEAK)));
                scores.add(weft.name, Metric.CACHE_BYTES, Double.parseDouble(weft.ask(LanguageProcess.CACHE)));
            }
        } finally {
            contestants.forEach(Contestant::close);
        }
    }

    private Map<String, ProcessBuilder> commands(String command, Path file, List<?> rest) throws IOException {
        List<Object> arguments = new ArrayList<>(List.of(command, file, threads));
        arguments.addAll(rest);
        Map<String, ProcessBuilder> commands = new LinkedHashMap<>();
        commands.put(Results.LLAMA_CPP, peer(arguments));
        for (Jdk jdk : jdks) {
            commands.put(
                    jdk.contestant(), jdk.java(flags(file), ClassPaths.ofWeftUser(), LanguageProcess.class, arguments));
        }
        return commands;
    }

    /** Sizes the heap as the {@code weft} command does, and as docs/language-models.md advises. */
    private static List<String> flags(Path file) throws IOException {
        long heap = (Files.size(file) >> 20) * 5 / 4 + 3072;
        List<String> flags = new ArrayList<>(List.of(
                "-Xms" + heap + "m",
                "-Xmx" + heap + "m",
                "-Xmn12m",
                "-XX:G1HeapRegionSize=1m",
                "-XX:MetaspaceSize=256m",
                "-XX:InitiatingHeapOccupancyPercent=80",
                "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:TrimNativeHeapInterval=2000"));
        flags.addAll(Jdk.weftFlags(true));
        return flags;
    }

    private static ProcessBuilder peer(List<?> arguments) {
        ProcessBuilder command = new ProcessBuilder(LLAMA.resolve("llama-peer").toString());
        arguments.forEach(argument -> command.command().add(argument.toString()));
        return command;
    }

    private static Printed run(String name, ProcessBuilder command) throws IOException, InterruptedException {
        Path log = Files.createTempFile("weft-benchmarks", ".log");
        long start = System.nanoTime();
        Process process = command.redirectError(log.toFile()).start();
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            String first = lines.readLine();
            long nanos = System.nanoTime() - start;
            List<String> all =
                    Stream.concat(Stream.ofNullable(first), lines.lines()).toList();
            if (process.waitFor() != 0) {
                throw new RowFailure(name + " failed: " + Files.readString(log));
            }
            return new Printed(
                    nanos, all.stream().mapToDouble(Double::parseDouble).toArray());
        } finally {
            Files.delete(log);
        }
    }

    private static void require(ProcessBuilder command) throws IOException, InterruptedException {
        if (command.redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start()
                        .waitFor()
                != 0) {
            throw new IOException("failed: " + String.join(" ", command.command()));
        }
    }

    /** A process's numbers, one to a line, and the time from its start to the first. */
    private static final class Printed {
        final long nanosToFirst;
        final double[] numbers;

        Printed(long nanosToFirst, double[] numbers) {
            this.nanosToFirst = nanosToFirst;
            this.numbers = numbers;
        }
    }
}
