package dev.weft.internal.host;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.JsonValue;
import dev.weft.pattern.Re2Pattern;
import java.util.ArrayList;
import java.util.List;

/** Cuts each text into tokens: the matches of a pattern, or what is left between the matches of each separator in turn. */
final class PatternTokeniser implements HostOperation {
    private static final String START_MARK = "\u0002";
    private static final String END_MARK = "\u0003";

    /** A match that is too short is read again from its second character, so this bounds how often. */
    private static final int LONGEST_MINIMUM = 256;

    private final List<Re2Pattern> patterns;
    private final boolean separating;
    private final int shortest;
    private final boolean marked;
    private final String padding;

    private record Stretch(int from, int to) {}

    PatternTokeniser(JsonValue settings) {
        patterns = settings.get("patterns").list(pattern -> new Re2Pattern(pattern.asString()));
        separating = settings.get("separating").asBoolean();
        shortest = settings.get("shortest").asInt();
        marked = settings.get("marked").asBoolean();
        padding = settings.get("padding").asString();
        if (shortest < 1 || shortest > LONGEST_MINIMUM) {
            throw new InvalidInputException(
                    "the shortest token must have 1 to " + LONGEST_MINIMUM + " characters, not " + shortest);
        }
    }

    @Override
    public List<NdArray> apply(List<NdArray> operands, Lexicon lexicon) {
        NdArray tokens = new RaggedRows(operands.get(0), lexicon, this::tokens).padded(lexicon.code(padding));
        if (!marked || tokens.dim(-1) > 2) {
            return List.of(tokens);
        }
        // Where no text has a token, ONNX Runtime leaves out the marks too.
        long[] shape = tokens.shape();
        shape[shape.length - 1] = 0;
        return List.of(NdArray.of(new long[0], shape));
    }

    private List<String> tokens(String text) {
        int[] characters = text.codePoints().toArray();
        List<Stretch> stretches = List.of(new Stretch(0, characters.length));
        for (Re2Pattern pattern : patterns) {
            List<Stretch> found = new ArrayList<>();
            for (Stretch within : stretches) {
                if (separating) {
                    found.addAll(between(pattern, characters, within));
                } else {
                    found.addAll(matches(pattern, characters, within, shortest));
                }
            }
            stretches = found;
        }
        List<String> tokens = new ArrayList<>(stretches.size() + 2);
        for (Stretch token : stretches) {
            tokens.add(new String(characters, token.from(), token.to() - token.from()));
        }
        if (marked) {
            tokens.add(0, START_MARK);
            tokens.add(END_MARK);
        }
        return tokens;
    }

    private List<Stretch> between(Re2Pattern separator, int[] characters, Stretch within) {
        List<Stretch> gaps = new ArrayList<>();
        int start = within.from();
        for (Stretch match : matches(separator, characters, within, 0)) {
            gaps.add(new Stretch(start, match.from()));
            // An empty separator takes the character after it, as in ONNX Runtime.
            start = Math.max(match.to(), match.from() + 1);
        }
        gaps.add(new Stretch(start, within.to()));
        gaps.removeIf(gap -> gap.to() - gap.from() < shortest);
        return gaps;
    }

    private static List<Stretch> matches(Re2Pattern pattern, int[] characters, Stretch within, int shortest) {
        List<Stretch> matches = new ArrayList<>();
        pattern.findAll(
                characters, within.from(), within.to(), shortest, (from, to) -> matches.add(new Stretch(from, to)));
        return matches;
    }
}
