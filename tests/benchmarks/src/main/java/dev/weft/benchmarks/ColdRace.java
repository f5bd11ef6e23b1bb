package dev.weft.benchmarks;

import dev.weft.array.NdArray;
import dev.weft.benchmarks.report.Metric;
import dev.weft.benchmarks.report.Results;
import dev.weft.benchmarks.report.Scores;
import dev.weft.benchmarks.work.ImportedModel;
import dev.weft.benchmarks.work.Row;
import dev.weft.benchmarks.work.Rows;
import dev.weft.benchmarks.worker.FirstResult;
import dev.weft.io.Npy;
import dev.weft.io.Npz;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Measures whole processes that load a model, compute one result and end. */
record ColdRace(List<Jdk> jdks, Path launcher, Path folder, int threads, int rounds) {
    private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+) kB");
    private static final long POLL_MILLIS = 10;

    private record Entrant(String name, ProcessBuilder command, Path result) {}

    Scores measure(Row row) throws IOException, InterruptedException {
        ImportedModel model = (ImportedModel) row.problem().get();
        List<Entrant> entrants = entrants(model, row.id().equals(Rows.COLD_LAUNCHER));
        Scores scores = new Scores();
        // This untimed round also fills the file cache, and whatever the launcher keeps between runs.
        double[] expected = {};
        for (Entrant entrant : entrants) {
            run(entrant, new Scores());
            double[] result = read(entrant.result);
            expected = expected.length == 0 ? result : expected;
            scores.add(
                    entrant.name,
                    Metric.DIFFERENCE,
                    Agreement.require(entrant.name, expected, result, model.tolerance()));
        }
        for (int round = 0; round < rounds; round++) {
            for (Entrant entrant : entrants) {
                run(entrant, scores);
            }
            Collections.rotate(entrants, -1);
        }
        return scores;
    }

    private List<Entrant> entrants(ImportedModel model, boolean launched) throws IOException {
        Path floats = folder.resolve("result.bin");
        List<String> arguments = new ArrayList<>(List.of(model.file().toString(), "" + threads, floats.toString()));
        model.arrays().forEach((name, values) -> arguments.add(name + "=" + commaSeparated(values)));
        List<Entrant> entrants = new ArrayList<>();
        for (Jdk jdk : jdks) {
            entrants.add(
                    launched
                            ? throughLauncher(jdk, model)
                            : new Entrant(jdk.contestant(), jdk.withWeft(FirstResult.OnWeft.class, arguments), floats));
        }
        entrants.add(new Entrant(
                Results.ONNX_RUNTIME,
                Jdk.current().withOnnxRuntime(FirstResult.OnOnnxRuntime.class, arguments),
                floats));
        return entrants;
    }

    private Entrant throughLauncher(Jdk jdk, ImportedModel model) throws IOException {
        Path inputs = folder.resolve("inputs.npz");
        Path result = folder.resolve("result.npy");
        Npz.write(inputs, model.arrays());
        ProcessBuilder command = new ProcessBuilder(
                launcher.toString(),
                "run",
                model.file().toString(),
                "--inputs=" + inputs,
                "--output=" + result,
                "--threads=" + threads);
        command.environment().put("JAVA_HOME", jdk.home().toString());
        return new Entrant(jdk.contestant(), command, result);
    }

    private void run(Entrant entrant, Scores scores) throws IOException, InterruptedException {
        Path log = folder.resolve("log.txt");
        Files.deleteIfExists(entrant.result);
        long start = System.nanoTime();
        Process process = entrant.command
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        long peak = 0;
        while (!process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
            peak = Math.max(peak, peakResidentBytes(process));
        }
        scores.add(entrant.name, Metric.NANOS, (double) (System.nanoTime() - start));
        if (process.exitValue() != 0) {
            throw new RowFailure(entrant.name + " failed: " + Files.readString(log));
        }
        if (peak > 0) {
            scores.add(entrant.name, Metric.PEAK_RESIDENT_BYTES, (double) peak);
        }
    }

    /** Returns Linux's high-water mark, or 0 on another system and for a process that has just ended. */
    private static long peakResidentBytes(Process process) {
        try {
            Matcher peak = PEAK.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
            return peak.find() ? 1024 * Long.parseLong(peak.group(1)) : 0;
        } catch (IOException e) {
            return 0;
        }
    }

    private static String commaSeparated(NdArray values) {
        return Arrays.stream(values.toLongArray()).mapToObj(Long::toString).collect(Collectors.joining(","));
    }

    private static double[] read(Path result) throws IOException {
        if (result.toString().endsWith(".npy")) {
            return Npy.read(result).toDoubleArray();
        }
        FloatBuffer floats = ByteBuffer.wrap(Files.readAllBytes(result)).asFloatBuffer();
        return IntStream.range(0, floats.limit()).mapToDouble(floats::get).toArray();
    }
}
