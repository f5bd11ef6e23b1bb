package dev.weft.cli.internal;

import dev.weft.Graph;
import dev.weft.error.InvalidInputException;
import dev.weft.io.WeftFile;
import dev.weft.onnx.internal.ImportedModel;
import dev.weft.onnx.internal.Importer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The first parameter of a command that reads a graph. */
final class GraphFile {
    @Parameters(index = "0", paramLabel = "GRAPH", description = "A .weft or .onnx file.")
    private Path path = Path.of("");

    @Mixin
    private LoadingOptions loading = new LoadingOptions();

    private final List<Path> filesRead = new ArrayList<>();

    static boolean hasGraphExtension(String name) {
        return hasExtension(name, ".weft") || hasExtension(name, ".onnx");
    }

    static boolean hasExtension(String name, String extension) {
        return name.toLowerCase(Locale.ROOT).endsWith(extension);
    }

    Graph read() throws IOException {
        if (!hasGraphExtension(path.toString())) {
            throw new InvalidInputException(path + ": not a graph. The name must end in .weft or .onnx.");
        }
        filesRead.add(path);
        if (hasExtension(path.toString(), ".weft")) {
            if (loading.areGiven()) {
                throw new InvalidInputException(
                        path + ": --select, --expose and --set-dim are for .onnx files. Give them to weft convert.");
            }
            return WeftFile.read(path);
        }
        ImportedModel model = Importer.read(path, loading.toOnnxOptions().edits());
        filesRead.addAll(model.dataFiles());
        return Graph.of(model.source());
    }

    /** Returns the graph's file and those of its weights, once it has been read. */
    List<Path> filesRead() {
        return List.copyOf(filesRead);
    }

    Path path() {
        return path;
    }

    String name() {
        return String.valueOf(path.getFileName());
    }
}
