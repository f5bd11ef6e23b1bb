package dev.weft;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Scans;
import dev.weft.internal.ops.Slicing;
import java.util.List;
import java.util.function.Function;

/**
 * A tensor with one of its axes chosen: the reductions, and the operations that need an order.
 *
 * @param <S> the tensor's type
 * @param <R> the type that is left when the axis is removed
 */
public final class Along<S extends AbstractTensor<S>, R extends AbstractTensor<R>> extends AlongAxes<S, R> {
    private final int axis;

    Along(S source, int axis, Function<Tensor, R> reducedType) {
        super(source, List.of(axis), reducedType);
        this.axis = axis;
    }

    /** Returns the i64 position of the first largest element, or of the first NaN. */
    public R argmax() {
        return reduced(Reductions.argmax(source.builder(), source.node(), axis));
    }

    /** Returns the i64 position of the first smallest element, or of the first NaN. */
    public R argmin() {
        return reduced(Reductions.argmin(source.builder(), source.node(), axis));
    }

    /** Returns the running sum. */
    public S cumsum(ScanOption... options) {
        return scan(Combiner.SUM, options);
    }

    /** Returns the running product. */
    public S cumprod(ScanOption... options) {
        return scan(Combiner.PRODUCT, options);
    }

    /** Returns the running maximum. NaN propagates. */
    public S cummax(ScanOption... options) {
        return scan(Combiner.MAX, options);
    }

    /** Returns the running minimum. NaN propagates. */
    public S cummin(ScanOption... options) {
        return scan(Combiner.MIN, options);
    }

    /** Reverses the order of the elements. */
    public S flip() {
        return source.like(source.builder().flip(source.node(), axis));
    }

    /** Moves each element forward, or back if the shift is negative. Those that leave one end enter at the other. */
    public S roll(long shift) {
        return source.like(Slicing.roll(source.builder(), source.node(), axis, shift));
    }

    /** Takes one position, and removes the axis. A negative index counts from the end. */
    public R select(long index) {
        return reduced(Slicing.select(source.builder(), source.node(), axis, index));
    }

    private S scan(Combiner combiner, ScanOption... options) {
        boolean exclusive = List.of(options).contains(ScanOption.EXCLUSIVE);
        boolean reverse = List.of(options).contains(ScanOption.REVERSE);
        return source.like(Scans.scan(source.builder(), combiner, source.node(), axis, exclusive, reverse));
    }
}
