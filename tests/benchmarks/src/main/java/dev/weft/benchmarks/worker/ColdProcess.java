package dev.weft.benchmarks.worker;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/**
 * A user's program that loads a model and calls it, with a clock around each step. Until its last call it uses no
 * lambda, record, stream or string concatenation, whose bootstrap would be charged to the library.
 *
 * <p>The arguments are the model, the threads, a folder, the least calls and milliseconds to watch, and the
 * milliseconds for which to time the final speed. The folder has {@link #INPUTS}, and gets {@link #TIMELINE} and the
 * floats of the last call's outputs in {@link #RESULT}.
 */
public abstract class ColdProcess {
    public static final String INPUTS = "inputs.bin";
    public static final String TIMELINE = "timeline.bin";
    public static final String RESULT = "result.bin";

    /** The peak of resident memory is read after this many calls. */
    public static final int CALLS_FOR_MEMORY = 30;

    private static final long NANOS_IN_MILLI = 1_000_000;
    private static final int LEAST_FINAL_CALLS = 3;

    /** The most bytes that all threads allocated during a call after the first, where a subclass counts them. */
    long mostAllocated;

    /** The same for the calling thread alone. */
    long mostAllocatedByCaller;

    private long peakResidentBytes;

    abstract void load(String model, int threads) throws Exception;

    abstract void compile(List<RawInput> inputs) throws Exception;

    abstract void call() throws Exception;

    /** Does what the library offers to reach its full speed. */
    abstract void warmUp();

    abstract List<float[]> lastOutputs();

    final void measure(String[] arguments) throws Exception {
        File folder = new File(arguments[2]);
        List<RawInput> inputs = RawInput.read(new File(folder, INPUTS));
        long loading = System.nanoTime();
        load(arguments[0], Integer.parseInt(arguments[1]));
        long compiling = System.nanoTime();
        compile(inputs);
        long[] watched = calls(Integer.parseInt(arguments[3]), Long.parseLong(arguments[4]));
        long finalMillis = Long.parseLong(arguments[5]);
        long[] warm = {};
        if (finalMillis > 0) {
            warmUp();
            warm = calls(LEAST_FINAL_CALLS, finalMillis);
        }
        new Timeline(loading, compiling, watched, warm, peakResidentBytes, mostAllocated, mostAllocatedByCaller)
                .write(new File(folder, TIMELINE).toPath());
        writeOutputs(new File(folder, RESULT));
    }

    /** Returns the start and the end of each call, in turn. */
    private long[] calls(int least, long millis) throws Exception {
        long[] times = new long[2 * least];
        int count = 0;
        do {
            if (2 * count == times.length) {
                times = Arrays.copyOf(times, 2 * times.length);
            }
            times[2 * count] = System.nanoTime();
            call();
            times[2 * count + 1] = System.nanoTime();
            if (++count == CALLS_FOR_MEMORY && peakResidentBytes == 0) {
                peakResidentBytes = readPeakResidentBytes();
            }
        } while (count < least || System.nanoTime() - times[0] < millis * NANOS_IN_MILLI);
        return Arrays.copyOf(times, 2 * count);
    }

    /** Returns Linux's high-water mark, or 0 on another system. */
    static long readPeakResidentBytes() throws IOException {
        File status = new File("/proc/self/status");
        if (!status.exists()) {
            return 0;
        }
        try (InputStream in = new FileInputStream(status)) {
            String text = new String(in.readAllBytes(), StandardCharsets.US_ASCII);
            int start = text.indexOf("VmHWM:") + "VmHWM:".length();
            return 1024
                    * Long.parseLong(
                            text.substring(start, text.indexOf("kB", start)).trim());
        }
    }

    private void writeOutputs(File file) throws IOException {
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file)))) {
            for (float[] output : lastOutputs()) {
                for (float value : output) {
                    out.writeFloat(value);
                }
            }
        }
    }
}
