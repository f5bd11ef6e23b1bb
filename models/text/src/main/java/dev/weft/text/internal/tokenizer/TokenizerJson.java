package dev.weft.text.internal.tokenizer;

import dev.weft.error.InvalidInputException;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.stage.PreTokenizers;
import dev.weft.text.internal.stage.TextNormaliser;
import dev.weft.text.internal.subword.BytePairs;
import dev.weft.text.internal.subword.MergeTable;
import dev.weft.text.internal.subword.SubwordModel;
import dev.weft.text.internal.subword.SubwordVocabulary;
import dev.weft.text.internal.subword.Unigram;
import dev.weft.text.internal.subword.WordLevel;
import dev.weft.text.internal.subword.WordPiece;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A {@code tokenizer.json}. */
final class TokenizerJson {
    private final VocabularyReader bulk = new VocabularyReader();
    private final Config root;

    TokenizerJson(Path file) throws IOException {
        root = Config.read(file, bulk);
    }

    Config truncation() {
        return root.get("truncation");
    }

    TokenizerParts parts(TokenizerConfig config) {
        if (bulk.tokens.size() == 0) {
            throw root.get("model").get("vocab").invalid("is missing or empty, so this is not the file of a tokenizer");
        }
        StageReader.allowOptions(
                root,
                "version",
                "truncation",
                "padding",
                "added_tokens",
                "normalizer",
                "pre_tokenizer",
                "post_processor",
                "decoder",
                "model");
        if (!root.get("version").asString("1.0").equals("1.0")) {
            throw root.get("version").unsupported(StageReader.WAY_OUT);
        }
        TokenizerParts parts = new TokenizerParts(model(root.get("model"), new SubwordVocabulary(bulk.tokens)));
        StageReader stages = new StageReader(config.overrides());
        root.get("added_tokens").elements().forEach(token -> parts.added.add(AddedToken.read(token, false)));
        root.get("normalizer").optional().ifPresent(stage -> parts.normaliser = stages.normaliser(stage));
        root.get("pre_tokenizer").optional().ifPresent(stage -> parts.preTokenizer = stages.outerPreTokenizer(stage));
        root.get("post_processor").optional().ifPresent(stage -> readPostProcessor(stage, parts));
        root.get("decoder").optional().ifPresent(stage -> parts.decoder = StageReader.decoder(stage));
        if (config.dropsLlamasLegacySpaces() && !root.get("pre_tokenizer").isPresent()) {
            boolean leading = config.overrides().get("add_prefix_space").asBoolean(true);
            parts.useSentencePieceSpaces(leading);
            parts.normaliser = TextNormaliser.NONE;
            parts.preTokenizer = PreTokenizers.metaspace(
                    '▁', leading ? PreTokenizers.LeadingSpace.FIRST : PreTokenizers.LeadingSpace.NEVER, false);
        }
        return parts;
    }

    private SubwordModel model(Config model, SubwordVocabulary vocabulary) {
        // Early files do not name their model.
        String implied = bulk.hasScores()
                ? "Unigram"
                : bulk.hasMerges()
                        ? "BPE"
                        : model.get("max_input_chars_per_word").isPresent() ? "WordPiece" : "WordLevel";
        switch (model.get("type").asString(implied)) {
            case "WordPiece" -> {
                StageReader.allowOptions(model, "unk_token", "continuing_subword_prefix", "max_input_chars_per_word");
                return new WordPiece(
                        vocabulary,
                        unknown(model, vocabulary),
                        model.get("continuing_subword_prefix").asString("##"),
                        model.get("max_input_chars_per_word").asCount(100));
            }
            case "WordLevel" -> {
                StageReader.allowOptions(model, "unk_token");
                return new WordLevel(vocabulary, unknown(model, vocabulary));
            }
            case "Unigram" -> {
                StageReader.allowOptions(model, "unk_id", "byte_fallback");
                int unknown = model.get("unk_id").isPresent()
                        ? id(model.get("unk_id"), bulk.tokens.size())
                        : SubwordVocabulary.NONE;
                return new Unigram(
                        vocabulary,
                        bulk.scores(),
                        unknown,
                        model.get("byte_fallback").asBoolean(false));
            }
            case "BPE" -> {
                return bytePairs(model, vocabulary);
            }
            default -> throw model.get("type").unsupported(StageReader.WAY_OUT);
        }
    }

    private SubwordModel bytePairs(Config model, SubwordVocabulary vocabulary) {
        StageReader.allowOptions(
                model,
                "dropout",
                "unk_token",
                "continuing_subword_prefix",
                "end_of_word_suffix",
                "fuse_unk",
                "byte_fallback",
                "ignore_merges");
        if (model.get("dropout").asDouble(0) != 0) {
            throw model.get("dropout").unsupported("It makes the tokens random, for training. Set it to null.");
        }
        BytePairs.Spelling spelling = new BytePairs.Spelling(
                unknown(model, vocabulary),
                model.get("fuse_unk").asBoolean(false),
                model.get("byte_fallback").asBoolean(false),
                model.get("continuing_subword_prefix").asString(""),
                model.get("end_of_word_suffix").asString(""),
                model.get("ignore_merges").asBoolean(false));
        try {
            return new BytePairs(
                    vocabulary, MergeTable.ofHalves(vocabulary, bulk.mergeHalves, spelling.continuation()), spelling);
        } catch (InvalidInputException e) {
            throw model.get("merges").invalid("is damaged: " + e.getMessage());
        }
    }

    private static int unknown(Config model, SubwordVocabulary vocabulary) {
        return model.get("unk_token").isPresent()
                ? vocabulary.find(model.get("unk_token").asString())
                : SubwordVocabulary.NONE;
    }

    private static void readPostProcessor(Config stage, TokenizerParts parts) {
        String type = stage.get("type").asString();
        if (type.equals("Sequence")) {
            StageReader.allowOptions(stage, "processors");
            stage.get("processors").elements().forEach(each -> readPostProcessor(each, parts));
            return;
        }
        boolean trims = type.equals("ByteLevel") || type.equals("RobertaProcessing");
        if ((trims && parts.trimming != OffsetTrimming.NONE)
                || (!type.equals("ByteLevel") && parts.template != TokenTemplate.NONE)) {
            throw stage.get("type").unsupported("An earlier post-processor does the same work.");
        }
        if (trims) {
            parts.trimming = OffsetTrimming.of(
                    stage.get("trim_offsets").asBoolean(true),
                    stage.get("add_prefix_space").asBoolean(true));
        }
        switch (type) {
            case "ByteLevel" -> StageReader.allowByteLevelOptions(stage);
            case "BertProcessing" -> {
                StageReader.allowOptions(stage, "cls", "sep");
                parts.template = TokenTemplate.bert(idBesideToken(stage.get("cls")), idBesideToken(stage.get("sep")));
            }
            case "RobertaProcessing" -> {
                StageReader.allowOptions(stage, "cls", "sep", "trim_offsets", "add_prefix_space");
                parts.template =
                        TokenTemplate.roberta(idBesideToken(stage.get("cls")), idBesideToken(stage.get("sep")));
            }
            case "TemplateProcessing" -> {
                StageReader.allowOptions(stage, "single", "pair", "special_tokens");
                Config tokens = stage.get("special_tokens");
                parts.template = new TokenTemplate(
                        slots(stage.get("single"), tokens, List.of("A")),
                        slots(stage.get("pair"), tokens, List.of("A", "B")));
            }
            default -> throw stage.get("type").unsupported(StageReader.WAY_OUT);
        }
    }

    private static List<TokenTemplate.TemplateSlot> slots(Config template, Config tokens, List<String> texts) {
        List<TokenTemplate.TemplateSlot> slots = new ArrayList<>();
        List<String> placed = new ArrayList<>();
        for (Config piece : template.elements()) {
            Config slot = piece.get("Sequence").or(piece.get("SpecialToken"));
            String name = slot.get("id").asString();
            int type = id(slot.get("type_id"), Integer.MAX_VALUE);
            if (piece.get("Sequence").isPresent()) {
                placed.add(name);
                slots.add(TokenTemplate.TemplateSlot.text(texts.indexOf(name), type));
            } else if (tokens.get(name).isPresent()) {
                tokens.get(name)
                        .get("ids")
                        .elements()
                        .forEach(id -> slots.add(TokenTemplate.TemplateSlot.token(id(id, Integer.MAX_VALUE), type)));
            } else {
                throw tokens.get(name).invalid("is missing");
            }
        }
        if (!placed.stream().sorted().toList().equals(texts)) {
            throw template.invalid("must have each of the sequences " + texts + " once");
        }
        return slots;
    }

    private static int idBesideToken(Config pair) {
        if (pair.elements().size() != 2) {
            throw pair.invalid("must be a token and its id");
        }
        return id(pair.elements().get(1), Integer.MAX_VALUE);
    }

    private static int id(Config id, int limit) {
        if (id.asInt() < 0 || id.asInt() >= limit) {
            throw id.invalid("must be from 0 to " + (limit - 1) + ", not " + id.asInt());
        }
        return id.asInt();
    }
}
