package dev.weft.text.internal.tokenizer;

import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;

/** The files beside a vocabulary, read as transformers reads them: {@code tokenizer_config.json} and its older parts. */
final class TokenizerConfig {
    private static final List<String> ROLES = List.of("bos", "eos", "unk", "sep", "pad", "cls", "mask");

    /** The classes that take {@code tokenizer.json} as it is. */
    private static final Set<String> GENERIC_CLASSES = Set.of("PreTrainedTokenizer", "TokenizersBackend");

    private final Config config;
    private final Config specialTokens;
    private final Config addedIds;
    private final Map<String, String> chatTemplates = new LinkedHashMap<>();

    /** Holds the settings of a {@code tokenizer.json} that is loaded by itself, which are none. */
    TokenizerConfig(Config absent) {
        config = absent;
        specialTokens = absent;
        addedIds = absent;
    }

    TokenizerConfig(ModelFolder folder) throws IOException {
        config = optional(folder, "tokenizer_config.json");
        boolean complete = config.get("added_tokens_decoder").isPresent();
        specialTokens = complete ? Config.absent(folder.path()) : optional(folder, "special_tokens_map.json");
        addedIds = complete ? Config.absent(folder.path()) : optional(folder, "added_tokens.json");
        readTemplates(config.get("chat_template")
                .or(optional(folder, "chat_template.json").get("chat_template")));
        if (folder.has("chat_template.jinja")) {
            chatTemplates.put(TokenizerSettings.DEFAULT_TEMPLATE, TextFiles.read(folder.file("chat_template.jinja")));
        }
    }

    static Config optional(ModelFolder folder, String name) throws IOException {
        return folder.optionalConfig(name).orElse(Config.absent(folder.path().resolve(name)));
    }

    private void readTemplates(Config templates) {
        if (templates.isString()) {
            chatTemplates.put(TokenizerSettings.DEFAULT_TEMPLATE, templates.asString());
        } else {
            templates
                    .elements()
                    .forEach(each -> chatTemplates.put(
                            each.get("name").asString(), each.get("template").asString()));
        }
    }

    /** Returns the name of the class in transformers without its ending, such as {@code Bert}, or nothing. */
    String family() {
        String name = className();
        return GENERIC_CLASSES.contains(name) ? "" : name.replace("Tokenizer", "");
    }

    private String className() {
        return config.get("tokenizer_class").asString("").replace("TokenizerFast", "Tokenizer");
    }

    /** Returns the settings that take the place of those in {@code tokenizer.json}. */
    Config overrides() {
        return GENERIC_CLASSES.contains(className()) ? Config.absent(Path.of("")) : config;
    }

    /** Returns whether a space is put before the whole text only, rather than after every special token as well. */
    boolean dropsLlamasLegacySpaces() {
        return family().equals("Llama") && !config.get("legacy").asBoolean(true);
    }

    /** Returns the token that has each role, given those that have it by default. */
    Map<String, AddedToken> roles(Map<String, AddedToken> defaults) {
        Map<String, AddedToken> roles = new LinkedHashMap<>();
        for (String role : ROLES) {
            Config named = specialTokens.get(role + "_token").or(config.get(role + "_token"));
            AddedToken token = named.isPresent() ? AddedToken.read(named, true).asSpecial() : defaults.get(role);
            if (token != null) {
                roles.put(role, token);
            }
        }
        return roles;
    }

    /** Adds the tokens that these files list, and those with a role that are not there yet. */
    void addTokens(Map<String, AddedToken> roles, List<AddedToken> tokens) {
        Map<String, AddedToken> named = new LinkedHashMap<>();
        roles.values().forEach(token -> named.putIfAbsent(token.content(), token));
        for (Config list : List.of(
                config.get("additional_special_tokens"),
                specialTokens.get("additional_special_tokens"),
                config.get("extra_special_tokens"))) {
            Collection<Config> entries =
                    list.isList() ? list.elements() : list.members().values();
            entries.stream()
                    .map(entry -> AddedToken.read(entry, true))
                    .forEach(token -> named.putIfAbsent(token.content(), token));
        }
        Set<String> present = new HashSet<>();
        tokens.forEach(token -> present.add(token.content()));
        Map<Integer, AddedToken> listed = new TreeMap<>();
        addedIds.members().forEach((content, id) -> {
            if (!present.contains(content)) {
                listed.put(
                        id.asInt(),
                        named.getOrDefault(content, new AddedToken(content, false, true, false, false, false)));
            }
        });
        config.get("added_tokens_decoder").members().forEach((id, entry) -> {
            if (!id.matches("\\d{1,9}")) {
                throw entry.invalid("is not listed under an id");
            }
            AddedToken token = AddedToken.read(entry, false);
            listed.put(Integer.parseInt(id), hasRole(roles, token) ? token.asSpecial() : token);
        });
        listed.values().forEach(token -> present.add(token.content()));
        tokens.addAll(listed.values());
        named.values().stream()
                .filter(token -> !present.contains(token.content()))
                .forEach(tokens::add);
    }

    private static boolean hasRole(Map<String, AddedToken> roles, AddedToken token) {
        return roles.values().stream().anyMatch(role -> role.content().equals(token.content()));
    }

    /** Returns the settings, which {@code tokenizer.json}'s truncation completes. */
    TokenizerSettings settings(Map<String, AddedToken> roles, Config truncation) {
        Map<String, String> contents = new LinkedHashMap<>();
        roles.forEach((role, token) -> contents.put(role, token.content()));
        // Where there is no limit, transformers writes 1e30.
        Config stated = config.get("model_max_length").or(config.get("max_len"));
        Config limit = stated.asDouble(Integer.MAX_VALUE) < Integer.MAX_VALUE ? stated : truncation.get("max_length");
        return new TokenizerSettings(
                contents,
                limit.isPresent() ? OptionalInt.of(limit.asCount()) : OptionalInt.empty(),
                config.get("truncation_side")
                        .or(truncation.get("direction"))
                        .asString("right")
                        .equalsIgnoreCase("left"),
                config.get("split_special_tokens").asBoolean(false),
                chatTemplates);
    }
}
