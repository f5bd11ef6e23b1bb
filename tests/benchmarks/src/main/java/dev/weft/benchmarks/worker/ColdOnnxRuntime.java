package dev.weft.benchmarks.worker;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs a session with the default options. Its outputs stay in native memory, which the next call reuses. */
public final class ColdOnnxRuntime extends ColdProcess {
    private final Map<String, OnnxTensor> inputs = new HashMap<>();
    private @Nullable OrtSession session;
    private OrtSession.@Nullable Result outputs;

    private ColdOnnxRuntime() {}

    public static void main(String[] arguments) throws Exception {
        new ColdOnnxRuntime().measure(arguments);
    }

    @Override
    void load(String model, int threads) throws OrtException {
        OrtEnvironment environment = OrtEnvironment.getEnvironment();
        OrtSession.SessionOptions options = new OrtSession.SessionOptions();
        options.setIntraOpNumThreads(threads);
        session = environment.createSession(model, options);
    }

    @Override
    void compile(List<RawInput> raw) throws OrtException {
        OrtEnvironment environment = OrtEnvironment.getEnvironment();
        for (RawInput input : raw) {
            inputs.put(
                    input.name,
                    input.values instanceof long[] longs
                            ? OnnxTensor.createTensor(environment, LongBuffer.wrap(longs), input.shape)
                            : OnnxTensor.createTensor(
                                    environment, FloatBuffer.wrap((float[]) input.values), input.shape));
        }
    }

    @Override
    void call() throws OrtException {
        if (outputs != null) {
            outputs.close();
        }
        outputs = Objects.requireNonNull(session).run(inputs);
    }

    @Override
    void warmUp() {
        // Its kernels are compiled ahead of time.
    }

    @Override
    List<float[]> lastOutputs() {
        List<float[]> floats = new ArrayList<>();
        Objects.requireNonNull(outputs).forEach(output -> floats.add(asFloats((OnnxTensor) output.getValue())));
        return floats;
    }

    private static float[] asFloats(OnnxTensor tensor) {
        LongBuffer labels = tensor.getLongBuffer();
        if (labels == null) {
            return tensor.getFloatBuffer().array();
        }
        float[] floats = new float[labels.remaining()];
        for (int i = 0; i < floats.length; i++) {
            floats[i] = (float) labels.get(i);
        }
        return floats;
    }
}
