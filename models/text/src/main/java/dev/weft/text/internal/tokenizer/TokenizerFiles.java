package dev.weft.text.internal.tokenizer;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.gguf.GgufFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Loads a tokenizer from the files that are published with a model. */
public final class TokenizerFiles {
    private static final String FILE = "tokenizer.json";

    private TokenizerFiles() {}

    /** Reads a {@code tokenizer.json} by itself, a GGUF file, or a model's folder with all its settings. */
    public static TokenPipeline read(Path fileOrModel) throws IOException {
        if (GgufFile.isNamed(fileOrModel)) {
            return GgufVocabulary.read(GgufFile.open(fileOrModel));
        }
        if (Files.isRegularFile(fileOrModel) || fileOrModel.toString().endsWith(".json")) {
            Path absolute = fileOrModel.toAbsolutePath();
            Path file = ModelFolder.open(Objects.requireNonNull(absolute.getParent()))
                    .file(absolute.toString());
            return read(new TokenizerJson(file), new TokenizerConfig(Config.absent(file)), Map.of());
        }
        ModelFolder folder = ModelFolder.open(fileOrModel);
        Optional<Path> gguf = hasVocabulary(folder) ? Optional.empty() : GgufFile.findIn(folder);
        return gguf.isPresent() ? read(gguf.get()) : read(folder);
    }

    /** Tells whether a folder has the tokens in one of their usual files. */
    public static boolean hasVocabulary(ModelFolder folder) {
        return Stream.of(FILE, "vocab.txt", "vocab.json").anyMatch(folder::has);
    }

    /** Reads the tokenizer of a folder. */
    public static TokenPipeline read(ModelFolder folder) throws IOException {
        TokenizerConfig config = new TokenizerConfig(folder);
        String name = config.family().isEmpty()
                ? TokenizerConfig.optional(folder, "config.json")
                        .get("model_type")
                        .asString("")
                : config.family();
        Optional<TokenizerFamily> family = TokenizerFamily.named(name);
        boolean wordPiece = folder.has("vocab.txt");
        if (Files.exists(folder.path().resolve(FILE), LinkOption.NOFOLLOW_LINKS)
                || !(wordPiece || folder.has("vocab.json"))) {
            return read(
                    parse(folder),
                    config,
                    family.map(TokenizerFamily::defaultRoles).orElse(Map.of()));
        }
        if (name.isEmpty()) {
            family = Optional.of(wordPiece ? TokenizerFamily.BERT : TokenizerFamily.GPT2);
        }
        if (family.isEmpty()) {
            throw new UnsupportedModelException(
                    folder + " has no " + FILE + ", and Weft does not know how a tokenizer of the kind '" + name
                            + "' uses its vocabulary. Write that file in Python: AutoTokenizer.from_pretrained(FOLDER).save_pretrained(FOLDER)");
        }
        Map<String, AddedToken> roles = config.roles(family.get().defaultRoles());
        return new TokenPipeline(
                family.get().read(folder, config, roles), config.settings(roles, Config.absent(folder.path())));
    }

    private static TokenizerJson parse(ModelFolder folder) throws IOException {
        Path file = folder.file(FILE);
        try {
            return new TokenizerJson(file);
        } catch (InvalidInputException e) {
            throw folder.damaged(e);
        }
    }

    private static TokenPipeline read(
            TokenizerJson file, TokenizerConfig config, Map<String, AddedToken> defaultRoles) {
        TokenizerParts parts = file.parts(config);
        Map<String, AddedToken> known = new HashMap<>(defaultRoles);
        known.values()
                .removeIf(role ->
                        parts.added.stream().noneMatch(token -> token.content().equals(role.content())));
        Map<String, AddedToken> roles = config.roles(known);
        config.addTokens(roles, parts.added);
        return new TokenPipeline(parts, config.settings(roles, file.truncation()));
    }
}
