package dev.weft.internal.host;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.io.HeapBudget;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The pieces of each text in an array, as codes. */
final class RaggedRows {
    private final long[] shape;
    private final long[][] rows;

    RaggedRows(NdArray codes, Lexicon lexicon, Function<String, List<String>> cut) {
        shape = codes.shape();
        rows = new long[(int) codes.size()][];
        for (int row = 0; row < rows.length; row++) {
            List<String> pieces = cut.apply(lexicon.text(codes.getLong(row)));
            rows[row] = new long[pieces.size()];
            Arrays.setAll(rows[row], piece -> lexicon.code(pieces.get(piece)));
        }
    }

    /** Returns the pieces along a new last axis, which is as long as the longest row. */
    NdArray padded(long padding) {
        int width = Arrays.stream(rows).mapToInt(row -> row.length).max().orElse(0);
        long[] wider = Arrays.copyOf(shape, shape.length + 1);
        wider[shape.length] = width;
        NdArray result = HeapBudget.allocate(DType.I64, wider, "the array of pieces");
        long[] codes = (long[]) result.data();
        Arrays.fill(codes, padding);
        for (int row = 0; row < rows.length; row++) {
            System.arraycopy(rows[row], 0, codes, row * width, rows[row].length);
        }
        return result;
    }

    NdArray lengths() {
        return NdArray.of(Arrays.stream(rows).mapToLong(row -> row.length).toArray(), shape);
    }
}
