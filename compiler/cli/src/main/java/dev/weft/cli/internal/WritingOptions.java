package dev.weft.cli.internal;

import dev.weft.cli.internal.text.Quantities;
import dev.weft.text.ChatTurn;
import dev.weft.text.Completion;
import dev.weft.text.GenerationOptions;
import dev.weft.text.JsonSchema;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a language model writes. */
final class WritingOptions {
    @Option(
            names = "--temperature",
            paramLabel = "X",
            description = "0 takes the likeliest token. Default: what the model's files recommend, or else 0.")
    private @Nullable Double temperature;

    @Option(names = "--top-k", paramLabel = "N", description = "Draw among the N likeliest tokens.")
    private @Nullable Integer topK;

    @Option(names = "--top-p", paramLabel = "X", description = "Draw among the likeliest that add up to X.")
    private @Nullable Double topP;

    @Option(
            names = "--min-p",
            paramLabel = "X",
            description = "Draw among those at least X times as likely as the best.")
    private @Nullable Double minP;

    @Option(names = "--repetition-penalty", paramLabel = "X", description = "Above 1, makes repeats less likely.")
    private @Nullable Double repetitionPenalty;

    @Option(names = "--seed", paramLabel = "N", description = "Make the draws repeatable.")
    private @Nullable Long seed;

    @Option(names = "--max-tokens", paramLabel = "N", description = "The most new tokens. Default: 4096.")
    private @Nullable Integer maxTokens;

    @Option(names = "--stop", paramLabel = "TEXT", description = "End before this text. May be repeated.")
    private List<String> stops = new ArrayList<>();

    @Option(names = "--schema", paramLabel = "FILE", description = "A JSON schema that each answer must satisfy.")
    private @Nullable Path schema;

    @Option(names = "--system", paramLabel = "TEXT", description = "Instructions that open a conversation.")
    private @Nullable String system;

    /** Returns the turns with which a conversation begins. */
    List<ChatTurn> opening() {
        return system == null ? List.of() : List.of(ChatTurn.system(system));
    }

    /** Returns options under which the model also stops when nobody reads its output any more. */
    GenerationOptions toGenerationOptions(PrintWriter out) throws IOException {
        GenerationOptions options = GenerationOptions.defaults()
                .stopAt(stops.toArray(String[]::new))
                .cancelWhen(out::checkError);
        options = maxTokens == null ? options : options.maxTokens(maxTokens);
        options = temperature == null ? options : options.temperature(temperature);
        options = topK == null ? options : options.topK(topK);
        options = topP == null ? options : options.topP(topP);
        options = minP == null ? options : options.minP(minP);
        options = repetitionPenalty == null ? options : options.repetitionPenalty(repetitionPenalty);
        options = schema == null ? options : options.schema(JsonSchema.parse(TextsFile.readWhole(schema)));
        return seed == null ? options : options.seed(seed);
    }

    static Consumer<String> streamTo(PrintWriter out) {
        return piece -> {
            out.print(piece);
            out.flush();
        };
    }

    /** Tells how fast an answer came, and why it ended if the model did not end it. */
    static String summary(Completion completion) {
        int read = completion.promptTokens() - completion.cachedTokens();
        int written = completion.ids().size();
        String ending = switch (completion.stopReason()) {
            case MAX_TOKENS -> "; stopped by --max-tokens";
            case CONTEXT_FULL -> "; stopped because the context is full";
            case CANCELLED -> "; cancelled";
            case FINISHED, STOP_STRING -> "";
        };
        // The first new token comes from reading the prompt.
        return "read " + Quantities.count(read, "token") + rate(written > 0 ? read : 0, completion.prefillTime())
                + ", wrote " + written + rate(written - 1, completion.decodeTime()) + ending;
    }

    private static String rate(int tokens, Duration time) {
        return tokens < 1 ? "" : " (" + Quantities.fixed(tokens * 1e9 / (double) time.toNanos(), 1) + " tokens/s)";
    }
}
