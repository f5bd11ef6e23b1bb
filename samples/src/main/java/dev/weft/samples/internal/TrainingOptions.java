package dev.weft.samples.internal;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every training sample, as a picocli mixin. */
public final class TrainingOptions {
    @Option(names = "--seed", paramLabel = "N", description = "Decides weights, batches and dropout. Default: 0.")
    long seed;

    @Option(names = "--learning-rate", paramLabel = "X", description = "The peak learning rate. Default: 0.004.")
    double learningRate = 4e-3;

    @Option(
            names = "--precision",
            paramLabel = "f32|bf16|f16",
            description = "The type to compute in; weights stay f32. Default: f32.")
    private String precision = "f32";

    @Option(names = "--checkpoint", paramLabel = "FILE", description = "Save progress here, and resume from it.")
    @Nullable
    Path checkpoint;

    @Option(names = "--checkpoint-every", paramLabel = "N", description = "Steps between saves. Default: 100.")
    int checkpointEvery = 100;

    /** Returns the seed. */
    public long seed() {
        return seed;
    }

    /** Returns the type to compute in. */
    public DType precision() {
        if (!List.of("f32", "bf16", "f16").contains(precision)) {
            throw new InvalidInputException("unknown precision '" + precision + "'. Use f32, bf16 or f16.");
        }
        return DType.parse(precision);
    }

    /** Refuses a count below 1. */
    public static void requirePositive(String option, long value) {
        if (value < 1) {
            throw new InvalidInputException(option + " must be at least 1, not " + value);
        }
    }

    /** Refuses, before any training is spent on it, a file that could not be written. */
    public static void requireWritable(String option, @Nullable Path file) {
        if (file == null) {
            return;
        }
        Path folder = file.toAbsolutePath().getParent();
        if (Files.isDirectory(file) || folder == null || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw new InvalidInputException(option + ": " + file + " must name a file in a writable folder");
        }
    }
}
