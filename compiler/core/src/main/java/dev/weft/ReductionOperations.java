package dev.weft;

import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.function.Function;

/** The operations of {@link Tensor} that combine the elements along axes: reductions, softmax and scans. */
public abstract class ReductionOperations extends AbstractTensor<Tensor> {
    ReductionOperations(Graph graph, Node node, Shape shape) {
        super(graph, node, shape);
    }

    /** Returns one dimension. */
    public final Dim<?> dim(int axis) {
        return shape().dim(axis);
    }

    /** Chooses an axis, for the operations of {@link Along}. */
    public final Along<Tensor, Tensor> along(int axis) {
        return along("along", axis);
    }

    /** Chooses several axes, for the operations of {@link AlongAxes}. */
    public final AlongAxes<Tensor, Tensor> along(int... axes) {
        return over("along", axes);
    }

    /** Returns the sum, or 0 if there are no elements. Integers keep their type and wrap. */
    public final Tensor sum(int... axes) {
        return over("sum", axes).sum();
    }

    /** As {@link #sum(int...)} over one axis, which may stay with size 1. */
    public final Tensor sum(int axis, boolean keepDims) {
        return keepDims ? sum(axis).unsqueeze(axis) : sum(axis);
    }

    /** Returns the product, or 1 if there are no elements. */
    public final Tensor prod(int... axes) {
        return over("prod", axes).prod();
    }

    /** As {@link #prod(int...)} over one axis, which may stay with size 1. */
    public final Tensor prod(int axis, boolean keepDims) {
        return keepDims ? prod(axis).unsqueeze(axis) : prod(axis);
    }

    /** Returns the mean. */
    public final Tensor mean(int... axes) {
        return over("mean", axes).mean();
    }

    /** As {@link #mean(int...)} over one axis, which may stay with size 1. */
    public final Tensor mean(int axis, boolean keepDims) {
        return keepDims ? mean(axis).unsqueeze(axis) : mean(axis);
    }

    /** Returns the largest element, or NaN if there is one. An empty axis is an error. */
    public final Tensor max(int... axes) {
        return over("max", axes).max();
    }

    /** As {@link #max(int...)} over one axis, which may stay with size 1. */
    public final Tensor max(int axis, boolean keepDims) {
        return keepDims ? max(axis).unsqueeze(axis) : max(axis);
    }

    /** Returns the smallest element, or NaN if there is one. An empty axis is an error. */
    public final Tensor min(int... axes) {
        return over("min", axes).min();
    }

    /** As {@link #min(int...)} over one axis, which may stay with size 1. */
    public final Tensor min(int axis, boolean keepDims) {
        return keepDims ? min(axis).unsqueeze(axis) : min(axis);
    }

    /** Returns the variance, divided by the count as in NumPy. */
    public final Tensor var(int... axes) {
        return over("var", axes).var();
    }

    /** As {@link #var(int...)} over one axis, which may stay with size 1. */
    public final Tensor var(int axis, boolean keepDims) {
        return keepDims ? var(axis).unsqueeze(axis) : var(axis);
    }

    /** Returns the standard deviation, the root of {@code var}. */
    public final Tensor std(int... axes) {
        return over("std", axes).std();
    }

    /** As {@link #std(int...)} over one axis, which may stay with size 1. */
    public final Tensor std(int axis, boolean keepDims) {
        return keepDims ? std(axis).unsqueeze(axis) : std(axis);
    }

    /** Returns the middle one of the sorted floats, or the mean of the two in the middle. It is NaN if any is. */
    public final Tensor median(int... axes) {
        return over("median", axes).median();
    }

    /** As {@link #median(int...)} over one axis, which may stay with size 1. */
    public final Tensor median(int axis, boolean keepDims) {
        return keepDims ? median(axis).unsqueeze(axis) : median(axis);
    }

    /** Returns the Euclidean norm. {@link AlongAxes#norm(double)} has the others. */
    public final Tensor norm(int... axes) {
        return over("norm", axes).norm();
    }

    /** As {@link #norm(int...)} over one axis, which may stay with size 1. */
    public final Tensor norm(int axis, boolean keepDims) {
        return keepDims ? norm(axis).unsqueeze(axis) : norm(axis);
    }

    /** Returns {@code log(sum(exp(x)))}, without overflow. */
    public final Tensor logsumexp(int... axes) {
        return over("logsumexp", axes).logsumexp();
    }

    /** As {@link #logsumexp(int...)} over one axis, which may stay with size 1. */
    public final Tensor logsumexp(int axis, boolean keepDims) {
        return keepDims ? logsumexp(axis).unsqueeze(axis) : logsumexp(axis);
    }

    /** Returns whether any element differs from zero. */
    public final Tensor any(int... axes) {
        return over("any", axes).any();
    }

    /** As {@link #any(int...)} over one axis, which may stay with size 1. */
    public final Tensor any(int axis, boolean keepDims) {
        return keepDims ? any(axis).unsqueeze(axis) : any(axis);
    }

    /** Returns whether every element differs from zero. */
    public final Tensor all(int... axes) {
        return over("all", axes).all();
    }

    /** As {@link #all(int...)} over one axis, which may stay with size 1. */
    public final Tensor all(int axis, boolean keepDims) {
        return keepDims ? all(axis).unsqueeze(axis) : all(axis);
    }

    /** Returns the i64 position of the first largest element, or of the first NaN. */
    public final Tensor argmax(int axis) {
        return along("argmax", axis).argmax();
    }

    /** As {@link #argmax(int)} over all elements, in row-major order. */
    public final Tensor argmax() {
        return untyped().flatten().argmax(0);
    }

    /** Returns the i64 position of the first smallest element, or of the first NaN. */
    public final Tensor argmin(int axis) {
        return along("argmin", axis).argmin();
    }

    /** As {@link #argmin(int)} over all elements, in row-major order. */
    public final Tensor argmin() {
        return untyped().flatten().argmin(0);
    }

    /** Returns {@code exp(x)}, scaled to sum to 1 along the axis. */
    public final Tensor softmax(int axis) {
        return along("softmax", axis).softmax();
    }

    /** Returns the logarithm of {@link #softmax}, without underflow. */
    public final Tensor logSoftmax(int axis) {
        return along("logSoftmax", axis).logSoftmax();
    }

    /** Returns the running sum. */
    public final Tensor cumsum(int axis, ScanOption... options) {
        return along("cumsum", axis).cumsum(options);
    }

    /** Returns the running product. */
    public final Tensor cumprod(int axis, ScanOption... options) {
        return along("cumprod", axis).cumprod(options);
    }

    /** Returns the running maximum. NaN propagates. */
    public final Tensor cummax(int axis, ScanOption... options) {
        return along("cummax", axis).cummax(options);
    }

    /** Returns the running minimum. NaN propagates. */
    public final Tensor cummin(int axis, ScanOption... options) {
        return along("cummin", axis).cummin(options);
    }

    final int axis(String operation, int axis) {
        return Axes.resolve(operation, node(), axis);
    }

    final Along<Tensor, Tensor> along(String operation, int axis) {
        return new Along<>(untyped(), axis(operation, axis), Function.identity());
    }

    private AlongAxes<Tensor, Tensor> over(String operation, int... axes) {
        return new AlongAxes<>(untyped(), Axes.resolveOrAll(operation, node(), axes), Function.identity());
    }
}
