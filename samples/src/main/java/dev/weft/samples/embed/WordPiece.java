package dev.weft.samples.embed;

import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The tokenizer of BERT and its descendants: each word becomes the longest pieces that the vocabulary has. */
public final class WordPiece {
    private final TokenizerFile file;
    private final Map<String, Integer> vocabulary;
    private final Pattern verbatimTokens;
    private final Pattern normalizedTokens;
    private final int unknown;
    private final int first;
    private final int last;

    private WordPiece(TokenizerFile file) {
        this.file = file;
        vocabulary = file.vocabulary();
        verbatimTokens = anyOf(file.verbatimTokens());
        normalizedTokens = anyOf(file.normalizedTokens());
        unknown = id(file.unknownToken());
        first = id("[CLS]");
        last = id("[SEP]");
    }

    /** Reads Hugging Face's {@code tokenizer.json}, or the {@code vocab.txt} of the original BERT. */
    public static WordPiece load(Path file) throws IOException {
        return new WordPiece(TokenizerFile.read(file));
    }

    /** Returns the ids of {@code [CLS]}, the text's pieces and {@code [SEP]}. Pieces beyond the limit are dropped. */
    public int[] encode(String text, int maxTokens) {
        if (maxTokens < 2) {
            throw new InvalidInputException("[CLS] and [SEP] alone are 2 tokens, but the limit is " + maxTokens);
        }
        List<Integer> ids = new ArrayList<>(List.of(first));
        split(
                text,
                verbatimTokens,
                ids,
                raw -> split(file.text().normalize(raw), normalizedTokens, ids, plain -> {
                    BertText.words(plain).forEach(word -> ids.addAll(pieces(word)));
                }));
        ids.add(Math.min(ids.size(), maxTokens - 1), last);
        return ids.stream().limit(maxTokens).mapToInt(Integer::intValue).toArray();
    }

    /** Adds the id of each whole token in the text, such as {@code [MASK]}, and hands on what lies between them. */
    private void split(String text, Pattern tokens, List<Integer> ids, Consumer<String> between) {
        Matcher token = tokens.matcher(text);
        int start = 0;
        while (token.find()) {
            between.accept(text.substring(start, token.start()));
            ids.add(id(token.group()));
            start = token.end();
        }
        between.accept(text.substring(start));
    }

    private List<Integer> pieces(String word) {
        if (word.codePointCount(0, word.length()) > file.maxWordLength()) {
            return List.of(unknown);
        }
        List<Integer> pieces = new ArrayList<>();
        int start = 0;
        while (start < word.length()) {
            String prefix = start == 0 ? "" : file.continuationPrefix();
            int end = word.length();
            while (end > start && !vocabulary.containsKey(prefix + word.substring(start, end))) {
                end--;
            }
            if (end == start) {
                return List.of(unknown);
            }
            pieces.add(id(prefix + word.substring(start, end)));
            start = end;
        }
        return pieces;
    }

    private int id(String token) {
        Integer id = vocabulary.get(token);
        if (id == null) {
            throw new InvalidInputException("the vocabulary has no " + token + ", so it is not one of BERT's kind");
        }
        return id;
    }

    private static Pattern anyOf(List<String> tokens) {
        String longestFirst = tokens.stream()
                .filter(token -> !token.isEmpty())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(Pattern::quote)
                .collect(Collectors.joining("|"));
        return Pattern.compile(longestFirst.isEmpty() ? "(?!)" : longestFirst);
    }
}
