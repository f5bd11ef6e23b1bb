package dev.weft.cli.internal;

import dev.weft.Graph;
import dev.weft.error.InvalidInputException;
import dev.weft.io.WeftFile;
import dev.weft.onnx.Onnx;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Parameters;

/** The first parameter of a command that reads a graph. */
final class GraphFile {
    @Parameters(index = "0", paramLabel = "GRAPH", description = "A .weft or .onnx file.")
    private Path path = Path.of("");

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
        return hasExtension(path.toString(), ".onnx") ? Onnx.load(path) : WeftFile.read(path);
    }

    String name() {
        return String.valueOf(path.getFileName());
    }
}
