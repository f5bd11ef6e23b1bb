package dev.weft.shape;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.Internal;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The dimensions of a tensor, outermost first. */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows @hidden on methods, but Error Prone does not.
public final class Shape {
    private final List<Dim<?>> dims;

    private Shape(List<? extends Dim<?>> dims) {
        this.dims = List.copyOf(dims);
    }

    /** Returns a shape of fixed lengths; with none, the shape of a scalar. */
    public static Shape of(long... lengths) {
        return ofSizes(Size.listOf(lengths));
    }

    /** Returns the shape with these dimensions. */
    public static Shape of(Dim<?> first, Dim<?>... rest) {
        List<Dim<?>> dims = new ArrayList<>();
        dims.add(first);
        Collections.addAll(dims, rest);
        return new Shape(dims);
    }

    /** Returns the shape with these dimensions. */
    public static Shape of(List<? extends Dim<?>> dims) {
        return new Shape(dims);
    }

    /**
     * Returns the shape with these symbolic sizes.
     *
     * @hidden
     */
    @Internal
    public static Shape ofSizes(List<Size> sizes) {
        return new Shape(sizes.stream().<Dim<?>>map(Dim::of).toList());
    }

    /** Returns the number of axes. */
    public int rank() {
        return dims.size();
    }

    /** Returns one dimension; a negative axis counts from the end. */
    public Dim<?> dim(int axis) {
        if (axis < -rank() || axis >= rank()) {
            throw new InvalidInputException("dim: shape " + this + " has no axis " + axis);
        }
        return dims.get(axis < 0 ? axis + rank() : axis);
    }

    /** Returns the dimensions, as an unmodifiable list. */
    public List<Dim<?>> dims() {
        return dims;
    }

    /** Tells whether any length is known only when a program runs. */
    public boolean isDynamic() {
        return dims.stream().anyMatch(Dim::isDynamic);
    }

    /** Returns the lengths of a shape that is not {@linkplain #isDynamic() dynamic}. */
    public long[] lengths() {
        return dims.stream().mapToLong(Dim::length).toArray();
    }

    /**
     * Returns the symbolic sizes.
     *
     * @hidden
     */
    @Internal
    public List<Size> sizes() {
        return dims.stream().map(Dim::size).toList();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape that && dims.equals(that.dims);
    }

    @Override
    public int hashCode() {
        return dims.hashCode();
    }

    @Override
    public String toString() {
        return dims.toString();
    }
}
