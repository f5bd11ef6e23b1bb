package dev.weft.onnx;

import dev.weft.Graph;
import dev.weft.onnx.internal.Importer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/**
 * Loads ONNX models.
 *
 * <pre>{@code
 * Program program = Onnx.load(Path.of("model.onnx")).compile();
 * }</pre>
 *
 * <p>A model that is missing, damaged, too large for the heap or beyond what Weft covers throws {@link
 * dev.weft.error.InvalidInputException}, whose message names every unsupported operator.
 */
public final class Onnx {
    private Onnx() {}

    /** Loads a model file, with any external weights from its folder. */
    public static Graph load(Path file) throws IOException {
        return Graph.of(Importer.load(file));
    }

    /** Loads a model that holds all its weights, such as a resource on the class path. The stream stays open. */
    public static Graph load(InputStream stream) throws IOException {
        return Graph.of(Importer.load(stream));
    }
}
