package dev.weft.text.internal.tokenizer;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.subword.MergeTable;
import dev.weft.text.internal.subword.TokenList;
import java.io.IOException;
import java.util.Arrays;

/** Streams the tokens, scores and merges of a JSON file, which are nearly all of it. */
final class VocabularyReader implements Config.BulkReader {
    private static final int MAX_DIGITS = 19;

    final TokenList tokens = new TokenList();
    final TokenList mergeHalves = new TokenList();
    private double[] scores = new double[0];
    private boolean hasScores;
    private boolean hasMerges;

    boolean hasScores() {
        return hasScores;
    }

    boolean hasMerges() {
        return hasMerges;
    }

    double[] scores() {
        return Arrays.copyOf(scores, tokens.size());
    }

    @Override
    public boolean read(String key, JsonParser parser) throws IOException {
        boolean bulky = key.equals("vocab") || key.equals("merges");
        if (!bulky
                || !parser.currentToken().isStructStart()
                || !parser.getParsingContext().pathAsPointer().toString().equals("/model/" + key)) {
            return false;
        }
        if (key.equals("merges")) {
            hasMerges = true;
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                readMerge(parser);
            }
        } else if (parser.isExpectedStartArrayToken()) {
            hasScores = true;
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                readScoredToken(parser);
            }
        } else {
            for (String token = parser.nextFieldName(); token != null; token = parser.nextFieldName()) {
                parser.nextToken();
                readId(token, parser);
            }
        }
        return true;
    }

    /** Takes the id that the parser is at. */
    void readId(String token, JsonParser parser) throws IOException {
        expect(parser, parser.hasToken(JsonToken.VALUE_NUMBER_INT), "the id of a token");
        tokens.put(parser.getIntValue(), token.toCharArray(), 0, token.length());
    }

    private void readMerge(JsonParser parser) throws IOException {
        if (parser.hasToken(JsonToken.VALUE_STRING)) {
            char[] characters = parser.getTextCharacters();
            MergeTable.addHalves(
                    characters, parser.getTextOffset(), parser.getTextOffset() + parser.getTextLength(), mergeHalves);
            return;
        }
        expect(parser, parser.isExpectedStartArrayToken(), "a merge");
        readString(parser, mergeHalves);
        readString(parser, mergeHalves);
        expect(parser, parser.nextToken() == JsonToken.END_ARRAY, "the end of a merge");
    }

    private void readScoredToken(JsonParser parser) throws IOException {
        expect(parser, parser.isExpectedStartArrayToken(), "a token with its score");
        int id = tokens.size();
        readString(parser, tokens);
        if (id >= scores.length) {
            scores = Arrays.copyOf(scores, 2 * id + 1024);
        }
        expect(parser, parser.nextToken().isNumeric(), "a score");
        scores[id] = score(parser);
        expect(parser, parser.nextToken() == JsonToken.END_ARRAY, "the end of a token with its score");
    }

    /**
     * Divides the digits by a power of ten, as Hugging Face's reader does. That may round twice, and the last bit decides
     * between spellings of equal score. It is also several times as fast as rounding once.
     */
    private static double score(JsonParser parser) throws IOException {
        char[] characters = parser.getTextCharacters();
        int from = parser.getTextOffset();
        int to = from + parser.getTextLength();
        boolean negative = characters[from] == '-';
        long digits = 0;
        double divisor = 1;
        boolean inFraction = false;
        for (int at = negative ? from + 1 : from; at < to; at++) {
            char character = characters[at];
            if (character == '.') {
                inFraction = true;
            } else if (character > '9' || to - from > MAX_DIGITS + 1 || digits > Long.MAX_VALUE / 10 - 1) {
                return parser.getDoubleValue();
            } else {
                digits = digits * 10 + (character - '0');
                divisor *= inFraction ? 10 : 1;
            }
        }
        return (negative ? -digits : digits) / divisor;
    }

    private static void readString(JsonParser parser, TokenList list) throws IOException {
        expect(parser, parser.nextToken() == JsonToken.VALUE_STRING, "a token");
        char[] characters = parser.getTextCharacters();
        list.add(characters, parser.getTextOffset(), parser.getTextOffset() + parser.getTextLength());
    }

    private static void expect(JsonParser parser, boolean found, String what) throws JsonParseException {
        if (!found) {
            throw new JsonParseException(parser, "expected " + what);
        }
    }
}
