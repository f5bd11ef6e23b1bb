package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.Arrays;
import java.util.List;

/** Arithmetic, comparisons and choices on single elements, with broadcasting. */
public final class Elementwise {
    private static final int LARGEST_MULTIPLIED_POWER = 4;
    private static final int LARGEST_EXACT_F32_INTEGER = 1 << 24;

    private Elementwise() {}

    public static Node unary(GraphBuilder b, String operation, Fn fn, Node x) {
        requireDefined(operation, fn, x);
        return b.map(fn, x);
    }

    /** Applies a function of two operands. A complex one may meet a real one of its own precision. */
    public static Node binary(GraphBuilder b, String operation, Fn fn, Node left, Node right) {
        boolean mixed = left.dtype() != right.dtype()
                && left.dtype().realType() == right.dtype().realType();
        if (!mixed) {
            Types.requireSame(operation, left, right);
        }
        requireDefined(operation, fn, left);
        requireDefined(operation, fn, right);
        List<Node> operands = Broadcasting.together(b, operation, List.of(left, right));
        return mixed
                ? ComplexNumbers.withReal(b, fn, operands.get(0), operands.get(1))
                : b.add(new Op.Apply(fn), operands);
    }

    /** Applies a function to a node and a number that the composition itself chose. */
    public static Node withNumber(GraphBuilder b, Fn fn, Node x, double number) {
        return b.map(fn, x, b.filledLike(x, number));
    }

    public static Node where(GraphBuilder b, String operation, Node condition, Node then, Node otherwise) {
        Types.require(operation, condition, condition.dtype() == DType.BOOL, "a bool condition");
        Types.requireSame(operation, then, otherwise);
        return b.add(new Op.Apply(Fn.WHERE), Broadcasting.together(b, operation, List.of(condition, then, otherwise)));
    }

    public static Node stopGradient(GraphBuilder b, Node x) {
        return b.add(new Op.StopGradient(), x);
    }

    /** Applies floor, ceil or round, which leave integers as they are. */
    public static Node rounded(GraphBuilder b, Fn fn, Node x) {
        return x.dtype().isInteger() ? x : unary(b, fn.toString(), fn, x);
    }

    public static Node sign(GraphBuilder b, Node x) {
        Types.requireReal("sign", x);
        Node zero = b.filledLike(x, 0);
        Node sign = b.map(Fn.SUB, b.cast(b.map(Fn.LT, zero, x), x.dtype()), b.cast(b.map(Fn.LT, x, zero), x.dtype()));
        return x.dtype().isFloat() ? b.map(Fn.WHERE, isNaN(b, x), stopGradient(b, x), sign) : sign;
    }

    public static Node recip(GraphBuilder b, Node x) {
        return binary(b, "recip", Fn.DIV, b.filledLike(x, 1), x);
    }

    public static Node rsqrt(GraphBuilder b, Node x) {
        return Types.widened(b, "rsqrt", x, wide -> recip(b, b.map(Fn.SQRT, wide)));
    }

    public static Node powi(GraphBuilder b, Node x, int exponent) {
        requireDefined("powi", Fn.MUL, x);
        long magnitude = Math.abs((long) exponent);
        if (x.dtype().isInteger()) {
            // Only 1 and -1 survive a negative power, and they are their own reciprocals.
            return bySquaring(b, exponent < 0 ? recip(b, x) : x, magnitude);
        }
        if (x.dtype().isComplex() || (exponent >= -1 && exponent <= LARGEST_MULTIPLIED_POWER)) {
            Node power = bySquaring(b, Types.widen(b, x), magnitude);
            return b.cast(exponent < 0 ? recip(b, power) : power, x.dtype());
        }
        // Each squaring doubles the relative error, and an exponent that rounds would lose the sign.
        Node wide = magnitude > LARGEST_EXACT_F32_INTEGER ? b.cast(x, DType.F64) : Types.widen(b, x);
        return b.cast(withNumber(b, Fn.POW, wide, exponent), x.dtype());
    }

    /** The gradient goes to {@code x} wherever it lies within the bounds or on one. */
    public static Node clamp(GraphBuilder b, Node x, Node low, Node high) {
        Node aboveLow = binary(b, "clamp", Fn.LE, low, x);
        Node raised = where(b, "clamp", aboveLow, x, binary(b, "clamp", Fn.MAX, x, low));
        Node belowHigh = binary(b, "clamp", Fn.LE, raised, high);
        return where(b, "clamp", belowHigh, raised, binary(b, "clamp", Fn.MIN, raised, high));
    }

    public static Node isNaN(GraphBuilder b, Node x) {
        return b.map(Fn.NE, x, x);
    }

    public static Node isInf(GraphBuilder b, Node x) {
        if (x.dtype().isComplex()) {
            return b.map(Fn.OR, isInf(b, b.map(Fn.REAL, x)), isInf(b, b.map(Fn.IMAG, x)));
        }
        return x.dtype().isFloat()
                ? withNumber(b, Fn.EQ, b.map(Fn.ABS, x), Double.POSITIVE_INFINITY)
                : b.broadcast(b.constant(NdArray.scalar(false)), x.shape());
    }

    /** Returns {@code alpha * x + beta * y}. The factors may already have the wide type of a 16-bit operand. */
    public static Node axpby(GraphBuilder b, Node alpha, Node x, Node beta, Node y) {
        Types.requireSame("axpby", x, y);
        Node sum = binary(b, "axpby", Fn.ADD, scaled(b, alpha, x), scaled(b, beta, y));
        return x.dtype().isHalf() ? b.cast(sum, x.dtype()) : sum;
    }

    private static Node scaled(GraphBuilder b, Node factor, Node x) {
        return binary(b, "axpby", Fn.MUL, Types.widen(b, factor), Types.widen(b, x));
    }

    private static Node bySquaring(GraphBuilder b, Node x, long exponent) {
        if (exponent == 0) {
            return b.filledLike(x, 1);
        }
        Node power = x;
        for (long bit = Long.highestOneBit(exponent) >> 1; bit > 0; bit >>= 1) {
            power = b.map(Fn.MUL, power, power);
            power = (exponent & bit) == 0 ? power : b.map(Fn.MUL, power, x);
        }
        return power;
    }

    private static void requireDefined(String operation, Fn fn, Node x) {
        if (!fn.accepts(x.dtype())) {
            throw new InvalidInputException(operation + ": not defined for " + x.type() + ". Cast it to one of "
                    + Arrays.stream(DType.values()).filter(fn::accepts).toList() + ".");
        }
    }
}
