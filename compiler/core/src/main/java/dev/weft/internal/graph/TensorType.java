package dev.weft.internal.graph;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Size;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;

/** An element type and a symbolic shape. */
public record TensorType(DType dtype, List<Size> shape) {
    public TensorType {
        shape = List.copyOf(shape);
    }

    public static TensorType of(NdArray array) {
        return new TensorType(array.dtype(), Size.listOf(array.shape()));
    }

    public int rank() {
        return shape.size();
    }

    /** Returns the number of elements. */
    public Size count() {
        return Size.product(shape);
    }

    public boolean isStatic() {
        return Lists.all(shape, Size::isConstant);
    }

    public boolean mentionsAny(Collection<String> names) {
        return Lists.any(shape, size -> !Collections.disjoint(size.symbols(), names));
    }

    /** Returns the type of one element along the first axis. */
    public TensorType row() {
        return new TensorType(dtype, shape.subList(1, rank()));
    }

    /** Returns the type that has so many rows of this one. */
    public TensorType stacked(Size rows) {
        return new TensorType(dtype, Lists.concat(List.of(rows), shape));
    }

    public TensorType withSizes(UnaryOperator<Size> replacement) {
        return new TensorType(dtype, Lists.map(shape, replacement));
    }

    /** Tells whether two lists of types differ at most in their sizes. */
    static boolean areAlike(List<TensorType> first, List<TensorType> second) {
        UnaryOperator<TensorType> outline = type -> type.withSizes(size -> Size.ONE);
        return Lists.map(first, outline).equals(Lists.map(second, outline));
    }

    /** Returns the shape under a binding of the dynamic dimensions. */
    public long[] evaluate(ToLongFunction<String> bindings) {
        long[] lengths = new long[shape.size()];
        Arrays.setAll(lengths, axis -> shape.get(axis).evaluate(bindings));
        return lengths;
    }

    @Override
    public String toString() {
        return dtype.toString() + shape;
    }
}
