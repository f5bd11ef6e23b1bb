package dev.weft.text.internal.folder;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.io.Safetensors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a tuned model's folder holds beside its weights. It is read with the model, whose own folder may then go. */
public final class SavedFolder {
    private static final Pattern TOKENIZER = Pattern.compile(
            "(tokenizer|tokenizer_config|special_tokens_map|added_tokens|vocab|generation_config)\\.json"
                    + "|(vocab|merges)\\.txt|[^/.][^/]*\\.model|chat_template\\.(json|jinja)");

    /** The settings of sentence-transformers, and the modules that follow its encoder. */
    private static final Pattern SENTENCE = Pattern.compile(
            "(modules|config_sentence_transformers|sentence_[^/]*_config)\\.json|\\d+_[^/]*/[^/.][^/]*\\.(json|safetensors)");

    private final Map<String, byte[]> companions = new LinkedHashMap<>();
    private final Map<String, Object> config;

    /**
     * Reads the files.
     *
     * @param config the members of the new {@code config.json}
     */
    public SavedFolder(ModelFolder source, Map<String, Object> config, boolean withSentenceModules) throws IOException {
        this.config = new LinkedHashMap<>(config);
        this.config.remove("torch_dtype");
        this.config.put("dtype", "float32");
        List<Path> files;
        try (Stream<Path> all = Files.walk(source.path().toRealPath(), 2)) {
            files = all.filter(Files::isRegularFile).toList();
        }
        for (Path file : files) {
            String name = source.path().toRealPath().relativize(file).toString().replace('\\', '/');
            if (TOKENIZER.matcher(name).matches()
                    || (withSentenceModules && SENTENCE.matcher(name).matches())) {
                companions.put(name, Files.readAllBytes(file));
            }
        }
    }

    /** Writes the folder, with weights in f32. */
    public void write(Path folder, Map<String, NdArray> weights) throws IOException {
        if (Files.exists(folder.resolve("adapter_config.json"))) {
            throw new InvalidInputException(folder + " holds an adapter, which transformers would add to the model"
                    + " again. Save the model in a folder of its own.");
        }
        if (Files.isSymbolicLink(folder.resolve("model.safetensors"))) {
            throw new InvalidInputException(folder + " has its weights behind a link, as the hub's cache does, and"
                    + " saving would overwrite them. Save the model in a folder of its own.");
        }
        Files.createDirectories(folder);
        Safetensors.write(folder.resolve("model.safetensors"), weights, Map.of("format", "pt"));
        replace(folder.resolve("config.json"), Config.toJson(config));
        for (Map.Entry<String, byte[]> companion : companions.entrySet()) {
            replace(folder.resolve(companion.getKey()), companion.getValue());
        }
    }

    private static void replace(Path file, byte[] contents) throws IOException {
        Path partial = file.resolveSibling("." + file.getFileName() + ".partial");
        Files.createDirectories(partial.toAbsolutePath().getParent());
        Files.move(Files.write(partial, contents), file, ATOMIC_MOVE, REPLACE_EXISTING);
    }
}
