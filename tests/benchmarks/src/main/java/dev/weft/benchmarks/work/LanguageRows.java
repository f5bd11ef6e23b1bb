package dev.weft.benchmarks.work;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** A language model with the shapes of Llama 3.2 1B and random weights, in each of the usual mixtures of formats. */
public final class LanguageRows {
    private static final List<String> MIXTURES = List.of("Q8_0", "Q4_0", "Q4_K_M");

    private LanguageRows() {}

    /** Returns the file that {@code llama/random_models.py} writes for a row. */
    public static Path file(BenchmarkRow row) {
        return ModelFiles.FOLDER.resolve("random-1B-" + row.title() + ".gguf");
    }

    static List<BenchmarkRow> all() {
        return MIXTURES.stream().map(LanguageRows::row).toList();
    }

    private static BenchmarkRow row(String mixture) {
        String id = RowGroup.LANGUAGE.id() + "-" + mixture.toLowerCase(Locale.ROOT);
        return new BenchmarkRow(id, RowGroup.LANGUAGE, mixture, 0, 0, () -> {
            throw new IllegalStateException(id + " has no arrays: its processes read a GGUF file");
        });
    }
}
