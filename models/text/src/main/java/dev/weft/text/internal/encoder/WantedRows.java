package dev.weft.text.internal.encoder;

import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;
import static dev.weft.shape.Axis.AXIS_2;

import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.shape.Dim;
import dev.weft.text.internal.encoder.EncoderAxes.Token;
import org.jspecify.annotations.Nullable;

/**
 * The tokens whose states a layer must compute. Every token gives keys and values, but the last layer need do nothing
 * more for a token whose state nobody reads.
 *
 * @param places their places in the batch, or null for all
 */
record WantedRows<R>(Dim<R> dim, @Nullable Tensor1<R> places) {
    Tensor1<R> of(Tensor1<Token> values) {
        return places == null ? values.as(dim) : values.gather(AXIS_0, places);
    }

    <A, W> Tensor3<A, R, W> of(Tensor3<A, Token, W> rows) {
        return places == null ? rows.as(rows.dim(AXIS_0), dim, rows.dim(AXIS_2)) : rows.gather(AXIS_1, places);
    }

    <W> Tensor2<R, W> of(Tensor2<Token, W> rows) {
        return places == null ? rows.as(dim, rows.dim(AXIS_1)) : rows.gather(AXIS_0, places);
    }
}
