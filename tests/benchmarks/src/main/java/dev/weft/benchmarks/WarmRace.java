package dev.weft.benchmarks;

import dev.weft.array.NdArray;
import dev.weft.benchmarks.report.Metric;
import dev.weft.benchmarks.report.Results;
import dev.weft.benchmarks.report.Scores;
import dev.weft.benchmarks.work.BenchmarkRow;
import dev.weft.benchmarks.work.ModelProblem;
import dev.weft.benchmarks.work.Problem;
import dev.weft.benchmarks.work.RowGroup;
import dev.weft.benchmarks.work.Rows;
import dev.weft.io.Npy;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Measures rows in warm processes: compares their results, warms each, then lets them take turns. */
record WarmRace(List<Contestant> contestants, Gauge gauge, Path folder, int rounds, long turnMillis) {
    private static final String READY = "ready";
    private static final int MOST_COUNTED_CALLS = 1000;
    private static final int CALLS_FOR_PEAK = 5;

    /** For a row whose one call takes many seconds. */
    private static final int MOST_LONG_ROUNDS = 2;

    Scores measure(BenchmarkRow row) throws IOException, InterruptedException {
        Scores scores = new Scores();
        Problem problem = row.problem().get();
        List<Path> files = new ArrayList<>();
        try {
            for (Map.Entry<String, NdArray> array : problem.arrays().entrySet()) {
                Path file = folder.resolve("array." + array.getKey() + ".npy");
                files.add(file);
                // A stream, because writing to a path waits for the disk.
                try (OutputStream out = Files.newOutputStream(file)) {
                    Npy.write(out, array.getValue());
                }
            }
            List<Contestant> entered = prepare(row, problem.tolerance(), scores);
            if (problem instanceof ModelProblem model) {
                scores.add(contestants.get(0).name, Metric.FILE_BYTES, (double) Files.size(model.file()));
            }
            if (rounds > 0) {
                race(row, entered, scores);
            }
            if (rounds > 0 && row.group() == RowGroup.FINE_TUNING) {
                for (Contestant contestant : entered) {
                    scores.add(contestant.name, Metric.PEAK_RESIDENT_BYTES, peakBytes(row, contestant));
                }
            }
        } finally {
            for (Path file : files) {
                Files.deleteIfExists(file);
            }
            for (Contestant contestant : contestants) {
                contestant.ask("release");
            }
        }
        return scores;
    }

    /** A process that has run other rows would count their memory too. */
    private static double peakBytes(BenchmarkRow row, Contestant contestant) throws IOException, InterruptedException {
        contestant.ask("release");
        try (Contestant fresh = contestant.startAfresh()) {
            fresh.awaitVersion();
            return Double.parseDouble(fresh.ask("peak " + row.id() + " " + CALLS_FOR_PEAK));
        }
    }

    /** Returns the contestants that have the row, once each agrees with the first. */
    private List<Contestant> prepare(BenchmarkRow row, double tolerance, Scores scores)
            throws IOException, InterruptedException {
        List<Contestant> entered = new ArrayList<>();
        double[] expected = {};
        for (Contestant contestant : contestants) {
            String answer = contestant.ask("prepare " + row.id());
            if (answer.equals(READY)) {
                double[] result = Npy.read(folder.resolve("result.npy")).toDoubleArray();
                expected = entered.isEmpty() ? result : expected;
                scores.add(
                        contestant.name,
                        Metric.DIFFERENCE,
                        Agreement.require(contestant.name, expected, result, tolerance));
                entered.add(contestant);
            } else if (contestant.name.startsWith(Results.BASELINE)) {
                System.out.println(row.id() + ": " + contestant.name + " cannot run it: " + answer);
            } else if (!answer.equals("absent")) {
                throw new RowFailure(contestant.name + " failed: " + answer);
            }
        }
        return entered;
    }

    private void race(BenchmarkRow row, List<Contestant> entered, Scores scores)
            throws IOException, InterruptedException {
        for (Contestant contestant : entered) {
            contestant.ask("warm");
        }
        Optional<BenchmarkRow> limit = Rows.limitOf(row.group());
        int count = row.group() == RowGroup.TEXT ? Math.min(rounds, MOST_LONG_ROUNDS) : rounds;
        for (int round = 0; round < count; round++) {
            for (Contestant contestant : entered) {
                scores.add(contestant.name, Metric.NANOS, Double.parseDouble(contestant.ask("time " + turnMillis)));
            }
            if (limit.isPresent()) {
                scores.add(contestants.get(0).name, Metric.LIMIT_RATE, gauge.rate(limit.get(), turnMillis));
            }
            Collections.rotate(entered, -1);
        }
        for (Contestant contestant : entered) {
            if (contestant.name.startsWith(Results.WEFT)) {
                double callsInTurn = 1e6 * (double) turnMillis / scores.median(contestant.name, Metric.NANOS);
                long calls = Math.min(MOST_COUNTED_CALLS, 1 + (long) callsInTurn / 2);
                String[] bytes = contestant.ask("memory " + calls).split(" ", -1);
                scores.add(contestant.name, Metric.HELD_BYTES, Double.parseDouble(bytes[0]));
                scores.add(contestant.name, Metric.ALLOCATED_BYTES, Double.parseDouble(bytes[1]));
            }
        }
    }
}
