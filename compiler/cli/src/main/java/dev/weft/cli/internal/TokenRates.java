package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.cli.internal.text.Quantities;
import dev.weft.error.InvalidInputException;
import dev.weft.text.LanguageModel;
import dev.weft.text.LanguageModelOptions;
import dev.weft.text.TokenSequence;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The part of {@code weft bench} that times a language model. */
final class TokenRates {
    private static final int USUAL_PROMPT = 128;
    private static final int USUAL_NEW_TOKENS = 32;
    private static final int MOST_ROUNDS = 101;
    private static final long MEASURING_NANOS = TimeUnit.SECONDS.toNanos(3);

    @Option(
            names = "--prompt-tokens",
            paramLabel = "N",
            description = "For a language model: the prompt's length. Default: 128.")
    private @Nullable Integer promptTokens;

    @Option(
            names = "--new-tokens",
            paramLabel = "N",
            description = "How many tokens it writes after that. Default: 32.")
    private @Nullable Integer newTokens;

    @Option(names = "--warm-up", paramLabel = "SECONDS", description = "The longest that it warms up. Default: 60.")
    private int warmUpSeconds = 60;

    @Mixin
    private LanguageModelLoading loading = new LanguageModelLoading();

    boolean appliesTo(Path path) {
        return promptTokens != null
                || newTokens != null
                || Files.isDirectory(path)
                || GraphFile.hasExtension(path.toString(), ".gguf")
                || namesAHubModel(path);
    }

    private static boolean namesAHubModel(Path path) {
        return !path.isAbsolute()
                && path.getNameCount() == 2
                && !Files.exists(path.getName(0))
                && !GraphFile.hasGraphExtension(path.toString());
    }

    Map<String, Object> measure(Path path, Device device, PrintWriter err) throws IOException {
        int prompt = Objects.requireNonNullElse(promptTokens, USUAL_PROMPT);
        int written = Objects.requireNonNullElse(newTokens, USUAL_NEW_TOKENS);
        if (prompt < 1 || written < 1) {
            throw new InvalidInputException("--prompt-tokens and --new-tokens must be at least 1");
        }
        if (GraphFile.hasGraphExtension(path.toString())) {
            throw new InvalidInputException(
                    path + " is a graph, and --prompt-tokens and --new-tokens are for language models");
        }
        Map<String, Object> figures = new LinkedHashMap<>();
        long start = System.nanoTime();
        try (LanguageModel model = loading.load(
                        path, LanguageModelOptions.defaults().device(device).withoutTokenizer(), err);
                TokenSequence sequence = model.newSequence()) {
            figures.put("load_ms", Quantities.millis(System.nanoTime() - start));
            if (prompt > model.contextLength() - written) {
                throw new InvalidInputException(prompt + " tokens and " + written
                        + " new ones exceed the model's context of " + model.contextLength());
            }
            start = System.nanoTime();
            if (!model.warmUp(Duration.ofSeconds(warmUpSeconds))) {
                err.println("weft: the model was still getting faster when its warm-up ended");
            }
            figures.put("warm_up_ms", Quantities.millis(System.nanoTime() - start));
            int[] ids = new SplittableRandom(0)
                    .ints(prompt, 0, model.vocabularySize())
                    .toArray();
            figures.put("prefill_tokens_per_s", medianRate(prompt, () -> {
                sequence.truncate(0);
                sequence.append(ids);
            }));
            int first = sequence.likeliest();
            figures.put("decode_tokens_per_s", medianRate(written, () -> {
                sequence.truncate(prompt);
                for (int next = first; sequence.size() < prompt + written; next = sequence.likeliest()) {
                    sequence.append(next);
                }
            }));
            figures.put("cache_bytes", sequence.cacheBytes());
        }
        return figures;
    }

    private static BigDecimal medianRate(int tokens, Runnable work) {
        List<Long> times = new ArrayList<>();
        for (long total = 0;
                total < MEASURING_NANOS && times.size() < MOST_ROUNDS;
                total += times.get(times.size() - 1)) {
            long start = System.nanoTime();
            work.run();
            times.add(System.nanoTime() - start);
        }
        Collections.sort(times);
        return new BigDecimal(Quantities.fixed(tokens * 1e9 / (double) times.get((times.size() - 1) / 2), 2));
    }
}
