package dev.weft.nn;

import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;

import dev.weft.Tensor;
import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.shape.Dim;

/**
 * A table of vectors, {@code weight} [count, width], in which integers look up rows. An index out of range fails the
 * run. The vectors have the table's type, so mixed precision casts them afterwards.
 *
 * @param <W> the name of the vectors' axis
 */
public final class Embedding<W> extends Layer {
    private final Dim<W> width;
    private final Parameter weight;

    /** Creates a table of standard normal values. */
    public Embedding(long count, long width, Initializer initializer) {
        this(count, Dim.of(width), initializer);
    }

    /** Creates a table of standard normal values. */
    public Embedding(long count, Dim<W> width, Initializer initializer) {
        this.width = width;
        this.weight = parameter("weight", Parameter.of(initializer.normal(1, count, width.length())));
    }

    /** Returns the table, to which a model may tie its head: {@code parameter("lm_head.weight", table.weight())}. */
    public Parameter weight() {
        return weight;
    }

    /** Maps indices [...] to vectors [..., width]. */
    public Tensor forward(Tensor indices) {
        return weight.lookUp(indices);
    }

    /** Looks up each index. */
    public <A> Tensor2<A, W> forward(Tensor1<A> indices) {
        return forward(indices.untyped()).as(indices.dim(AXIS_0), width);
    }

    /** Looks up each index. */
    public <A, B> Tensor3<A, B, W> forward(Tensor2<A, B> indices) {
        return forward(indices.untyped()).as(indices.dim(AXIS_0), indices.dim(AXIS_1), width);
    }
}
