package dev.weft.internal.kernel;

import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Moves between coordinates and row-major positions. */
public final class Layouts {
    private Layouts() {}

    public static Index flatten(List<Index> coordinates, List<Size> shape) {
        Size[] strides = new Size[shape.size()];
        for (int axis = strides.length - 1; axis >= 0; axis--) {
            strides[axis] = axis == strides.length - 1 ? Size.ONE : strides[axis + 1].times(shape.get(axis + 1));
        }
        IndexSum position = new IndexSum(Size.ZERO);
        for (int axis = 0; axis < strides.length; axis++) {
            position.add(coordinates.get(axis), strides[axis]);
        }
        return IndexSimplifier.recombine(position.toIndex());
    }

    /** Returns the row-major position of an iteration in a nest of loops. */
    public static Index flatten(List<Var> loops) {
        return flatten(Index.listOf(loops), Var.extents(loops));
    }

    public static List<Index> unflatten(Index position, List<Size> shape) {
        List<Index> coordinates = new ArrayList<>(Collections.nCopies(shape.size(), Index.ZERO));
        int outermost = 0;
        while (outermost < shape.size() && shape.get(outermost).is(1)) {
            outermost++;
        }
        Size stride = Size.ONE;
        for (int axis = shape.size() - 1; axis >= outermost; axis--) {
            Index quotient = position.floorDiv(stride);
            coordinates.set(axis, axis == outermost ? quotient : quotient.mod(shape.get(axis)));
            stride = stride.times(shape.get(axis));
        }
        return coordinates;
    }

    /** Returns the coordinates of the same row-major position in another shape. */
    public static List<Index> reshape(List<Index> coordinates, List<Size> from, List<Size> to) {
        // Runs of axes with equal products map to each other alone, which keeps divisions local.
        Size leading = Size.ONE;
        for (int i = 1; i < from.size(); i++) {
            leading = leading.times(from.get(i - 1));
            Size matched = Size.ONE;
            for (int j = 1; j < to.size(); j++) {
                matched = matched.times(to.get(j - 1));
                if (leading.equals(matched)) {
                    List<Index> result = new ArrayList<>(
                            unflatten(flatten(coordinates.subList(0, i), from.subList(0, i)), to.subList(0, j)));
                    result.addAll(reshape(
                            coordinates.subList(i, from.size()),
                            from.subList(i, from.size()),
                            to.subList(j, to.size())));
                    return result;
                }
            }
        }
        return unflatten(flatten(coordinates, from), to);
    }
}
