package dev.weft.benchmarks;

import dev.weft.array.NdArray;
import dev.weft.benchmarks.report.Metric;
import dev.weft.benchmarks.report.Results;
import dev.weft.benchmarks.report.Scores;
import dev.weft.benchmarks.work.BenchmarkRow;
import dev.weft.benchmarks.work.ModelProblem;
import dev.weft.benchmarks.work.Problem;
import dev.weft.benchmarks.work.RowGroup;
import dev.weft.benchmarks.work.TextProblem;
import dev.weft.benchmarks.worker.ColdEmbedding;
import dev.weft.benchmarks.worker.ColdOnnxRuntime;
import dev.weft.benchmarks.worker.ColdProcess;
import dev.weft.benchmarks.worker.ColdWeft;
import dev.weft.benchmarks.worker.ColdWeftReusingOutputs;
import dev.weft.benchmarks.worker.RawInput;
import dev.weft.benchmarks.worker.Timeline;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Measures whole processes, one at a time, with Weft and ONNX Runtime alternating on each JDK. */
record ColdRace(List<Jdk> jdks, Path folder, int threads, int rounds) {
    private static final long LIMIT_MINUTES = 5;
    private static final int MOST_SLOW_ROUNDS = 3;

    /** How long a process goes on: the last three arguments of {@link ColdProcess}. */
    private record Watch(int calls, long millis, long finalMillis) {
        static final Watch FIRST_RESULT = new Watch(1, 0, 0);
        static final Watch FINAL_SPEED = new Watch(1, 0, 1000);
        static final Watch LATER_CALLS = new Watch(ColdProcess.CALLS_FOR_MEMORY, 5000, 0);

        /** Goes on past the ten seconds that Weft may take to reach its speed. */
        static final Watch WEFT_SETTLING = new Watch(ColdProcess.CALLS_FOR_MEMORY, 12_000, 1000);

        static final Watch PEER_SETTLING = new Watch(ColdProcess.CALLS_FOR_MEMORY, 2000, 1000);
    }

    private record Entrant(Jdk jdk, boolean isWeft) {
        String name() {
            return isWeft ? jdk.contestant() : Results.peerOf(jdk.contestant());
        }
    }

    Scores measure(BenchmarkRow row) throws IOException, InterruptedException {
        Problem model = row.problem().get();
        writeInputs(model.arrays());
        List<Entrant> entrants = new ArrayList<>();
        jdks.forEach(jdk -> entrants.addAll(List.of(new Entrant(jdk, true), new Entrant(jdk, false))));
        Scores scores = new Scores();
        double[] expected = {};
        boolean isQuick = row.group() == RowGroup.START || row.group() == RowGroup.FOREST_START;
        int count = Math.max(1, isQuick ? rounds : Math.min(rounds, MOST_SLOW_ROUNDS));
        for (int round = 1; round <= count; round++) {
            for (Entrant entrant : entrants) {
                Watch watch = rounds == 0 ? Watch.FIRST_RESULT : watch(row.group(), entrant, round == count);
                run(entrant.name(), command(row.group(), entrant, model, watch), scores);
                double[] result = readResult();
                expected = expected.length == 0 ? result : expected;
                double difference = Agreement.require(entrant.name(), expected, result, model.tolerance());
                scores.add(entrant.name(), Metric.DIFFERENCE, difference);
            }
            Collections.rotate(entrants, -1);
        }
        return scores;
    }

    /** Every round gives a first result. What takes seconds to see is seen once, when the page cache is full. */
    private static Watch watch(RowGroup group, Entrant entrant, boolean lastRound) {
        if (group == RowGroup.NO_FLAG) {
            return Watch.FINAL_SPEED;
        }
        if (lastRound && group == RowGroup.START) {
            return entrant.isWeft ? Watch.WEFT_SETTLING : Watch.PEER_SETTLING;
        }
        return lastRound && entrant.isWeft && group == RowGroup.GRAPHS ? Watch.LATER_CALLS : Watch.FIRST_RESULT;
    }

    private ProcessBuilder command(RowGroup group, Entrant entrant, Problem problem, Watch watch) {
        Path model = problem instanceof ModelProblem onnx ? onnx.file() : TextProblem.FOLDER;
        List<Object> arguments = List.of(model, threads, folder, watch.calls, watch.millis, watch.finalMillis);
        if (problem instanceof TextProblem) {
            return entrant.isWeft
                    ? entrant.jdk.java(
                            Jdk.weftFlags(true), ClassPaths.ofWeftUser(), ColdEmbedding.OnWeft.class, arguments)
                    : entrant.jdk.java(
                            List.of(), ClassPaths.ofUserOfBoth(), ColdEmbedding.OnOnnxRuntime.class, arguments);
        }
        if (!entrant.isWeft) {
            return entrant.jdk.java(List.of(), ClassPaths.ofOnnxRuntimeUser(), ColdOnnxRuntime.class, arguments);
        }
        return entrant.jdk.java(
                Jdk.weftFlags(group != RowGroup.NO_FLAG),
                ClassPaths.ofWeftUser(),
                group == RowGroup.GRAPHS ? ColdWeftReusingOutputs.class : ColdWeft.class,
                arguments);
    }

    private void run(String name, ProcessBuilder command, Scores scores) throws IOException, InterruptedException {
        Path log = folder.resolve("log.txt");
        command.redirectErrorStream(true).redirectOutput(log.toFile());
        long start = System.nanoTime();
        Process process = command.start();
        if (!process.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES)) {
            process.destroyForcibly().waitFor();
            throw new RowFailure(name + " had not finished after " + LIMIT_MINUTES + " minutes");
        }
        if (process.exitValue() != 0) {
            throw new RowFailure(name + " failed: " + Files.readString(log));
        }
        score(name, start, Timeline.read(folder.resolve(ColdProcess.TIMELINE)), scores);
    }

    private static void score(String name, long start, Timeline timeline, Scores scores) {
        Calls calls = new Calls(timeline.watched());
        Calls warm = new Calls(timeline.warm());
        scores.add(name, Metric.FIRST_RESULT_NANOS, (double) (calls.end(0) - start));
        scores.add(name, Metric.LOAD_NANOS, (double) (timeline.compiling() - timeline.loading()));
        scores.add(name, Metric.COMPILE_NANOS, (double) (calls.start(0) - timeline.compiling()));
        if (warm.count() > 0) {
            scores.add(name, Metric.NANOS, (double) warm.medianNanos());
        }
        if (calls.count() > 1 && warm.count() > 0) {
            scores.add(name, Metric.SLOWEST_LATER_NANOS, (double) calls.nanos(calls.slowestLater()));
            scores.add(name, Metric.SETTLING_NANOS, calls.nanosUntilNear((double) warm.medianNanos()));
            if (timeline.peakResidentBytes() > 0) {
                scores.add(name, Metric.PEAK_RESIDENT_BYTES, (double) timeline.peakResidentBytes());
            }
            for (int call : calls.drawn()) {
                scores.add(name, Metric.CALL_END_NANOS, (double) (calls.end(call) - start));
                scores.add(name, Metric.CALL_NANOS, (double) calls.nanos(call));
            }
        } else if (calls.count() > 1) {
            scores.add(name, Metric.ALLOCATED_BYTES, (double) timeline.mostAllocated());
            scores.add(name, Metric.CALLER_ALLOCATED_BYTES, (double) timeline.mostAllocatedByCaller());
        }
    }

    private void writeInputs(Map<String, NdArray> arrays) throws IOException {
        Path file = folder.resolve(ColdProcess.INPUTS);
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
            for (Map.Entry<String, NdArray> input : arrays.entrySet()) {
                NdArray array = input.getValue();
                new RawInput(input.getKey(), array.shape(), array.data()).writeTo(out);
            }
        }
    }

    private double[] readResult() throws IOException {
        byte[] bytes = Files.readAllBytes(folder.resolve(ColdProcess.RESULT));
        FloatBuffer floats = ByteBuffer.wrap(bytes).asFloatBuffer();
        return IntStream.range(0, floats.limit()).mapToDouble(floats::get).toArray();
    }
}
