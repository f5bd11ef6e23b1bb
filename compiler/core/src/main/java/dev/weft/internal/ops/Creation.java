package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.util.List;

/** Tensors made from sizes and positions alone. None of them needs storage. */
public final class Creation {
    private Creation() {}

    /** Returns a size as a value of rank 0. */
    public static Node size(GraphBuilder b, Size size, DType type) {
        return size.isConstant() ? b.constant(NdArray.scalar(type, size.constant())) : b.cast(b.size(size), type);
    }

    /** Returns i64 values from the start up to, and without, the end. */
    public static Node arange(GraphBuilder b, long start, long end, long step) {
        if (step == 0) {
            throw new InvalidInputException("arange: the step is 0");
        }
        Size count = Size.of(start).minus(end).floorDiv(step).negate().max(Size.ZERO);
        return progression(b, b.iota(count), NdArray.scalar(start), NdArray.scalar(step));
    }

    /** Returns values from the start up to, and without, the end. They are computed in f64 and rounded once. */
    public static Node arange(GraphBuilder b, DType type, double start, double end, double step) {
        double count = Math.ceil((end - start) / step);
        if (!Double.isFinite(count) || !Double.isFinite(step)) {
            throw new InvalidInputException(
                    "arange: no finite range goes from " + start + " to " + end + " by " + step);
        }
        // An integer type refuses a fractional start or step.
        Scalars.of(b, "arange", type, start);
        Scalars.of(b, "arange", type.isInteger() ? DType.I64 : type, step);
        Node positions = b.cast(b.iota(Size.of((long) Math.max(count, 0))), DType.F64);
        return b.cast(progression(b, positions, NdArray.scalar(start), NdArray.scalar(step)), type);
    }

    public static Node eye(GraphBuilder b, DType type, Size rows, Size columns) {
        List<Size> shape = List.of(rows, columns);
        return b.cast(b.map(Fn.EQ, b.iota(shape, 0), b.iota(shape, 1)), type);
    }

    /** Keeps the elements on one side of a diagonal of the last two axes, the diagonal included, and zeroes the rest. */
    public static Node triangle(GraphBuilder b, Node x, boolean upper, Node diagonal) {
        if (x.rank() < 2) {
            throw new InvalidInputException((upper ? "triu" : "tril") + ": needs two axes or more, not " + x.shape());
        }
        Node offset = diagonals(b, x);
        Node limit = b.broadcast(diagonal, offset.shape());
        Node kept = upper ? b.map(Fn.LE, limit, offset) : b.map(Fn.LE, offset, limit);
        return b.map(Fn.WHERE, b.broadcast(kept, x.shape()), x, b.filledLike(x, 0));
    }

    /** Returns, for each place in the last two axes, how far it lies above the main diagonal. */
    public static Node diagonals(GraphBuilder b, Node x) {
        List<Size> matrix = List.of(x.dim(-2), x.dim(-1));
        return b.map(Fn.SUB, b.iota(matrix, 1), b.iota(matrix, 0));
    }

    private static Node progression(GraphBuilder b, Node positions, NdArray start, NdArray step) {
        Node offsets = Elementwise.binary(b, "arange", Fn.MUL, positions, b.constant(step));
        return Elementwise.binary(b, "arange", Fn.ADD, offsets, b.constant(start));
    }
}
