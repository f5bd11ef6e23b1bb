package dev.weft.internal.host;

import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.internal.io.JsonValue;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Drops the texts that are stop words, and changes the case of the others. If none is left, one empty text is. */
final class TextNormaliser implements HostOperation {
    private enum LetterCase {
        LOWER,
        UPPER,
        NONE;

        /** Maps each character to one, whatever surrounds it and whatever the locale. */
        String of(String text) {
            if (this == NONE) {
                return text;
            }
            StringBuilder changed = new StringBuilder(text.length());
            for (int at = 0; at < text.length(); ) {
                int character = text.codePointAt(at);
                changed.appendCodePoint(
                        this == LOWER ? Character.toLowerCase(character) : Character.toUpperCase(character));
                at += Character.charCount(character);
            }
            return changed.toString();
        }
    }

    private final LetterCase resultCase;
    private final LetterCase comparedCase;
    private final Set<String> stopWords;

    /** Whether a stop word leaves an empty text, so that the others keep their places. */
    private final boolean keepsPlaces;

    TextNormaliser(JsonValue settings) {
        resultCase = settings.get("case").asEnum(LetterCase.class);
        comparedCase = settings.get("case_sensitive").asBoolean() ? LetterCase.NONE : LetterCase.LOWER;
        stopWords = new HashSet<>(settings.get("stop_words").list(word -> comparedCase.of(word.asString())));
        keepsPlaces = settings.get("keeps_places").asBoolean();
    }

    @Override
    public List<NdArray> apply(List<NdArray> operands, Lexicon lexicon) {
        NdArray codes = operands.get(0);
        long[] shape = codes.shape();
        if (!keepsPlaces && (shape.length == 0 || codes.dim(-1) != codes.size())) {
            throw new BadRequestException(
                    "stop words can be dropped from one row, but not from the shape " + Arrays.toString(shape));
        }
        long[] kept = new long[(int) codes.size()];
        int count = 0;
        for (int i = 0; i < kept.length; i++) {
            String text = lexicon.text(codes.getLong(i));
            if (stopWords.isEmpty() || !stopWords.contains(comparedCase.of(text))) {
                kept[count++] = lexicon.code(resultCase.of(text));
            } else if (keepsPlaces) {
                kept[count++] = lexicon.code("");
            }
        }
        if (count < kept.length) {
            kept = count == 0 ? new long[] {lexicon.code("")} : Arrays.copyOf(kept, count);
            shape[shape.length - 1] = kept.length;
        }
        return List.of(NdArray.of(kept, shape));
    }
}
