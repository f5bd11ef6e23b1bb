package dev.weft.text.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.text.internal.folder.HubCache;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Published models, from the hub's cache. {@code .ci/download_models.py} puts those of {@code .ci/models.txt} there. */
public final class RealModels {
    private RealModels() {}

    /** Returns a model's folder, and skips the test unless that holds all these files. */
    public static Path folder(String name, String... files) {
        try {
            Optional<Path> folder = HubCache.of(System.getenv()).find(name);
            assumeTrue(folder.isPresent(), "needs " + name + ". Run .ci/download_models.py.");
            for (String file : files) {
                assumeTrue(
                        Files.exists(folder.get().resolve(file)),
                        "needs " + file + " of " + name + ". Run .ci/download_models.py.");
            }
            return folder.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
