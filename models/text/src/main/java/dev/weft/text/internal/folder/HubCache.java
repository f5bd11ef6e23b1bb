package dev.weft.text.internal.folder;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** The folder in which Hugging Face's clients keep what they have downloaded. Weft only reads it. */
public record HubCache(Path root) {
    private static final Pattern NAME = Pattern.compile("(\\w[\\w.-]*/)?\\w[\\w.-]*");

    /** Returns the cache that the hub's client uses under these environment variables. */
    public static HubCache of(Map<String, String> environment) {
        Path home = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
        return new HubCache(folder(environment, "HF_HUB_CACHE", home)
                .or(() -> folder(environment, "HUGGINGFACE_HUB_CACHE", home))
                .or(() -> folder(environment, "HF_HOME", home).map(folder -> folder.resolve("hub")))
                .orElseGet(() -> folder(environment, "XDG_CACHE_HOME", home)
                        .orElse(home.resolve(".cache"))
                        .resolve("huggingface/hub")));
    }

    /** Returns the name that a path spells, such as {@code intfloat/e5-small-v2}, if it has the form of one. */
    static Optional<String> nameOf(Path path) {
        StringJoiner name = new StringJoiner("/");
        path.forEach(part -> name.add(part.toString()));
        return Optional.of(name.toString())
                .filter(text -> !path.isAbsolute() && NAME.matcher(text).matches());
    }

    /** Returns the files of a model's main branch, if they have been downloaded. */
    public Optional<Path> find(String name) throws IOException {
        return mainSnapshot(root.resolve("models--" + name.replace("/", "--")));
    }

    /** Returns the files of the main branch, if this is the folder in which a cache keeps a model's revisions. */
    static Optional<Path> mainSnapshot(Path repository) throws IOException {
        Path branch = repository.resolve("refs/main");
        if (!Files.isRegularFile(branch)) {
            return Optional.empty();
        }
        String commit = Files.readString(branch).strip();
        return Optional.of(repository.resolve("snapshots").resolve(commit)).filter(Files::isDirectory);
    }

    private static Optional<Path> folder(Map<String, String> environment, String variable, Path home) {
        return Optional.ofNullable(environment.get(variable))
                .filter(value -> !value.isEmpty())
                .map(value -> value.startsWith("~/") ? home.resolve(value.substring(2)) : Path.of(value));
    }
}
