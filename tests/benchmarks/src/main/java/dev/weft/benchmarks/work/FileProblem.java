package dev.weft.benchmarks.work;

import java.nio.file.Path;

/** A problem whose model is an ONNX file of {@link ModelFiles}. */
public interface FileProblem extends Problem {
    String name();

    default Path file() {
        return ModelFiles.of(name());
    }
}
