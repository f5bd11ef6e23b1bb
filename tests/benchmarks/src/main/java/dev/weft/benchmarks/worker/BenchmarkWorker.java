package dev.weft.benchmarks.worker;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import dev.weft.array.NdArray;
import dev.weft.benchmarks.work.Problem;
import dev.weft.benchmarks.work.ReadyWork;
import dev.weft.benchmarks.work.Rows;
import dev.weft.io.Npy;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.RunnerException;

/**
 * Runs rows on Weft or on ONNX Runtime for the harness. Its arguments are {@code weft} or {@code ort}, the threads and
 * a folder for exchanging arrays. It prints its version, then answers each line with one, as {@code peers.py} does:
 *
 * <ul>
 *   <li>{@code prepare ROW}: "ready", having written result.npy; "absent" if it has no such row; or the failure
 *   <li>{@code warm}: "ready", once it has reached its speed
 *   <li>{@code time MILLISECONDS}: the nanoseconds that a call took
 *   <li>{@code memory CALLS}, for Weft only: the bytes that the row holds, and those that a call allocates
 *   <li>{@code peak ROW CALLS}, in a new process: the most bytes that were resident, up to the end of those calls
 *   <li>{@code release}: "ready"
 * </ul>
 */
public final class BenchmarkWorker {
    /** Larger results are compared at evenly spaced places. */
    private static final long COMPARED_ELEMENTS = 1 << 22;

    private static final long WARMING_TURN_MILLIS = 250;
    private static final long QUIET_JIT_MILLIS = 20;
    private static final long WARMING_LIMIT_NANOS = TimeUnit.SECONDS.toNanos(90);

    private final boolean weft;
    private final int threads;
    private final Path folder;
    private @Nullable ReadyWork call;
    private long emptyHeap;

    private BenchmarkWorker(boolean weft, int threads, Path folder) {
        this.weft = weft;
        this.threads = threads;
        this.folder = folder;
    }

    public static void main(String[] arguments) throws IOException, JMException, RunnerException {
        // JMH would otherwise refuse to run beside the other workers.
        System.setProperty("jmh.ignoreLock", "true");
        BenchmarkWorker worker =
                new BenchmarkWorker(arguments[0].equals("weft"), Integer.parseInt(arguments[1]), Path.of(arguments[2]));
        // The JIT must be done with JMH itself before the first row.
        for (int i = 0; i < 3; i++) {
            Turn.time(() -> {}, 10);
        }
        System.out.println(
                worker.weft
                        ? System.getProperty("java.version")
                        : OrtEnvironment.getEnvironment().getVersion());
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            System.out.println(worker.answer(line.split(" ", -1)));
        }
    }

    private String answer(String[] request) throws IOException, JMException, RunnerException {
        return switch (request[0]) {
            case "prepare" -> prepare(request[1]);
            case "warm" -> warm();
            case "time" -> String.valueOf(Turn.time(call(), Long.parseLong(request[1])));
            case "memory" -> {
                long allocated = Heap.allocatedBy(call()::practise, Integer.parseInt(request[1]));
                yield (Heap.liveBytes() - emptyHeap) + " " + allocated;
            }
            case "peak" -> peak(request[1], Integer.parseInt(request[2]));
            case "release" -> release();
            default -> throw new IllegalArgumentException("unknown request " + request[0]);
        };
    }

    private String prepare(String row) throws IOException, JMException {
        emptyHeap = Heap.liveBytes();
        try {
            Problem problem = Rows.named(row).problem().get();
            call = weft
                    ? problem.onWeft(threads)
                    : problem.onOnnxRuntime(threads).orElse(null);
            if (call == null) {
                return "absent";
            }
            Npy.write(folder.resolve("result.npy"), thinned(call.check()));
            return "ready";
        } catch (OrtException | RuntimeException | LinkageError e) {
            return e.toString().replace('\n', ' ');
        }
    }

    /** One warm-up may end before the work in the background does, so it is repeated until the JIT rests. */
    private String warm() throws RunnerException {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        long start = System.nanoTime();
        long compiled;
        do {
            call().warmUp();
            compiled = jit.getTotalCompilationTime();
            Turn.time(call()::practise, WARMING_TURN_MILLIS);
        } while (jit.getTotalCompilationTime() - compiled > QUIET_JIT_MILLIS
                && System.nanoTime() - start < WARMING_LIMIT_NANOS);
        return "ready";
    }

    private String peak(String row, int calls) throws IOException {
        try (ReadyWork work = Rows.named(row).problem().get().onWeft(threads)) {
            for (int i = 0; i < calls; i++) {
                work.run();
            }
        }
        return String.valueOf(ColdProcess.readPeakResidentBytes());
    }

    private String release() {
        if (call != null) {
            call.close();
            call = null;
        }
        return "ready";
    }

    private ReadyWork call() {
        return Objects.requireNonNull(call);
    }

    /** The stride is odd, so that it meets every column. */
    private static NdArray thinned(NdArray result) {
        long stride = ((result.size() - 1) / COMPARED_ELEMENTS + 1) | 1;
        double[] values = new double[(int) ((result.size() + stride - 1) / stride)];
        Arrays.setAll(values, i -> result.getDouble(i * stride));
        return NdArray.of(values, values.length);
    }
}
