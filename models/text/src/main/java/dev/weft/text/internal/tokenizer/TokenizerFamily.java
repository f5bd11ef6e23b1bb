package dev.weft.text.internal.tokenizer;

import dev.weft.error.InvalidInputException;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.stage.Detokenizers;
import dev.weft.text.internal.stage.NormalForm;
import dev.weft.text.internal.stage.PreTokenizers;
import dev.weft.text.internal.subword.BytePairs;
import dev.weft.text.internal.subword.MergeTable;
import dev.weft.text.internal.subword.SubwordVocabulary;
import dev.weft.text.internal.subword.TokenList;
import dev.weft.text.internal.subword.WordPiece;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A kind of tokenizer whose stages are known from its name, for folders that hold only a vocabulary. */
enum TokenizerFamily {
    BERT(
            "bert distilbert electra mobilebert squeezebert convbert ernie",
            "unk [UNK] sep [SEP] pad [PAD] cls [CLS] mask [MASK]"),
    MPNET("mpnet", "bos <s> eos </s> unk [UNK] sep </s> pad <pad> cls <s> mask <mask>"),
    GPT2("gpt2 gpt_neo gptj gptbigcode gpt_bigcode", "bos <|endoftext|> eos <|endoftext|> unk <|endoftext|>"),
    QWEN2("qwen2 qwen3", "eos <|endoftext|> unk <|endoftext|> pad <|endoftext|>"),
    ROBERTA("roberta bart longformer", "bos <s> eos </s> unk <unk> sep </s> pad <pad> cls <s> mask <mask>");

    private final String names;
    private final String roles;

    TokenizerFamily(String names, String roles) {
        this.names = names;
        this.roles = roles;
    }

    /** Finds a family by the name of its tokenizer's class, or by a model's type. */
    static Optional<TokenizerFamily> named(String name) {
        String wanted = name.toLowerCase(Locale.ROOT);
        return Stream.of(values())
                .filter(family -> List.of(family.names.split(" ", -1)).contains(wanted))
                .findFirst();
    }

    boolean usesWordPiece() {
        return this == BERT || this == MPNET;
    }

    Map<String, AddedToken> defaultRoles() {
        Map<String, AddedToken> tokens = new HashMap<>();
        String[] words = roles.split(" ", -1);
        for (int i = 0; i < words.length; i += 2) {
            boolean takesSpace = this == MPNET && words[i].equals("mask");
            tokens.put(words[i], new AddedToken(words[i + 1], true, false, false, takesSpace, false));
        }
        return tokens;
    }

    /** Reads {@code vocab.txt}, or {@code vocab.json} and {@code merges.txt}. */
    TokenizerParts read(ModelFolder folder, TokenizerConfig config, Map<String, AddedToken> roles) throws IOException {
        TokenizerParts parts =
                usesWordPiece() ? wordPiece(folder, config.overrides(), roles) : bytePairs(folder, config.overrides());
        config.addTokens(roles, parts.added);
        Function<String, Integer> id =
                role -> parts.id(Objects.requireNonNull(roles.get(role)).content());
        Config settings = config.overrides();
        if (this == BERT) {
            parts.template = TokenTemplate.bert(id.apply("cls"), id.apply("sep"));
        } else if (this == MPNET || this == ROBERTA) {
            parts.template = TokenTemplate.roberta(id.apply("cls"), id.apply("sep"));
            parts.trimming = OffsetTrimming.of(
                    settings.get("trim_offsets").asBoolean(true),
                    settings.get("add_prefix_space").asBoolean(false));
        } else {
            Function<String, List<Integer>> wanted = role -> roles.containsKey(role)
                            && settings.get("add_" + role + "_token").asBoolean(false)
                    ? List.of(id.apply(role))
                    : List.of();
            parts.template = TokenTemplate.around(wanted.apply("bos"), wanted.apply("eos"));
        }
        return parts;
    }

    private static TokenizerParts wordPiece(ModelFolder folder, Config settings, Map<String, AddedToken> roles)
            throws IOException {
        Path file = folder.file("vocab.txt");
        TokenList tokens = new TokenList();
        TextFiles.lines(file).forEach(line -> tokens.add(line.stripTrailing()));
        SubwordVocabulary vocabulary = new SubwordVocabulary(tokens);
        String unknown = Objects.requireNonNull(roles.get("unk")).content();
        if (vocabulary.find(unknown) == SubwordVocabulary.NONE) {
            throw folder.damaged(new InvalidInputException(file + " lacks the token " + unknown));
        }
        TokenizerParts parts = new TokenizerParts(new WordPiece(vocabulary, vocabulary.find(unknown), "##", 100));
        parts.normaliser = new StageReader(settings).bertNormaliser(Config.absent(file));
        parts.preTokenizer = PreTokenizers.bert();
        parts.decoder = Detokenizers.wordPiece("##", true);
        return parts;
    }

    private TokenizerParts bytePairs(ModelFolder folder, Config settings) throws IOException {
        VocabularyReader reader = new VocabularyReader();
        Config.read(folder.file("vocab.json"), (token, parser) -> {
            reader.readId(token, parser);
            return true;
        });
        SubwordVocabulary vocabulary = new SubwordVocabulary(reader.tokens);
        List<String> merges = TextFiles.lines(folder.file("merges.txt")).stream()
                .filter(line -> !line.startsWith("#version") && !line.isEmpty())
                .toList();
        MergeTable rules = MergeTable.ofLines(vocabulary, merges);
        TokenizerParts parts = new TokenizerParts(new BytePairs(vocabulary, rules, BytePairs.Spelling.ofBytes(false)));
        boolean leadingSpace = settings.get("add_prefix_space").asBoolean(false);
        parts.preTokenizer = PreTokenizers.byteLevel(leadingSpace, this != QWEN2);
        if (this == QWEN2) {
            parts.normaliser = NormalForm.NFC;
            parts.preTokenizer = PreTokenizers.isolating(WordPatterns.QWEN2).then(parts.preTokenizer);
        }
        parts.decoder = Detokenizers.BYTE_LEVEL;
        return parts;
    }
}
