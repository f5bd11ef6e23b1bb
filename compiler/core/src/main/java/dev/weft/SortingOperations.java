package dev.weft;

import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Distinct;
import dev.weft.internal.ops.Filtering;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Sorting;
import dev.weft.shape.Shape;

/**
 * The operations of {@link Tensor} that sort, search and filter. Equal elements keep their order, and NaN is the largest.
 * Where the data decide a result's length, it is a dynamic dimension that each run finds.
 */
public abstract class SortingOperations extends MovementOperations {
    SortingOperations(Graph graph, Node node, Shape shape) {
        super(graph, node, shape);
    }

    /** Sorts along an axis in ascending order. */
    public final Tensor sort(int axis) {
        return along("sort", axis).sort();
    }

    /** Sorts along an axis. */
    public final Tensor sort(int axis, SortOrder order) {
        return along("sort", axis).sort(order);
    }

    /** Returns the i64 positions that sort an axis in ascending order. */
    public final Tensor argsort(int axis) {
        return along("argsort", axis).argsort();
    }

    /** Returns the i64 positions that sort an axis. */
    public final Tensor argsort(int axis, SortOrder order) {
        return along("argsort", axis).argsort(order);
    }

    /** Returns the k largest elements along an axis, from the largest down, and their positions. */
    public final TopK<Tensor> topK(int axis, long k) {
        return along("topK", axis).topK(k);
    }

    /** Returns the first k elements that a sort would give, and their positions. */
    public final TopK<Tensor> topK(int axis, long k, SortOrder order) {
        return along("topK", axis).topK(k, order);
    }

    /** As {@link #searchSorted(Tensor, Side)}, before equal elements. */
    public final Tensor searchSorted(Tensor values) {
        return searchSorted(values, Side.LEFT);
    }

    /**
     * Returns the i64 position at which each value would keep this tensor's last axis ascending. A vector serves values of
     * any shape; otherwise the two must match on every other axis.
     */
    public final Tensor searchSorted(Tensor values, Side side) {
        return values.like(Sorting.search(builder(), node(), operand("searchSorted", values), side == Side.RIGHT));
    }

    /** Returns the i64 coordinates of the elements that are not zero, in row-major order, as {@code [rank, count]}. */
    public final Tensor nonZero() {
        return graph().wrap(Filtering.nonZero(builder(), "nonZero", node()));
    }

    /** Returns a vector of the elements at which a bool mask is true, in row-major order. The mask broadcasts. */
    public final Tensor maskedSelect(Tensor mask) {
        return graph().wrap(Filtering.select(builder(), "maskedSelect", node(), operand("maskedSelect", mask)));
    }

    /** Keeps the positions of an axis at which a bool vector of its length is true. */
    public final Tensor compress(int axis, Tensor mask) {
        return like(
                Filtering.compress(builder(), "compress", node(), axis("compress", axis), operand("compress", mask)));
    }

    /** Returns the distinct elements as an ascending vector. The inverse has this tensor's shape. */
    public final Unique<Tensor, Tensor> unique() {
        Unique<Tensor, Tensor> flat =
                graph().wrap(Filtering.flat(builder(), node())).unique(0);
        return new Unique<>(flat.values(), flat.indices(), flat.inverse().reshape(shape()), flat.counts());
    }

    /** Keeps the distinct slices of an axis, in the order of their first elements that differ. The inverse is a vector. */
    public final Unique<Tensor, Tensor> unique(int axis) {
        int along = axis("unique", axis);
        Distinct found = Distinct.along(builder(), "unique", node(), along);
        return new Unique<>(
                like(Indexing.takeUnchecked(builder(), node(), along, found.firsts())),
                graph().wrap(found.firsts()),
                graph().wrap(found.inverse()),
                graph().wrap(found.counts()));
    }
}
