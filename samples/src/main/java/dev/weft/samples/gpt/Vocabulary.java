package dev.weft.samples.gpt;

import dev.weft.error.InvalidInputException;
import java.util.Arrays;

/** Numbers the distinct characters of a text. */
final class Vocabulary {
    private final int[] codePoints;

    Vocabulary(String text) {
        this.codePoints = text.codePoints().distinct().sorted().toArray();
    }

    int size() {
        return codePoints.length;
    }

    int[] encode(String text) {
        return text.codePoints().map(this::token).toArray();
    }

    String decode(int token) {
        return Character.toString(codePoints[token]);
    }

    private int token(int codePoint) {
        int token = Arrays.binarySearch(codePoints, codePoint);
        if (token < 0) {
            throw new InvalidInputException(String.format(
                    "the character U+%04X is not in the training text. Leave it out of the prompt.", codePoint));
        }
        return token;
    }
}
