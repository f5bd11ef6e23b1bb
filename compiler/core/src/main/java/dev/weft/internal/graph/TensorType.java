package dev.weft.internal.graph;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.function.ToLongFunction;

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
        return shape.stream().allMatch(Size::isConstant);
    }

    /** Returns the shape under a binding of the dynamic dimensions. */
    public long[] evaluate(ToLongFunction<String> bindings) {
        return shape.stream().mapToLong(size -> size.evaluate(bindings)).toArray();
    }

    @Override
    public String toString() {
        return dtype.toString() + shape;
    }
}
