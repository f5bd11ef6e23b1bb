package dev.weft;

import dev.weft.internal.graph.Node;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;

/** The Fourier transforms of {@link Tensor}, which are NumPy's. They take n log n steps at any length. */
public abstract class FourierOperations extends SortingOperations {
    FourierOperations(Graph graph, Node node, Shape shape) {
        super(graph, node, shape);
    }

    /** Returns the complex spectrum of floats or complex numbers. */
    public final Tensor fft(int axis) {
        return along("fft", axis).fft();
    }

    /** As {@link #fft(int)}, after cutting the axis or extending it with zeros. */
    public final Tensor fft(int axis, long length) {
        return along("fft", axis).fft(Dim.of(length));
    }

    /** Undoes {@link #fft(int)}. */
    public final Tensor ifft(int axis) {
        return along("ifft", axis).ifft();
    }

    /** As {@link #ifft(int)}, after cutting the axis or extending it with zeros. */
    public final Tensor ifft(int axis, long length) {
        return along("ifft", axis).ifft(Dim.of(length));
    }

    /** Returns the first {@code n / 2 + 1} frequencies of n floats, which determine the others. */
    public final Tensor rfft(int axis) {
        return along("rfft", axis).rfft();
    }

    /** As {@link #rfft(int)}, after cutting the axis or extending it with zeros. */
    public final Tensor rfft(int axis, long length) {
        return along("rfft", axis).rfft(Dim.of(length));
    }

    /** Undoes {@link #rfft(int)} for a signal of even length. */
    public final Tensor irfft(int axis) {
        return along("irfft", axis).irfft();
    }

    /** Undoes {@link #rfft(int)} for a signal of the given length. */
    public final Tensor irfft(int axis, long length) {
        return along("irfft", axis).irfft(Dim.of(length));
    }
}
