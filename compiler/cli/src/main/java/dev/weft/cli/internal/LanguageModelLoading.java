package dev.weft.cli.internal;

import dev.weft.array.BlockFormat;
import dev.weft.text.LanguageModel;
import dev.weft.text.LanguageModelOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a language model is loaded. */
final class LanguageModelLoading {
    static final String MODEL = "A .gguf file, a model's folder, or a name in the hub's cache.";

    /** A load that ends sooner than this shows no progress. */
    private static final long QUIET_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    @Option(
            names = "--quantise",
            paramLabel = "FORMAT",
            description = "Round a language model's floats as they load: ${COMPLETION-CANDIDATES}.")
    private @Nullable BlockFormat format;

    @Option(
            names = "--context",
            paramLabel = "N",
            description = "The most tokens of a prompt and its answer. Default: the model's own limit.")
    private int context = Integer.MAX_VALUE;

    private int percentShown;

    LanguageModel load(Path model, LanguageModelOptions options, PrintWriter err) throws IOException {
        long start = System.nanoTime();
        LanguageModelOptions shown = options.contextLength(context).onProgress(share -> {
            if (System.nanoTime() - start > QUIET_NANOS) {
                show(10 * (int) (share * 10), err);
            }
        });
        try {
            return LanguageModel.load(model, format == null ? shown : shown.quantise(format));
        } finally {
            if (percentShown > 0) {
                err.println();
            }
        }
    }

    /** One line that only grows reads well on a terminal and in a log. */
    private void show(int percent, PrintWriter err) {
        if (percent > percentShown) {
            err.print((percentShown == 0 ? "weft: loading " : " ") + percent + "%");
            err.flush();
            percentShown = percent;
        }
    }
}
