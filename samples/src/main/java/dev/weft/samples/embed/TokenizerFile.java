package dev.weft.samples.embed;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a tokenizer's file says.
 *
 * @param verbatimTokens tokens that are never split, looked for in the text as given
 * @param normalizedTokens tokens that are never split, looked for in the normalized text
 */
record TokenizerFile(
        Map<String, Integer> vocabulary,
        BertText text,
        List<String> verbatimTokens,
        List<String> normalizedTokens,
        String unknownToken,
        String continuationPrefix,
        int maxWordLength) {
    private static final Pattern CAPITALIZED_WORD = Pattern.compile("[A-Z][a-z]*");

    static TokenizerFile read(Path file) throws IOException {
        try {
            return file.toString().toLowerCase(Locale.ROOT).endsWith(".json") ? readJson(file) : readWordList(file);
        } catch (JsonProcessingException e) {
            throw new InvalidInputException(file + " is not a tokenizer's JSON: " + e.getOriginalMessage(), e);
        }
    }

    private static TokenizerFile readWordList(Path file) throws IOException {
        List<String> tokens = new String(Files.readAllBytes(file), StandardCharsets.UTF_8)
                .lines()
                .toList();
        Map<String, Integer> vocabulary = new HashMap<>();
        for (int id = 0; id < tokens.size(); id++) {
            vocabulary.put(tokens.get(id).stripTrailing(), id);
        }
        // The list has no settings, but only a model that tells cases apart has words with capitals.
        boolean uncased = tokens.stream().noneMatch(CAPITALIZED_WORD.asMatchPredicate());
        List<String> special = Stream.of("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
                .filter(vocabulary::containsKey)
                .toList();
        return new TokenizerFile(
                vocabulary, new BertText(true, true, uncased, uncased), special, List.of(), "[UNK]", "##", 100);
    }

    private static TokenizerFile readJson(Path file) throws IOException {
        Map<String, Integer> vocabulary = new HashMap<>();
        Map<String, String> settings = new HashMap<>();
        try (JsonParser json = new JsonFactory().createParser(file.toFile())) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token.isScalarValue() && token != JsonToken.VALUE_NULL) {
                    String path = json.getParsingContext().pathAsPointer().toString();
                    if (path.startsWith("/model/vocab/") && token == JsonToken.VALUE_NUMBER_INT) {
                        vocabulary.put(json.currentName(), json.getIntValue());
                    } else {
                        settings.put(path, json.getText());
                    }
                }
            }
        }
        if (!"WordPiece".equals(settings.getOrDefault("/model/type", "WordPiece"))
                || !"BertNormalizer".equals(settings.get("/normalizer/type"))) {
            throw new InvalidInputException(
                    file + " is not a WordPiece tokenizer with BERT's normalizer, the only kind that this sample has");
        }
        boolean lowercase = flag(settings, "/normalizer/lowercase", true);
        BertText text = new BertText(
                flag(settings, "/normalizer/clean_text", true),
                flag(settings, "/normalizer/handle_chinese_chars", true),
                flag(settings, "/normalizer/strip_accents", lowercase),
                lowercase);
        List<String> verbatim = new ArrayList<>();
        List<String> normalized = new ArrayList<>();
        for (int i = 0; settings.containsKey("/added_tokens/" + i + "/id"); i++) {
            String entry = "/added_tokens/" + i;
            String content = settings.getOrDefault(entry + "/content", "");
            boolean normalize = flag(settings, entry + "/normalized", false);
            String token = normalize ? text.normalize(content) : content;
            (normalize ? normalized : verbatim).add(token);
            vocabulary.put(token, Integer.parseInt(settings.get(entry + "/id")));
        }
        return new TokenizerFile(
                vocabulary,
                text,
                verbatim,
                normalized,
                settings.getOrDefault("/model/unk_token", "[UNK]"),
                settings.getOrDefault("/model/continuing_subword_prefix", "##"),
                Integer.parseInt(settings.getOrDefault("/model/max_input_chars_per_word", "100")));
    }

    private static boolean flag(Map<String, String> settings, String path, boolean otherwise) {
        return Boolean.parseBoolean(settings.getOrDefault(path, String.valueOf(otherwise)));
    }
}
