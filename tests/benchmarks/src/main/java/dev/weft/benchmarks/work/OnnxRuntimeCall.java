package dev.weft.benchmarks.work;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.weft.array.NdArray;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.Map;

/** Runs a fully optimised session. Inputs and outputs stay in native memory, so a call copies and allocates neither. */
final class OnnxRuntimeCall implements ReadyWork {
    private final Map<String, OnnxTensor> inputs = new HashMap<>();
    private final Map<String, OnnxValue> outputs = new HashMap<>();
    private final OrtSession session;
    private final OrtSession.Result first;

    OnnxRuntimeCall(byte[] model, Map<String, NdArray> arrays, int threads) throws OrtException {
        session = session(model, threads);
        for (Map.Entry<String, NdArray> array : arrays.entrySet()) {
            inputs.put(array.getKey(), tensor(array.getValue()));
        }
        first = session.run(inputs);
        first.forEach(output -> outputs.put(output.getKey(), output.getValue()));
    }

    @Override
    public NdArray check() {
        run();
        OnnxTensor result = (OnnxTensor) first.get(0);
        long[] shape = result.getInfo().getShape();
        return switch (result.getInfo().type) {
            case DOUBLE -> NdArray.of(result.getDoubleBuffer().array(), shape);
            default -> NdArray.of(result.getFloatBuffer().array(), shape);
        };
    }

    @Override
    public void run() {
        try {
            session.run(inputs, outputs).close();
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        first.close();
        inputs.values().forEach(OnnxTensor::close);
        try {
            session.close();
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        }
    }

    static OrtSession session(byte[] model, int threads) throws OrtException {
        OrtEnvironment environment = OrtEnvironment.getEnvironment();
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(threads);
            options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.ALL_OPT);
            return environment.createSession(model, options);
        }
    }

    static OnnxTensor tensor(NdArray array) throws OrtException {
        OrtEnvironment environment = OrtEnvironment.getEnvironment();
        long[] shape = array.shape();
        return switch (array.dtype()) {
            case F64 -> OnnxTensor.createTensor(environment, DoubleBuffer.wrap((double[]) array.data()), shape);
            case I64 -> OnnxTensor.createTensor(environment, LongBuffer.wrap((long[]) array.data()), shape);
            default -> OnnxTensor.createTensor(environment, FloatBuffer.wrap((float[]) array.data()), shape);
        };
    }
}
