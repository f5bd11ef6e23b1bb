package dev.weft.benchmarks.work;

import ai.onnxruntime.OrtException;
import dev.weft.array.NdArray;
import dev.weft.onnx.Onnx;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;

/** An ONNX file of {@link ModelFiles}, which Weft and ONNX Runtime both load as it is. */
public record ModelProblem(String name, Map<String, NdArray> arrays, double tolerance) implements FileProblem {
    ModelProblem(String name, Map<String, NdArray> arrays) {
        this(name, arrays, F32_TOLERANCE);
    }

    /** Returns the same work on the file that holds this model in a narrower type. */
    ModelProblem in(NarrowForm form) {
        return new ModelProblem(name + "-" + form.id(), arrays, form.tolerance);
    }

    @Override
    public ReadyWork onWeft(int threads) throws IOException {
        return new WeftCall(Onnx.load(file()), arrays, threads);
    }

    @Override
    public Optional<ReadyWork> onOnnxRuntime(int threads) throws IOException, OrtException {
        return Optional.of(new OnnxRuntimeCall(Files.readAllBytes(file()), arrays, threads));
    }
}
