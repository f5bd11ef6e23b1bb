package dev.weft.onnx;

import dev.weft.Graph;
import dev.weft.onnx.internal.Importer;
import dev.weft.onnx.internal.export.Exporter;
import dev.weft.onnx.internal.write.ModelWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;

/**
 * Loads and saves ONNX models.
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
        return load(file, OnnxOptions.defaults());
    }

    /** As {@link #load(Path)}, with other outputs or dimensions. */
    public static Graph load(Path file, OnnxOptions options) throws IOException {
        return Graph.of(Importer.read(file, options.edits()).source());
    }

    /** Loads a model that holds all its weights, such as a resource on the class path. The stream stays open. */
    public static Graph load(InputStream stream) throws IOException {
        return load(stream, OnnxOptions.defaults());
    }

    /** As {@link #load(InputStream)}, with other outputs or dimensions. */
    public static Graph load(InputStream stream, OnnxOptions options) throws IOException {
        return Graph.of(Importer.read(stream, options.edits()).source());
    }

    /**
     * Exports a graph for inference, with its dynamic dimensions and the current values of its states. It replaces the file
     * atomically. If the model passes 2 GB, its weights go to a second file, whose name has {@code .data} added.
     *
     * <p>Whatever has no ONNX form, such as an assignment or random numbers, is named by a {@link
     * dev.weft.error.UnsupportedModelException} before anything is written.
     *
     * @return the files that were written, the model first
     */
    public static List<Path> save(Path file, Graph graph) throws IOException {
        return ModelWriter.write(file, Exporter.export(graph.source()), ModelWriter.LONGEST_MESSAGE);
    }

    /** As {@link #save(Path, Graph)}, for a model under 2 GB. The stream stays open. */
    public static void save(OutputStream stream, Graph graph) throws IOException {
        ModelWriter.write(stream, Exporter.export(graph.source()));
    }
}
