package dev.weft.text.internal.tokenizer;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.text.internal.gguf.GgufFile;
import dev.weft.text.internal.stage.Detokenizers;
import dev.weft.text.internal.stage.NormalForm;
import dev.weft.text.internal.stage.PreTokenizer;
import dev.weft.text.internal.stage.PreTokenizers;
import dev.weft.text.internal.stage.TextNormaliser;
import dev.weft.text.internal.subword.BytePairs;
import dev.weft.text.internal.subword.MergeRules;
import dev.weft.text.internal.subword.MergeTable;
import dev.weft.text.internal.subword.SubwordVocabulary;
import dev.weft.text.internal.subword.TokenList;
import java.util.AbstractList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/** Builds the tokenizer that the metadata of a GGUF file describes. */
public final class GgufVocabulary {
    private static final String PREFIX = "tokenizer.ggml.";
    private static final String TEMPLATE = "tokenizer.chat_template";
    private static final Map<String, String> ROLES =
            Map.of("bos", "bos", "eos", "eos", "unk", "unknown", "sep", "seperator", "pad", "padding", "mask", "mask");

    private static final int NORMAL = 1;
    private static final int UNKNOWN = 2;
    private static final int CONTROL = 3;
    private static final int USER_DEFINED = 4;

    private final Map<String, ?> metadata;
    private final List<String> tokens;
    private final List<Number> types;
    private final SubwordVocabulary vocabulary;

    private GgufVocabulary(Map<String, ?> metadata) {
        this.metadata = metadata;
        this.tokens = list("tokens", String.class);
        if (tokens.isEmpty()) {
            throw invalid("tokens", "is missing");
        }
        this.types = perToken("token_type", NORMAL);
        this.vocabulary = new SubwordVocabulary(TokenList.of(tokens));
    }

    /** Reads the tokenizer of a file, which each refusal names. */
    public static TokenPipeline read(GgufFile file) {
        try {
            return read(file.metadata());
        } catch (UnsupportedModelException e) {
            throw new UnsupportedModelException(file.path() + ": " + e.getMessage());
        } catch (InvalidInputException e) {
            throw new InvalidInputException(file.path() + ": " + e.getMessage(), e);
        }
    }

    /** Reads metadata whose arrays are lists, and whose other values are strings, numbers and booleans. */
    public static TokenPipeline read(Map<String, ?> metadata) {
        return new GgufVocabulary(metadata).pipeline();
    }

    private TokenPipeline pipeline() {
        String model = value("model", String.class, "");
        TokenizerParts parts = switch (model) {
            case "llama" -> sentencePiece();
            case "gpt2" -> byteLevel(value("pre", String.class, "gpt-2"));
            default -> throw unsupported("model", model, "llama and gpt2");
        };
        Map<String, String> roles = new HashMap<>();
        ROLES.forEach((role, key) -> idOf(key).forEach(id -> roles.put(role, tokens.get(id))));
        for (int id = 0; id < tokens.size(); id++) {
            int type = types.get(id).intValue();
            if (type == UNKNOWN || type == CONTROL || type == USER_DEFINED) {
                String token = tokens.get(id);
                parts.added.add(AddedToken.exact(
                        token, type != USER_DEFINED || roles.containsValue(token) || token.endsWith("_of_turn>")));
            }
        }
        boolean startsByDefault = model.equals("llama")
                || Set.of("llama3", "llama-v3", "llama-bpe", "tekken").contains(value("pre", String.class, ""));
        parts.template = TokenTemplate.around(
                value("add_bos_token", Boolean.class, startsByDefault) ? idOf("bos") : List.of(),
                value("add_eos_token", Boolean.class, false) ? idOf("eos") : List.of());
        return new TokenPipeline(
                parts, new TokenizerSettings(roles, OptionalInt.empty(), false, false, chatTemplates()));
    }

    private TokenizerParts sentencePiece() {
        List<Number> listed = perToken("scores", 0);
        float[] scores = new float[tokens.size()];
        BitSet mergeable = new BitSet();
        for (int id = 0; id < scores.length; id++) {
            scores[id] = listed.get(id).floatValue();
            mergeable.set(id, types.get(id).intValue() == NORMAL);
        }
        int unknown = idOf("unknown").stream().findFirst().orElse(vocabulary.find("<unk>"));
        BytePairs.Spelling spelling = new BytePairs.Spelling(unknown, true, true, "", "", false);
        TokenizerParts parts = new TokenizerParts(
                new BytePairs(vocabulary, MergeRules.byScore(vocabulary, scores, mergeable), spelling));
        parts.useSentencePieceSpaces(value("add_space_prefix", Boolean.class, true));
        return parts;
    }

    private TokenizerParts byteLevel(String name) {
        boolean wholeWords =
                Set.of("llama3", "llama-v3", "llama-bpe", "smaug-bpe", "tekken").contains(name);
        PreTokenizer words = switch (name) {
            case "gpt-2", "phi-2", "olmo", "mpt" -> PreTokenizers.isolating(PreTokenizers.GPT2_WORDS);
            case "smollm", "starcoder", "refact", "codeshell" ->
                PreTokenizers.digits(true).then(PreTokenizers.isolating(PreTokenizers.GPT2_WORDS));
            case "llama3", "llama-v3", "llama-bpe", "smaug-bpe", "dbrx" -> PreTokenizers.isolating(WordPatterns.LLAMA3);
            case "qwen2", "deepseek-r1-qwen" -> PreTokenizers.isolating(WordPatterns.QWEN2);
            case "tekken" -> PreTokenizers.isolating(WordPatterns.TEKKEN);
            case "gpt-4o" -> PreTokenizers.isolating(WordPatterns.GPT4O);
            default -> throw unsupported("pre", name, "gpt-2, smollm, starcoder, llama-bpe, qwen2, tekken and gpt-4o");
        };
        MergeTable rules = MergeTable.ofLines(vocabulary, list("merges", String.class));
        TokenizerParts parts =
                new TokenizerParts(new BytePairs(vocabulary, rules, BytePairs.Spelling.ofBytes(wholeWords)));
        // The file does not record a normaliser, but these models were trained with one.
        parts.normaliser = Set.of("qwen2", "deepseek-r1-qwen", "olmo", "mpt").contains(name)
                ? NormalForm.NFC
                : TextNormaliser.NONE;
        parts.preTokenizer = words.then(PreTokenizers.byteLevel(false, false));
        parts.decoder = Detokenizers.BYTE_LEVEL;
        return parts;
    }

    private Map<String, String> chatTemplates() {
        Map<String, String> templates = new HashMap<>();
        metadata.forEach((key, value) -> {
            if (value instanceof String source && (key.equals(TEMPLATE) || key.startsWith(TEMPLATE + "."))) {
                templates.put(
                        key.equals(TEMPLATE)
                                ? TokenizerSettings.DEFAULT_TEMPLATE
                                : key.substring(TEMPLATE.length() + 1),
                        source);
            }
        });
        return templates;
    }

    /** Returns the id of the token with a role, or none. Writers use -1 for none, with or without a sign. */
    private List<Integer> idOf(String role) {
        Number id = value(role + "_token_id", Number.class, -1);
        if (id.intValue() == -1) {
            return List.of();
        }
        if (id.longValue() < 0 || id.longValue() >= tokens.size()) {
            throw invalid(role + "_token_id", "is " + id + ", but there are only " + tokens.size() + " tokens");
        }
        return List.of(id.intValue());
    }

    private List<Number> perToken(String key, Number fallback) {
        List<Number> values = list(key, Number.class);
        if (!values.isEmpty() && values.size() != tokens.size()) {
            throw invalid(key, "has " + values.size() + " elements for " + tokens.size() + " tokens");
        }
        return values.isEmpty() ? Collections.nCopies(tokens.size(), fallback) : values;
    }

    /** Returns a view, as a copy would keep an object alive for each of up to a million elements. */
    private <T> List<T> list(String key, Class<T> type) {
        List<?> values = value(key, List.class, List.of());
        return new AbstractList<>() {
            @Override
            public T get(int index) {
                return cast(key, values.get(index), type);
            }

            @Override
            public int size() {
                return values.size();
            }
        };
    }

    private <T> T value(String key, Class<T> type, T fallback) {
        Object value = metadata.get(PREFIX + key);
        return value == null ? fallback : cast(key, value, type);
    }

    private static <T> T cast(String key, Object value, Class<T> type) {
        if (!type.isInstance(value)) {
            throw invalid(key, "must hold a " + type.getSimpleName().toLowerCase(Locale.ROOT));
        }
        return type.cast(value);
    }

    private static InvalidInputException invalid(String key, String reason) {
        return new InvalidInputException(PREFIX + key + " " + reason);
    }

    private static UnsupportedModelException unsupported(String key, String value, String known) {
        return new UnsupportedModelException(
                PREFIX + key + " is '" + value + "', which Weft does not implement. It knows " + known
                        + ", and reads others from a folder with a tokenizer.json.");
    }
}
