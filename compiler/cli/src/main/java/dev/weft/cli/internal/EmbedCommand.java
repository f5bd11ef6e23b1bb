package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.array.NdArray;
import dev.weft.internal.io.ArrayFormat;
import dev.weft.io.ArrayFiles;
import dev.weft.text.Embedder;
import dev.weft.text.internal.folder.ModelFolder;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "embed", description = "Turn texts into vectors, and save those or print their similarities.")
final class EmbedCommand extends TextsCommand {
    /** A model's files lie in its folder, or in that of one of its modules. */
    private static final int MODEL_DEPTH = 2;

    @Parameters(index = "1..*", paramLabel = "TEXT", description = TEXTS_HELP)
    private List<String> arguments = new ArrayList<>();

    @Option(
            names = "--output",
            paramLabel = "FILE",
            description = "Save a row for each text%n(.npy, .npz, .safetensors, .csv, .tsv).")
    private @Nullable Path output;

    @Override
    int run(Device device, PrintWriter out) throws IOException {
        List<String> texts = texts(arguments);
        if (output != null) {
            checkTarget(output);
        }
        try (Embedder embedder = Embedder.load(model, device)) {
            List<Embedder.Result> results = withProgress(texts, embedder::embedWithCounts);
            noticeCuts(results.stream().map(Embedder.Result::tokens).toList(), embedder.maxTokens());
            List<float[]> vectors =
                    results.stream().map(Embedder.Result::vector).toList();
            if (output == null) {
                printSimilarities(texts, vectors, out);
            } else {
                FloatBuffer rows = FloatBuffer.allocate(Math.multiplyExact(texts.size(), embedder.dimension()));
                vectors.forEach(rows::put);
                ArrayFiles.write(
                        output, Map.of("embeddings", NdArray.of(rows.array(), texts.size(), embedder.dimension())));
            }
        }
        return ExitCode.OK;
    }

    private void checkTarget(Path target) throws IOException {
        ArrayFormat.of(target).checkOutput(target, 1);
        // An earlier result may lie in the model's folder, and is no input.
        try (Stream<Path> weights = Files.find(
                ModelFolder.open(model).path().toRealPath(),
                MODEL_DEPTH,
                (file, attributes) -> file.getFileName().toString().matches("model.*\\.safetensors"))) {
            new Targets()
                    .sparing(
                            Stream.concat(weights, Stream.ofNullable(textsFile)).toList())
                    .check(target);
        }
    }

    private static void printSimilarities(List<String> texts, List<float[]> vectors, PrintWriter out) {
        StringBuilder header = new StringBuilder("    ");
        IntStream.rangeClosed(1, texts.size())
                .forEach(number -> header.append(String.format(Locale.ROOT, "%8d", number)));
        out.println(header);
        for (int row = 0; row < texts.size(); row++) {
            StringBuilder line = new StringBuilder(String.format(Locale.ROOT, "%4d", row + 1));
            for (float[] other : vectors) {
                line.append(String.format(Locale.ROOT, "%8.4f", Embedder.similarity(vectors.get(row), other)));
            }
            out.println(line + "  " + oneLine(texts.get(row)));
        }
    }
}
