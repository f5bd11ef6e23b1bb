package dev.weft.text.internal.encoder;

import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;

import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.shape.Dim;
import dev.weft.text.internal.encoder.EncoderAxes.Head;
import dev.weft.text.internal.encoder.EncoderAxes.HeadWidth;
import dev.weft.text.internal.encoder.EncoderAxes.Hidden;
import dev.weft.text.internal.folder.Config;

/** How a state divides among the heads of attention. */
record AttentionHeads(Dim<Hidden> hidden, Dim<Head> count, Dim<HeadWidth> width) {
    static AttentionHeads of(Config hiddenSize, Config heads) {
        if (hiddenSize.asCount() % heads.asCount() != 0) {
            throw heads.invalid("must divide the hidden size, " + hiddenSize.asCount());
        }
        return new AttentionHeads(
                Dim.of(hiddenSize.asCount()), Dim.of(heads.asCount()), Dim.of(hiddenSize.asCount() / heads.asCount()));
    }

    <R> Tensor3<Head, R, HeadWidth> split(Tensor2<R, Hidden> rows) {
        return rows.splitLast(count, width).swap(AXIS_0, AXIS_1);
    }

    <R> Tensor2<R, Hidden> merge(Tensor3<Head, R, HeadWidth> heads) {
        return heads.swap(AXIS_0, AXIS_1).mergeLast(hidden);
    }
}
