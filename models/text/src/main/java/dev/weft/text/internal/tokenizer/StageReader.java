package dev.weft.text.internal.tokenizer;

import dev.weft.error.UnsupportedModelException;
import dev.weft.pattern.CodePointSet;
import dev.weft.pattern.TextPattern;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.stage.Detokenizer;
import dev.weft.text.internal.stage.Detokenizers;
import dev.weft.text.internal.stage.NormalForm;
import dev.weft.text.internal.stage.Normalisers;
import dev.weft.text.internal.stage.PatternSplit;
import dev.weft.text.internal.stage.PreTokenizer;
import dev.weft.text.internal.stage.PreTokenizers;
import dev.weft.text.internal.stage.PrecompiledMap;
import dev.weft.text.internal.stage.TextNormaliser;
import dev.weft.text.internal.unicode.TextDialect;
import java.util.Base64;
import java.util.List;

/** Reads the normaliser, the pre-tokenizer and the decoder of a {@code tokenizer.json}. */
final class StageReader {
    static final String WAY_OUT = "The page on tokenizers in Weft's manual lists what it does.";

    /** Settings that take the place of a stage's own, under the names that {@code tokenizer_config.json} has. */
    private final Config overrides;

    StageReader(Config overrides) {
        this.overrides = overrides;
    }

    /** Refuses an option that is not among the known ones, as the result could depend on it. */
    static void allowOptions(Config stage, String... known) {
        stage.members().forEach((name, option) -> {
            if (option.isPresent() && !name.equals("type") && !List.of(known).contains(name)) {
                throw option.unsupported(WAY_OUT);
            }
        });
    }

    private static <T> T having(T result, Config stage, String... known) {
        allowOptions(stage, known);
        return result;
    }

    TextNormaliser normaliser(Config stage) {
        String type = stage.get("type").asString();
        return switch (type) {
            case "Sequence" ->
                having(
                        stage.get("normalizers").elements().stream()
                                .map(this::normaliser)
                                .reduce(TextNormaliser.NONE, TextNormaliser::then),
                        stage,
                        "normalizers");
            case "BertNormalizer" ->
                having(
                        bertNormaliser(stage),
                        stage,
                        "clean_text",
                        "handle_chinese_chars",
                        "strip_accents",
                        "lowercase");
            case "NFC", "NFD", "NFKC", "NFKD" -> having(NormalForm.valueOf(type), stage);
            case "Lowercase" -> having(Normalisers.lowercase(), stage);
            case "StripAccents" -> having(Normalisers.stripMarks(), stage);
            case "Nmt" -> having(Normalisers.nmt(), stage);
            case "ByteLevel" -> having(Normalisers.byteLevel(), stage);
            case "Strip" ->
                having(
                        Normalisers.strip(
                                stage.get("strip_left").asBoolean(true),
                                stage.get("strip_right").asBoolean(true)),
                        stage,
                        "strip_left",
                        "strip_right");
            case "Prepend" -> having(Normalisers.prepend(stage.get("prepend").asString()), stage, "prepend");
            case "Replace" ->
                having(
                        Normalisers.replace(pattern(stage), stage.get("content").asString()),
                        stage,
                        "pattern",
                        "content");
            case "Precompiled" -> having(precompiled(stage.get("precompiled_charsmap")), stage, "precompiled_charsmap");
            default -> throw stage.get("type").unsupported(WAY_OUT);
        };
    }

    TextNormaliser bertNormaliser(Config stage) {
        boolean lowercase =
                overrides.get("do_lower_case").or(stage.get("lowercase")).asBoolean(true);
        // A null here is a setting of its own: accents go when case does.
        Config accents = (overrides.members().containsKey("strip_accents") ? overrides : stage).get("strip_accents");
        return Normalisers.bert(
                stage.get("clean_text").asBoolean(true),
                overrides
                        .get("tokenize_chinese_chars")
                        .or(stage.get("handle_chinese_chars"))
                        .asBoolean(true),
                accents.asBoolean(lowercase),
                lowercase);
    }

    private static TextNormaliser precompiled(Config map) {
        try {
            return map.asString("").isEmpty()
                    ? TextNormaliser.NONE
                    : new PrecompiledMap(Base64.getDecoder().decode(map.asString()));
        } catch (IllegalArgumentException e) {
            throw map.invalid("is damaged. Download the file again.");
        }
    }

    /** Reads the outermost pre-tokenizer, the only one whose leading space transformers lets the settings decide. */
    PreTokenizer outerPreTokenizer(Config stage) {
        Config leadingSpace = overrides.get("add_prefix_space");
        return stage.get("type").asString().equals("ByteLevel")
                ? byteLevel(stage, leadingSpace.or(stage.get("add_prefix_space")))
                : preTokenizer(stage);
    }

    private static PreTokenizer preTokenizer(Config stage) {
        return switch (stage.get("type").asString()) {
            case "Sequence" ->
                having(
                        stage.get("pretokenizers").elements().stream()
                                .map(StageReader::preTokenizer)
                                .reduce(PreTokenizer.NONE, PreTokenizer::then),
                        stage,
                        "pretokenizers");
            case "BertPreTokenizer" -> having(PreTokenizers.bert(), stage);
            case "Whitespace" -> having(PreTokenizers.wordsAndSymbols(), stage);
            case "WhitespaceSplit" -> having(PreTokenizers.atSpaces(), stage);
            case "Punctuation" -> having(PreTokenizers.punctuation(delimiters(stage)), stage, "behavior");
            case "Digits" ->
                having(
                        PreTokenizers.digits(stage.get("individual_digits").asBoolean(false)),
                        stage,
                        "individual_digits");
            case "CharDelimiterSplit" ->
                having(
                        PatternSplit.at(
                                CodePointSet.of(character(stage.get("delimiter"))), PatternSplit.Delimiters.REMOVED),
                        stage,
                        "delimiter");
            case "FixedLength" ->
                having(PreTokenizers.fixedLength(stage.get("length").asCount(5)), stage, "length");
            case "Split" ->
                having(
                        new PatternSplit(
                                pattern(stage),
                                delimiters(stage),
                                stage.get("invert").asBoolean(false)),
                        stage,
                        "pattern",
                        "behavior",
                        "invert");
            case "ByteLevel" -> byteLevel(stage, stage.get("add_prefix_space"));
            case "Metaspace" ->
                PreTokenizers.metaspace(
                        character(stage.get("replacement")),
                        leadingSpace(stage),
                        stage.get("split").asBoolean(true));
            default -> throw stage.get("type").unsupported(WAY_OUT);
        };
    }

    private static PreTokenizer byteLevel(Config stage, Config leadingSpace) {
        allowByteLevelOptions(stage);
        return PreTokenizers.byteLevel(
                leadingSpace.asBoolean(true), stage.get("use_regex").asBoolean(true));
    }

    /** Three stages share this type and its options, of which each uses some. */
    static void allowByteLevelOptions(Config stage) {
        allowOptions(stage, "add_prefix_space", "trim_offsets", "use_regex");
    }

    static Detokenizer decoder(Config stage) {
        return switch (stage.get("type").asString()) {
            case "Sequence" ->
                having(
                        stage.get("decoders").elements().stream()
                                .map(StageReader::decoder)
                                .reduce(tokens -> tokens, Detokenizer::then),
                        stage,
                        "decoders");
            case "WordPiece" ->
                having(
                        Detokenizers.wordPiece(
                                stage.get("prefix").asString("##"),
                                stage.get("cleanup").asBoolean(true)),
                        stage,
                        "prefix",
                        "cleanup");
            case "ByteLevel" -> {
                allowByteLevelOptions(stage);
                yield Detokenizers.BYTE_LEVEL;
            }
            case "Metaspace" ->
                Detokenizers.metaspace(
                        character(stage.get("replacement")), leadingSpace(stage) != PreTokenizers.LeadingSpace.NEVER);
            case "BPEDecoder" ->
                having(Detokenizers.wordSuffix(stage.get("suffix").asString("</w>")), stage, "suffix");
            case "CTC" ->
                having(
                        Detokenizers.ctc(
                                stage.get("pad_token").asString("<pad>"),
                                stage.get("word_delimiter_token").asString("|"),
                                stage.get("cleanup").asBoolean(true)),
                        stage,
                        "pad_token",
                        "word_delimiter_token",
                        "cleanup");
            case "Replace" ->
                having(
                        Detokenizers.replace(
                                pattern(stage), stage.get("content").asString()),
                        stage,
                        "pattern",
                        "content");
            case "Strip" ->
                having(
                        Detokenizers.strip(
                                character(stage.get("content")),
                                stage.get("start").asInt(),
                                stage.get("stop").asInt()),
                        stage,
                        "content",
                        "start",
                        "stop");
            case "Fuse" -> having(Detokenizers.FUSE, stage);
            case "ByteFallback" -> having(Detokenizers.BYTE_FALLBACK, stage);
            default -> throw stage.get("type").unsupported(WAY_OUT);
        };
    }

    private static PreTokenizers.LeadingSpace leadingSpace(Config stage) {
        allowOptions(stage, "replacement", "str_rep", "add_prefix_space", "prepend_scheme", "split");
        Config scheme = stage.get("prepend_scheme");
        return switch (stage.get("add_prefix_space").asBoolean(true) ? scheme.asString("always") : "never") {
            case "always" -> PreTokenizers.LeadingSpace.ALWAYS;
            case "first" -> PreTokenizers.LeadingSpace.FIRST;
            case "never" -> PreTokenizers.LeadingSpace.NEVER;
            default -> throw scheme.unsupported(WAY_OUT);
        };
    }

    private static PatternSplit.Delimiters delimiters(Config stage) {
        return switch (stage.get("behavior").asString("Isolated")) {
            case "Removed" -> PatternSplit.Delimiters.REMOVED;
            case "Isolated" -> PatternSplit.Delimiters.ISOLATED;
            case "MergedWithPrevious" -> PatternSplit.Delimiters.MERGED_WITH_PREVIOUS;
            case "MergedWithNext" -> PatternSplit.Delimiters.MERGED_WITH_NEXT;
            case "Contiguous" -> PatternSplit.Delimiters.CONTIGUOUS;
            default -> throw stage.get("behavior").unsupported(WAY_OUT);
        };
    }

    private static TextPattern pattern(Config stage) {
        Config pattern = stage.get("pattern");
        if (!pattern.get("Regex").isPresent()) {
            return TextPattern.literal(pattern.get("String").asString());
        }
        try {
            return TextPattern.regex(pattern.get("Regex").asString(), TextDialect.ONIGURUMA);
        } catch (UnsupportedModelException e) {
            throw new UnsupportedModelException(pattern + ": " + e.getMessage() + ". " + WAY_OUT, List.of(), e);
        }
    }

    private static int character(Config value) {
        String text = value.asString();
        if (text.codePointCount(0, text.length()) != 1) {
            throw value.invalid("must be one character");
        }
        return text.codePointAt(0);
    }
}
