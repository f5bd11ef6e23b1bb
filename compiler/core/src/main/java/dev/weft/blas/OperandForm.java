package dev.weft.blas;

import dev.weft.array.DType;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;

/**
 * All that a compiled routine knows of an operand. Lengths, offsets and strides are dynamic dimensions.
 *
 * @param storage numbers the distinct storages of a call, so views of one storage have the same
 * @param axes the name of each axis's length
 */
record OperandForm(Placement placement, DType dtype, int storage, List<String> axes) {
    enum Placement {
        /** A value that the caller passes or receives, which has no storage. */
        NUMBER,
        /** All of its storage, in order. */
        WHOLE,
        /** Contiguous, from an offset. */
        DENSE,
        STRIDED
    }

    static String capacityName(int storage) {
        return "capacity" + storage;
    }

    static String offsetName(int operand) {
        return "offset" + operand;
    }

    /** Dimensions are never negative, so a stride is the difference of two, of which one is zero. */
    static String strideName(int operand, int axis, boolean backward) {
        return (backward ? "backward" : "forward") + operand + "_" + axis;
    }

    static String numberName(int operand) {
        return "number" + operand;
    }

    /** Returns the reals to an element. */
    int parts() {
        return dtype.isComplex() ? 2 : 1;
    }

    /** Returns the shape in reals. */
    List<Size> shape() {
        List<Size> shape = new ArrayList<>(axes.stream().map(Size::symbol).toList());
        if (dtype.isComplex()) {
            shape.add(Size.of(2));
        }
        return shape;
    }
}
