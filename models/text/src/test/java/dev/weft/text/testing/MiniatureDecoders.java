package dev.weft.text.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The language models that {@code tests/fixtures/decoders.py} writes. */
public final class MiniatureDecoders {
    /** The text whose greedy continuation is in {@code chat.npy}. */
    public static final String CHAT_PROMPT = "Once upon a time";

    private MiniatureDecoders() {}

    public static Path path(String name) {
        return Path.of(System.getProperty("weft.root"), "models/text/src/test/resources/dev/weft/text/decoders", name);
    }

    /** Copies a model's folder, with a text in its {@code config.json} replaced. */
    public static Path edited(String name, String text, String replacement, Path folder) throws IOException {
        try (Stream<Path> files = Files.list(path(name))) {
            for (Path file : files.toList()) {
                Files.copy(file, folder.resolve(file.getFileName()));
            }
        }
        String config = Files.readString(folder.resolve("config.json"));
        assertThat(config).contains(text);
        Files.writeString(folder.resolve("config.json"), config.replace(text, replacement));
        return folder;
    }
}
