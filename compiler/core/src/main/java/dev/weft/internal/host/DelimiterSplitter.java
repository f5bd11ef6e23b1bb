package dev.weft.internal.host;

import dev.weft.array.NdArray;
import dev.weft.internal.io.JsonValue;
import java.util.ArrayList;
import java.util.List;

/** Cuts each text at a delimiter or, if that is empty, at runs of white space. It gives the pieces and their counts. */
final class DelimiterSplitter implements HostOperation {
    private final String delimiter;

    /** Negative where there is no limit. */
    private final long mostCuts;

    DelimiterSplitter(JsonValue settings) {
        delimiter = settings.get("delimiter").asString();
        mostCuts = settings.get("most_cuts").asLong();
    }

    @Override
    public List<NdArray> apply(List<NdArray> operands, Lexicon lexicon) {
        RaggedRows rows = new RaggedRows(operands.get(0), lexicon, this::pieces);
        return List.of(rows.padded(lexicon.code("")), rows.lengths());
    }

    private List<String> pieces(String whole) {
        String text = delimiter.isEmpty() ? whole.strip() : whole;
        List<String> pieces = new ArrayList<>();
        int start = 0;
        for (int cut = nextCut(text, 0); cut >= 0 && pieces.size() != mostCuts; cut = nextCut(text, start)) {
            pieces.add(text.substring(start, cut));
            start = cut + delimiter.length();
            while (delimiter.isEmpty() && Character.isWhitespace(text.charAt(start))) {
                start++;
            }
        }
        if (!text.isEmpty()) {
            pieces.add(text.substring(start));
        }
        return pieces;
    }

    private int nextCut(String text, int from) {
        if (!delimiter.isEmpty()) {
            return text.indexOf(delimiter, from);
        }
        for (int at = from; at < text.length(); at++) {
            if (Character.isWhitespace(text.charAt(at))) {
                return at;
            }
        }
        return -1;
    }
}
