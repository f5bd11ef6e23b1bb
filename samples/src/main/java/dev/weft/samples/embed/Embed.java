package dev.weft.samples.embed;

import dev.weft.error.InvalidInputException;
import dev.weft.samples.internal.DeviceChoice;
import dev.weft.samples.internal.Sample;
import dev.weft.text.Embedder;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Prints how alike in meaning some sentences are. */
@Command(
        name = "embed",
        description = "Embed sentences with a pretrained model, and print their cosine similarities.",
        footer = "%n" + Embed.WHERE_TO_GET_ONE)
public final class Embed implements Sample {
    static final String WHERE_TO_GET_ONE = """
            To get a model, run: hf download sentence-transformers/all-MiniLM-L6-v2
            Then give that name as the model.""";

    @Option(names = "--model", paramLabel = "DIR", description = "A model's folder, or its name in the hub's cache.")
    private @Nullable Path folder;

    @Option(
            names = "--max-tokens",
            paramLabel = "N",
            description = "Where to cut a long sentence. Default: the model's length.")
    private @Nullable Integer maxTokens;

    @Parameters(arity = "0..*", paramLabel = "SENTENCE", description = "The sentences to compare.")
    private List<String> sentences = new ArrayList<>();

    @Mixin
    private DeviceChoice deviceOptions = new DeviceChoice();

    @Spec
    private @Nullable CommandSpec spec;

    /** For {@link java.util.ServiceLoader}. */
    public Embed() {}

    @Override
    public Integer call() throws IOException {
        if (folder == null || sentences.isEmpty()) {
            throw new InvalidInputException("give --model DIR and some sentences.\n" + WHERE_TO_GET_ONE);
        }
        float[][] embeddings;
        try (Embedder embedder = Embedder.load(folder, deviceOptions.device())) {
            embeddings = (maxTokens == null ? embedder : embedder.withMaxTokens(maxTokens)).embed(sentences);
        }
        PrintWriter out = Objects.requireNonNull(spec).commandLine().getOut();
        out.print("   ");
        for (int column = 1; column <= embeddings.length; column++) {
            out.printf(Locale.ROOT, "%8d", column);
        }
        out.println();
        for (int row = 0; row < embeddings.length; row++) {
            out.printf(Locale.ROOT, "%3d", row + 1);
            for (float[] other : embeddings) {
                out.printf(Locale.ROOT, "%8.4f", Embedder.similarity(embeddings[row], other));
            }
            out.println("  " + sentences.get(row).replaceAll("\\s+", " "));
        }
        return 0;
    }
}
