package dev.weft;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Scans;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Sorting;
import dev.weft.internal.ops.Spectra;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.shape.Dim;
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

    /** Sorts in ascending order. Equal elements keep their order, and NaN is the largest. */
    public S sort() {
        return sort(SortOrder.ASCENDING);
    }

    /** Sorts. Equal elements keep their order, and NaN is the largest. */
    public S sort(SortOrder order) {
        return source.like(first("sort", length(), order).values());
    }

    /** Returns the i64 positions from which {@link #sort()} takes its elements. */
    public S argsort() {
        return argsort(SortOrder.ASCENDING);
    }

    /** Returns the i64 positions from which {@link #sort(SortOrder)} takes its elements. */
    public S argsort(SortOrder order) {
        return source.like(first("argsort", length(), order).positions());
    }

    /** Returns the k largest elements, from the largest down, and their positions. Ties go to the lower position. */
    public TopK<S> topK(long k) {
        return topK(k, SortOrder.DESCENDING);
    }

    /** Returns the first k elements that a sort would give, and their positions. */
    public TopK<S> topK(long k, SortOrder order) {
        return topK(Size.of(k), order);
    }

    /** As {@link #topK(long, SortOrder)}, for a k that may be dynamic, such as {@code items.min(10)}. */
    public TopK<S> topK(Dim<?> k, SortOrder order) {
        return topK(k.size(), order);
    }

    /** Returns the complex spectrum of floats or complex numbers. */
    public S fft() {
        return fft(Dim.of(length()));
    }

    /** As {@link #fft()}, after cutting the axis or extending it with zeros. */
    public S fft(Dim<?> length) {
        return complex(spectra("fft", length.size()).forward(signal("fft")));
    }

    /** Undoes {@link #fft()}. */
    public S ifft() {
        return ifft(Dim.of(length()));
    }

    /** As {@link #ifft()}, after cutting the axis or extending it with zeros. */
    public S ifft(Dim<?> length) {
        return complex(spectra("ifft", length.size()).inverse(signal("ifft")));
    }

    /** Returns the first {@code n / 2 + 1} frequencies of n floats, which determine the others. */
    public S rfft() {
        return rfft(Dim.of(length()));
    }

    /** As {@link #rfft()}, after cutting the axis or extending it with zeros. */
    public S rfft(Dim<?> length) {
        Types.requireFloat("rfft", source.node());
        return complex(spectra("rfft", length.size()).oneSided(signal("rfft").re()));
    }

    /** Undoes {@link #rfft()} for a signal of even length. */
    public S irfft() {
        return irfft(Dim.of(length().minus(1).times(2)));
    }

    /** Undoes {@link #rfft()} for a signal of the given length. */
    public S irfft(Dim<?> length) {
        Node signal = spectra("irfft", length.size()).inverseOfOneSided(signal("irfft"));
        return source.like(source.builder().cast(signal, source.dtype().realType()));
    }

    private TopK<S> topK(Size k, SortOrder order) {
        Sorting.Sorted first = first("topK", k, order);
        return new TopK<>(source.like(first.values()), source.like(first.positions()));
    }

    private Sorting.Sorted first(String operation, Size count, SortOrder order) {
        return Sorting.first(source.builder(), operation, source.node(), axis, count, order == SortOrder.DESCENDING);
    }

    private Spectra spectra(String operation, Size length) {
        return new Spectra(source.builder(), operation, axis, length);
    }

    private Spectra.Signal signal(String operation) {
        return Spectra.Signal.of(source.builder(), operation, source.node());
    }

    private S complex(Spectra.Signal parts) {
        return source.like(parts.toComplex(source.builder()));
    }

    private Size length() {
        return source.node().dim(axis);
    }

    private S scan(Combiner combiner, ScanOption... options) {
        boolean exclusive = List.of(options).contains(ScanOption.EXCLUSIVE);
        boolean reverse = List.of(options).contains(ScanOption.REVERSE);
        return source.like(Scans.scan(source.builder(), combiner, source.node(), axis, exclusive, reverse));
    }
}
