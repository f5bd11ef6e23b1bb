package dev.weft.text.internal.encoder;

import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;
import static dev.weft.shape.Axis.AXIS_2;

import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.array.NdArray;
import dev.weft.shape.Dim;
import dev.weft.text.internal.encoder.EncoderAxes.Head;
import dev.weft.text.internal.encoder.EncoderAxes.Token;
import java.util.stream.IntStream;

/** What MPNet adds to the scores of attention: a learned number for each head and each bucket of distances. */
final class DistanceBias {
    static final int BUCKETS = 32;

    /** Each distance below this has a bucket to itself. Beyond it, two buckets share each doubling. */
    private static final int EXACT = 8;

    /** All distances from this one on share the last bucket of their direction. */
    private static final int FAR = 128;

    private interface Offset {}

    private DistanceBias() {}

    /** Returns the bias of each token towards each, given their places 0, 1, 2 and so on. */
    static Tensor3<Head, Token, Token> of(WeightScope table, int tableRows, Dim<Head> heads, Tensor1<Token> places) {
        int[] buckets =
                IntStream.rangeClosed(-FAR, FAR).map(DistanceBias::bucket).toArray();
        Dim<Offset> offsets = Dim.of(buckets.length);
        Tensor1<Offset> bucketOfOffset =
                table.graph().constant(NdArray.of(buckets, buckets.length)).as(offsets);
        Tensor2<Head, Offset> near =
                table.lookUp(bucketOfOffset, tableRows, heads).transpose();

        Tensor1<Token> offset = places.concat(AXIS_0, places.flip(AXIS_0).rsub(-1));
        return diagonals(near.gather(AXIS_1, offset.maximum(-FAR).minimum(FAR).add(FAR)), places.dim(AXIS_0));
    }

    /**
     * Spreads values along the diagonals of a matrix. They are those of the offsets from 0 up, and then of the negative ones.
     * Repeating them and reading rows that are one shorter turns each row by one. That is a view, so no matrix is stored.
     */
    private static Tensor3<Head, Token, Token> diagonals(Tensor2<Head, Token> values, Dim<Token> tokens) {
        Dim<Token> offsets = values.dim(AXIS_1);
        Dim<Token> shorter = offsets.minus(1);
        return values.broadcast(AXIS_1, tokens)
                .mergeLast(tokens.times(offsets))
                .narrow(AXIS_1, 0, tokens.times(shorter))
                .splitLast(tokens, shorter)
                .narrow(AXIS_2, 0, tokens);
    }

    /** Returns the bucket of a key that lies so many tokens after its query. */
    private static int bucket(int offset) {
        int distance = Math.abs(offset);
        int halfDoublings = 31 - Integer.numberOfLeadingZeros(distance * distance / (EXACT * EXACT));
        int inDirection = distance < EXACT ? distance : Math.min(EXACT + halfDoublings, BUCKETS / 2 - 1);
        return offset > 0 ? BUCKETS / 2 + inDirection : inDirection;
    }
}
