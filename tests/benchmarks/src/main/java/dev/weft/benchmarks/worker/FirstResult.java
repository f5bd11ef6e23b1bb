package dev.weft.benchmarks.worker;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.weft.Device;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.onnx.Onnx;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The least that a user would write to get one result from a text model, once for each library. The arguments are the
 * model, the threads, a file for the result's floats, and each input as {@code NAME=1,2,3}.
 */
public final class FirstResult {
    private static final int FIRST_INPUT = 3;

    private FirstResult() {}

    /** With Weft. */
    public static final class OnWeft {
        private OnWeft() {}

        public static void main(String[] arguments) throws IOException {
            Program program =
                    Onnx.load(Path.of(arguments[0])).compile(Device.cpu().threads(Integer.parseInt(arguments[1])));
            Map<String, NdArray> inputs = new HashMap<>();
            for (int i = FIRST_INPUT; i < arguments.length; i++) {
                long[] values = values(arguments[i]);
                inputs.put(name(arguments[i]), NdArray.of(values, 1, values.length));
            }
            write(arguments[2], program.run(inputs).values().iterator().next().toFloatArray());
        }
    }

    /** With ONNX Runtime. */
    public static final class OnOnnxRuntime {
        private OnOnnxRuntime() {}

        public static void main(String[] arguments) throws IOException, OrtException {
            OrtEnvironment environment = OrtEnvironment.getEnvironment();
            OrtSession.SessionOptions options = new OrtSession.SessionOptions();
            options.setIntraOpNumThreads(Integer.parseInt(arguments[1]));
            OrtSession session = environment.createSession(arguments[0], options);
            Map<String, OnnxTensor> inputs = new HashMap<>();
            for (int i = FIRST_INPUT; i < arguments.length; i++) {
                inputs.put(
                        name(arguments[i]), OnnxTensor.createTensor(environment, new long[][] {values(arguments[i])}));
            }
            OnnxTensor result = (OnnxTensor) session.run(inputs).get(0);
            write(arguments[2], result.getFloatBuffer().array());
        }
    }

    private static String name(String input) {
        return input.substring(0, input.indexOf('='));
    }

    private static long[] values(String input) {
        String[] numbers = input.substring(input.indexOf('=') + 1).split(",", -1);
        long[] values = new long[numbers.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = Long.parseLong(numbers[i]);
        }
        return values;
    }

    private static void write(String file, float[] values) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(values.length * Float.BYTES);
        bytes.asFloatBuffer().put(values);
        Files.write(Path.of(file), bytes.array());
    }
}
