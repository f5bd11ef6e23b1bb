package dev.weft.conformance.export;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.number.ElementBytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A model in ONNX Runtime, taking and giving Weft's arrays. Complex numbers come and go with a last axis of 2. */
final class OrtModel implements AutoCloseable {
    private static final OrtEnvironment ENVIRONMENT =
            OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);

    /** The Java binding takes no other types. */
    static final Map<DType, OnnxJavaType> INPUT_TYPES = Map.of(
            DType.BOOL, OnnxJavaType.BOOL,
            DType.I8, OnnxJavaType.INT8,
            DType.U8, OnnxJavaType.UINT8,
            DType.I16, OnnxJavaType.INT16,
            DType.I32, OnnxJavaType.INT32,
            DType.I64, OnnxJavaType.INT64,
            DType.F16, OnnxJavaType.FLOAT16,
            DType.BF16, OnnxJavaType.BFLOAT16,
            DType.F32, OnnxJavaType.FLOAT,
            DType.F64, OnnxJavaType.DOUBLE);

    private final OrtSession session;

    OrtModel(Path file, boolean optimised) throws OrtException {
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(1);
            options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
            options.setOptimizationLevel(
                    optimised ? OrtSession.SessionOptions.OptLevel.ALL_OPT : OrtSession.SessionOptions.OptLevel.NO_OPT);
            session = ENVIRONMENT.createSession(file.toString(), options);
        }
    }

    /** Gives the model those of the arrays that it has inputs for. */
    Map<String, NdArray> run(Map<String, NdArray> inputs) throws OrtException {
        Map<String, OnnxTensor> tensors = new HashMap<>();
        for (String name : session.getInputNames()) {
            tensors.put(name, toTensor(interleaved(Objects.requireNonNull(inputs.get(name), name))));
        }
        try (OrtSession.Result result = session.run(tensors)) {
            Map<String, NdArray> outputs = new LinkedHashMap<>();
            for (Map.Entry<String, OnnxValue> output : result) {
                outputs.put(output.getKey(), toArray((OnnxTensor) output.getValue()));
            }
            return outputs;
        } finally {
            OnnxValue.close(tensors);
        }
    }

    @Override
    public void close() throws OrtException {
        session.close();
    }

    static NdArray interleaved(NdArray array) {
        if (array.isText() || !array.dtype().isComplex()) {
            return array;
        }
        long[] shape = LongStream.concat(Arrays.stream(array.shape()), LongStream.of(2))
                .toArray();
        return NdArray.of(array.dtype().realType(), array.data(), shape);
    }

    private static OnnxTensor toTensor(NdArray array) throws OrtException {
        if (array.isText()) {
            return OnnxTensor.createTensor(ENVIRONMENT, array.toStringArray(), array.shape());
        }
        ByteBuffer bytes = ByteBuffer.allocateDirect(
                        (int) array.size() * array.dtype().bytes())
                .order(ByteOrder.nativeOrder());
        ElementBytes.encode(bytes, array.data(), 0, (int) array.size());
        return OnnxTensor.createTensor(ENVIRONMENT, bytes, array.shape(), INPUT_TYPES.get(array.dtype()));
    }

    private static NdArray toArray(OnnxTensor tensor) throws OrtException {
        TensorInfo info = tensor.getInfo();
        if (info.type == OnnxJavaType.STRING) {
            Stream<Object> texts = info.getNumElements() == 0 ? Stream.empty() : flatten(tensor.getValue());
            return NdArray.of(texts.toArray(String[]::new), info.getShape());
        }
        String name = info.onnxType.name().replace("ONNX_TENSOR_ELEMENT_DATA_TYPE_", "");
        DType type = switch (name) {
            case "FLOAT" -> DType.F32;
            case "DOUBLE" -> DType.F64;
            default ->
                DType.valueOf(name.replace("FLOAT", "F").replace("UINT", "U").replace("INT", "I"));
        };
        NdArray array = NdArray.zeros(type, info.getShape());
        if (array.size() > 0) {
            ElementBytes.decode(
                    tensor.getByteBuffer().order(ByteOrder.nativeOrder()), array.data(), 0, (int) array.size());
        }
        return array;
    }

    private static Stream<Object> flatten(Object value) {
        return value instanceof Object[] parts ? Stream.of(parts).flatMap(OrtModel::flatten) : Stream.of(value);
    }
}
