package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import java.util.function.UnaryOperator;

/** Checks element types, and widens 16-bit floats so that a composition rounds only once. */
public final class Types {
    private Types() {}

    public static void require(String operation, Node x, boolean holds, String wanted) {
        if (!holds) {
            throw new InvalidInputException(operation + ": needs " + wanted + ", not " + x.type() + ". Cast it first.");
        }
    }

    public static void requireFloat(String operation, Node x) {
        require(operation, x, x.dtype().isFloat(), "floats");
    }

    public static void requireReal(String operation, Node x) {
        require(operation, x, x.dtype().isFloat() || x.dtype().isInteger(), "integers or floats");
    }

    public static void requireSame(String operation, Node left, Node right) {
        if (left.dtype() != right.dtype()) {
            throw new InvalidInputException(operation + ": element types differ: " + left.type() + " and "
                    + right.type() + ". Cast one of them.");
        }
    }

    /** Returns the type in which a composition computes. */
    public static DType wide(DType type) {
        return type.isHalf() ? DType.F32 : type;
    }

    public static Node widen(GraphBuilder b, Node x) {
        return b.cast(x, wide(x.dtype()));
    }

    /** As {@link #widen}, and turns integers into f64, for a formula that has fractions on the way. */
    public static Node asFloat(GraphBuilder b, Node x) {
        return x.dtype().isInteger() ? b.cast(x, DType.F64) : widen(b, x);
    }

    /** Applies a composition to floats in their wide type, and rounds its result back. */
    public static Node widened(GraphBuilder b, String operation, Node x, UnaryOperator<Node> composition) {
        requireFloat(operation, x);
        return b.cast(composition.apply(widen(b, x)), x.dtype());
    }
}
