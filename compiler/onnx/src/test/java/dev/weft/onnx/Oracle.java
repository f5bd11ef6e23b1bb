package dev.weft.onnx;

import static org.assertj.core.api.Assertions.assertThat;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** ONNX Runtime, with its own rewrites off, taking and giving Weft's arrays. */
final class Oracle implements AutoCloseable {
    private static final OrtEnvironment ENVIRONMENT =
            OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_ERROR);

    private final OrtSession session;

    Oracle(byte[] model) throws OrtException {
        try (OrtSession.SessionOptions options = options()) {
            session = ENVIRONMENT.createSession(model, options);
        }
    }

    Oracle(Path model) throws OrtException {
        try (OrtSession.SessionOptions options = options()) {
            session = ENVIRONMENT.createSession(model.toString(), options);
        }
    }

    /** Returns the norm of the difference over the norm of the expected values. */
    static double relativeError(NdArray actual, NdArray expected) {
        double error = 0;
        double norm = 0;
        for (int i = 0; i < expected.size(); i++) {
            error += Math.pow(actual.getDouble(i) - expected.getDouble(i), 2);
            norm += Math.pow(expected.getDouble(i), 2);
        }
        return Math.sqrt(error / norm);
    }

    /** Asserts that outputs have the shapes of ONNX Runtime's, and differ from them by less than a share of their norm. */
    void assertAgrees(Map<String, NdArray> inputs, Map<String, NdArray> outputs, double tolerance) throws OrtException {
        run(inputs).forEach((name, expected) -> {
            NdArray actual = outputs.get(name);
            assertThat(actual.shape()).as(name).isEqualTo(expected.shape());
            if (!actual.equals(expected)) {
                assertThat(relativeError(actual, expected)).as(name).isLessThan(tolerance);
            }
        });
    }

    Map<String, NdArray> run(Map<String, NdArray> inputs) throws OrtException {
        Map<String, OnnxTensor> tensors = new HashMap<>();
        for (Map.Entry<String, NdArray> input : inputs.entrySet()) {
            tensors.put(input.getKey(), toTensor(input.getValue()));
        }
        try (OrtSession.Result result = session.run(tensors)) {
            Map<String, NdArray> outputs = new LinkedHashMap<>();
            result.forEach(output -> outputs.put(output.getKey(), toArray((OnnxTensor) output.getValue())));
            return outputs;
        } finally {
            OnnxValue.close(tensors);
        }
    }

    @Override
    public void close() throws OrtException {
        session.close();
    }

    private static OnnxTensor toTensor(NdArray array) throws OrtException {
        long[] shape = array.shape();
        if (array.isText()) {
            return OnnxTensor.createTensor(ENVIRONMENT, array.toStringArray(), shape);
        }
        return switch (array.dtype()) {
            case F32 -> OnnxTensor.createTensor(ENVIRONMENT, FloatBuffer.wrap(array.toFloatArray()), shape);
            case I64 -> OnnxTensor.createTensor(ENVIRONMENT, LongBuffer.wrap(array.toLongArray()), shape);
            case I32 -> OnnxTensor.createTensor(ENVIRONMENT, IntBuffer.wrap(array.toIntArray()), shape);
            case BOOL -> {
                ByteBuffer truths = ByteBuffer.allocate((int) array.size());
                LongStream.of(array.toLongArray()).forEach(truth -> truths.put((byte) truth));
                yield OnnxTensor.createTensor(ENVIRONMENT, truths.flip(), shape, OnnxJavaType.BOOL);
            }
            case U8 ->
                OnnxTensor.createTensor(ENVIRONMENT, ByteBuffer.wrap((byte[]) array.data()), shape, OnnxJavaType.UINT8);
            default -> throw new IllegalArgumentException("no test gives " + array.dtype());
        };
    }

    private static NdArray toArray(OnnxTensor tensor) {
        long[] shape = tensor.getInfo().getShape();
        return switch (tensor.getInfo().type) {
            case FLOAT -> NdArray.of(tensor.getFloatBuffer().array(), shape);
            case INT64 -> NdArray.of(tensor.getLongBuffer().array(), shape);
            case INT32 -> NdArray.of(tensor.getIntBuffer().array(), shape);
            case INT8 -> NdArray.of(DType.I8, tensor.getByteBuffer().array(), shape);
            case UINT8 -> NdArray.of(DType.U8, tensor.getByteBuffer().array(), shape);
            case STRING -> NdArray.of(texts(tensor).toArray(String[]::new), shape);
            default -> throw new IllegalArgumentException("no test takes " + tensor.getInfo().type);
        };
    }

    private static Stream<Object> texts(OnnxTensor tensor) {
        try {
            return tensor.getInfo().getNumElements() == 0 ? Stream.empty() : flatten(tensor.getValue());
        } catch (OrtException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Stream<Object> flatten(Object value) {
        return value instanceof Object[] parts ? Stream.of(parts).flatMap(Oracle::flatten) : Stream.of(value);
    }

    private static OrtSession.SessionOptions options() throws OrtException {
        OrtSession.SessionOptions options = new OrtSession.SessionOptions();
        options.setIntraOpNumThreads(1);
        options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
        options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.NO_OPT);
        return options;
    }
}
