package dev.weft.cli.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/**
 * Imports, converts and runs a miniature transformer. The launcher runs this once, for the JVM to archive the classes that
 * commands load. Its argument is a folder to work in.
 */
public final class TypicalUse {
    private static final String MODEL = "bert-torchscript.onnx";

    private TypicalUse() {}

    public static void main(String[] args) throws IOException {
        Path folder = Path.of(args[0]);
        Path model = folder.resolve(MODEL);
        try (InputStream in = Objects.requireNonNull(TypicalUse.class.getResourceAsStream(MODEL))) {
            Files.copy(in, model);
        }
        String arrays = folder.resolve("arrays.npz").toString();
        String converted = folder.resolve("model.weft").toString();
        run("run", model.toString(), "--random-inputs", "--dim", "length=32", "--output", arrays);
        run("convert", model.toString(), converted);
        run("run", converted, "--random-inputs");
    }

    private static void run(String... command) {
        PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
        if (Main.run(nowhere, nowhere, command) != 0) {
            throw new IllegalStateException("failed: weft " + String.join(" ", command));
        }
    }
}
