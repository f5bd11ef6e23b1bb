package dev.weft.text.internal.sentence;

import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What sentence-transformers records about a whole model.
 *
 * @param name the model as the user named it
 * @param prompts the texts to put before an input, by name
 * @param defaultPrompt the one for an input that names none, or an empty text
 * @param dimension how many of an embedding's first values to keep
 * @param activation the name of what a reranker applies to its logit
 */
public record SentenceSettings(
        String name,
        Map<String, String> prompts,
        String defaultPrompt,
        OptionalInt dimension,
        Optional<Config> activation) {
    private static final String QUERY = "query";
    private static final List<String> DOCUMENT_NAMES = List.of("document", "passage", "corpus");

    public static SentenceSettings read(ModelFolder folder) throws IOException {
        Config config =
                folder.optionalConfig("config_sentence_transformers.json").orElse(null);
        if (config == null) {
            return new SentenceSettings(folder.toString(), Map.of(), "", OptionalInt.empty(), Optional.empty());
        }
        Map<String, String> prompts = new LinkedHashMap<>();
        config.get("prompts").members().forEach((key, text) -> prompts.put(key, text.asString("")));
        Config defaultName = config.get("default_prompt_name");
        String defaultPrompt = defaultName.isPresent() ? prompts.get(defaultName.asString()) : "";
        if (defaultPrompt == null) {
            throw defaultName.invalid("is none of the prompts " + prompts.keySet());
        }
        return new SentenceSettings(
                folder.toString(),
                Collections.unmodifiableMap(prompts),
                defaultPrompt,
                config.get("truncate_dim").asOptionalCount(),
                config.get("activation_fn").optional());
    }

    public SentenceSettings withPrompts(String query, String document) {
        Map<String, String> changed = new LinkedHashMap<>(prompts);
        changed.keySet().removeAll(DOCUMENT_NAMES);
        changed.put(QUERY, Objects.requireNonNull(query));
        changed.put(DOCUMENT_NAMES.get(0), Objects.requireNonNull(document));
        return new SentenceSettings(name, Collections.unmodifiableMap(changed), defaultPrompt, dimension, activation);
    }

    public String queryPrompt() {
        return prompts.getOrDefault(QUERY, "");
    }

    /** Files list an empty prompt under the usual name beside a real one under another, so the first with a text counts. */
    public String documentPrompt() {
        return DOCUMENT_NAMES.stream()
                .map(key -> prompts.getOrDefault(key, ""))
                .filter(text -> !text.isEmpty())
                .findFirst()
                .orElse("");
    }
}
