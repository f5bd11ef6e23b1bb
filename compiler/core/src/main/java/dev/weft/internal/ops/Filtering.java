package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The operations that keep what a mask chooses. The count is a size from data, which all uses of one mask share. */
public final class Filtering {
    private Filtering() {}

    /** Returns the ascending i64 positions, in row-major order, of the elements that are not zero. */
    public static Node positions(GraphBuilder b, String operation, Node x) {
        Node mask = flat(b, b.cast(x, DType.BOOL));
        Size count = b.readSize(Reductions.sum(b, b.cast(mask, DType.I64), List.of(0)), operation);
        return b.routine(RoutineKind.COMPACT, Map.of(RoutineKind.COUNT, count), List.of(mask))
                .get(0);
    }

    /** Returns {@code [rank, count]}: a column of coordinates for each element that is not zero. */
    public static Node nonZero(GraphBuilder b, String operation, Node x) {
        Node rest = positions(b, operation, x);
        if (x.rank() == 0) {
            return b.broadcast(rest, List.of(Size.ZERO, rest.dim(0)));
        }
        List<Node> coordinates = new ArrayList<>();
        for (int axis = x.rank() - 1; axis > 0; axis--) {
            Node length = b.broadcast(b.size(x.dim(axis)), rest.shape());
            coordinates.add(0, b.map(Fn.MOD, rest, length));
            rest = b.map(Fn.DIV, rest, length);
        }
        coordinates.add(0, rest);
        return Reshaping.stack(b, coordinates, 0);
    }

    /** Keeps the slices of a resolved axis at which a bool vector of the axis's length is true. */
    public static Node compress(GraphBuilder b, String operation, Node x, int axis, Node mask) {
        requireMask(operation, mask);
        Supplier<String> context = () -> operation + ": the mask " + mask.shape() + " must be a vector as long as axis "
                + axis + " of " + x.shape();
        if (mask.rank() != 1) {
            throw new InvalidInputException(context.get());
        }
        b.guards().requireEqual(mask.dim(0), x.dim(axis), context);
        return Indexing.takeUnchecked(b, x, axis, positions(b, operation, mask));
    }

    /** Returns a vector of the elements at which a mask, which broadcasts to the tensor, is true. */
    public static Node select(GraphBuilder b, String operation, Node x, Node mask) {
        requireMask(operation, mask);
        Node spread = Broadcasting.to(b, operation, mask, x.shape());
        return Indexing.takeUnchecked(b, flat(b, x), 0, positions(b, operation, spread));
    }

    public static Node flat(GraphBuilder b, Node x) {
        return b.reshape(x, List.of(x.type().count()));
    }

    private static void requireMask(String operation, Node mask) {
        Types.require(operation, mask, mask.dtype() == DType.BOOL, "a bool mask");
    }
}
