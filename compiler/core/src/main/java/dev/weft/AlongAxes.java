package dev.weft;

import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Sorting;
import dev.weft.internal.size.Size;
import dev.weft.shape.Shape;
import java.util.List;
import java.util.function.Function;

/**
 * A tensor with some of its axes chosen, ready to be reduced or normalised over them.
 *
 * @param <S> the tensor's type
 * @param <R> the type that is left when the axes are removed
 */
public sealed class AlongAxes<S extends AbstractTensor<S>, R extends AbstractTensor<R>> permits Along {
    final S source;
    final List<Integer> axes;
    private final Function<Tensor, R> reducedType;

    AlongAxes(S source, List<Integer> axes, Function<Tensor, R> reducedType) {
        this.source = source;
        this.axes = axes;
        this.reducedType = reducedType;
    }

    /** Returns the sum, or 0 if there are no elements. Integers keep their type and wrap. */
    public final R sum() {
        return reduced(Reductions.sum(source.builder(), source.node(), axes));
    }

    /** Returns the product, or 1 if there are no elements. */
    public final R prod() {
        return reduced(Reductions.prod(source.builder(), source.node(), axes));
    }

    /** Returns the mean. */
    public final R mean() {
        return reduced(Reductions.mean(source.builder(), source.node(), axes));
    }

    /** Returns the largest element, or NaN if there is one. An empty axis is an error. */
    public final R max() {
        return reduced(Reductions.max(source.builder(), source.node(), axes));
    }

    /** Returns the smallest element, or NaN if there is one. An empty axis is an error. */
    public final R min() {
        return reduced(Reductions.min(source.builder(), source.node(), axes));
    }

    /** Returns the variance, divided by the count as in NumPy. */
    public final R var() {
        return var(0);
    }

    /** Returns the variance, divided by the count less a correction: 1 gives the sample variance. */
    public final R var(int correction) {
        return reduced(Reductions.variance(source.builder(), source.node(), axes, correction));
    }

    /** Returns the standard deviation, the root of {@code var}. */
    public final R std() {
        return std(0);
    }

    /** Returns the root of the variance, divided by the count less a correction: 1 gives the sample variance. */
    public final R std(int correction) {
        return reduced(Reductions.std(source.builder(), source.node(), axes, correction));
    }

    /** Returns the middle one of the sorted floats, or the mean of the two in the middle. It is NaN if any is. */
    public final R median() {
        return reduced(Sorting.median(source.builder(), source.node(), axes));
    }

    /** Returns the Euclidean norm of floats or complex numbers. */
    public final R norm() {
        return norm(2);
    }

    /**
     * Returns {@code sum(abs(x)^p)^(1/p)}. An infinite p gives the largest or smallest magnitude, and 0 the number of
     * elements that are not zero.
     */
    public final R norm(double p) {
        return reduced(Reductions.norm(source.builder(), source.node(), axes, p));
    }

    /** Returns {@code log(sum(exp(x)))}, without overflow. */
    public final R logsumexp() {
        return reduced(Reductions.logsumexp(source.builder(), source.node(), axes));
    }

    /** Returns whether any element differs from zero. */
    public final R any() {
        return reduced(Reductions.any(source.builder(), source.node(), axes));
    }

    /** Returns whether every element differs from zero. */
    public final R all() {
        return reduced(Reductions.all(source.builder(), source.node(), axes));
    }

    /** Returns {@code exp(x)}, scaled to sum to 1. Where every element is negative infinity, it gives NaN. */
    public final S softmax() {
        return source.like(Activations.softmax(source.builder(), source.node(), axes));
    }

    /** Returns the logarithm of {@link #softmax()}, without underflow. */
    public final S logSoftmax() {
        return source.like(Activations.logSoftmax(source.builder(), source.node(), axes));
    }

    /** Repeats a reduced value along the axes, back to the full shape: {@code x.sub(row.expand(row.mean()))}. */
    public final S expand(R reduced) {
        Node node = source.graph().nodeOf("expand", reduced);
        List<Size> shape = source.node().shape();
        Node fitted = Broadcasting.exactly(
                source.builder(),
                node,
                Axes.without(shape, axes),
                () -> "expand: " + reduced.shape() + " is not " + source.shape() + " without the axes " + axes);
        return source.like(source.builder().unreduce(fitted, axes, shape));
    }

    final R reduced(Node result) {
        Shape shape = Shape.of(Axes.without(source.shape().dims(), axes));
        return reducedType.apply(source.untyped().derive(result, shape));
    }
}
