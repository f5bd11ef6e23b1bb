package dev.weft.internal.autodiff;

import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.ComplexNumbers;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Types;
import java.util.List;

/** The derivatives of functions of single elements. Corners and ties get the values that PyTorch gives them. */
final class MapGradients extends Formulas {
    MapGradients(GraphBuilder b) {
        super(b);
    }

    Node of(Node y, int position, Node g) {
        Fn fn = y.op(Op.Apply.class).fn();
        if (!fn.isElementary() || !y.dtype().isHalf()) {
            return share(fn, y.operands(), y, position, g);
        }
        // A derivative of several steps is a composition, which widens once and rounds once.
        List<Node> operands = y.operands().stream().map(x -> Types.widen(b, x)).toList();
        return b.cast(share(fn, operands, Types.widen(b, y), position, Types.widen(b, g)), y.dtype());
    }

    private Node share(Fn fn, List<Node> operands, Node y, int position, Node g) {
        Node x = operands.get(0);
        Node last = operands.get(operands.size() - 1);
        boolean first = position == 0;
        return switch (fn) {
            case NEG -> neg(g);
            case ABS -> abs(x, y, g);
            case SQRT -> div(g, add(y, y));
            case EXP -> mul(g, y);
            case EXPM1 -> mul(g, b.map(Fn.EXP, x));
            case LOG -> div(g, x);
            case LOG1P -> div(g, add(x, 1));
            case SIN -> mul(g, b.map(Fn.COS, x));
            case COS -> neg(mul(g, b.map(Fn.SIN, x)));
            case TAN -> mul(g, add(square(y), 1));
            case ASIN -> div(g, b.map(Fn.SQRT, oneMinusSquare(x)));
            case ACOS -> neg(div(g, b.map(Fn.SQRT, oneMinusSquare(x))));
            case ATAN -> div(g, add(square(x), 1));
            case SINH -> mul(g, b.map(Fn.COSH, x));
            case COSH -> mul(g, b.map(Fn.SINH, x));
            case TANH -> mul(g, oneMinusSquare(y));
            case ASINH -> div(g, b.map(Fn.COSH, y));
            case ACOSH -> div(g, b.map(Fn.SINH, y));
            case ATANH -> div(g, oneMinusSquare(x));
            case ERF -> mul(g, mul(b.map(Fn.EXP, neg(square(x))), 2 / Math.sqrt(Math.PI)));
            case SIGMOID -> mul(g, mul(y, oneMinus(y)));
            case POW -> first ? powerByBase(x, last, g) : powerByExponent(x, last, y, g);
            case ADD -> g;
            case SUB -> first ? g : neg(g);
            case MUL -> mul(g, conj(first ? last : x));
            case DIV -> first ? div(g, conj(last)) : neg(mul(div(g, conj(last)), conj(y)));
            case MOD, FMOD -> first ? g : neg(mul(g, b.map(Fn.ROUND, div(sub(x, y), last))));
            case MAX -> first ? greater(x, last, g) : greater(last, x, g);
            case MIN -> first ? greater(last, x, g) : greater(x, last, g);
            case WHERE -> position == 1 ? onlyWhere(x, g) : replace(x, 0, g);
            case REAL -> b.map(Fn.COMPLEX, g, b.filledLike(g, 0));
            case IMAG -> b.map(Fn.COMPLEX, b.filledLike(g, 0), g);
            case COMPLEX -> b.map(first ? Fn.REAL : Fn.IMAG, g);
            case FLOOR, CEIL, ROUND, FLOOR_DIV, NOT, AND, OR, XOR, SHIFT_LEFT, SHIFT_RIGHT, EQ, NE, LT, LE, FMA ->
                throw new IllegalStateException("no gradient passes through " + fn);
        };
    }

    private Node abs(Node x, Node modulus, Node g) {
        if (!x.dtype().isComplex()) {
            return mul(g, Elementwise.sign(b, x));
        }
        Node length = replace(equal(modulus, 0), 1, modulus);
        return b.map(Fn.COMPLEX, mul(g, div(b.map(Fn.REAL, x), length)), mul(g, div(b.map(Fn.IMAG, x), length)));
    }

    /** A power of 0 is constant, even at the base 0, where the general formula would give 0 times infinity. */
    private Node powerByBase(Node base, Node exponent, Node g) {
        Node lowered = replace(equal(exponent, 0), 0, add(exponent, -1));
        return mul(g, mul(exponent, b.map(Fn.POW, base, lowered)));
    }

    private Node powerByExponent(Node base, Node exponent, Node power, Node g) {
        Node flat = b.map(Fn.AND, equal(base, 0), b.map(Fn.LE, b.filledLike(exponent, 0), exponent));
        return mul(g, mul(power, b.map(Fn.LOG, replace(flat, 1, base))));
    }

    /** Gives everything where the first is the greater, half at a tie, and nothing where it is the less. */
    private Node greater(Node first, Node second, Node g) {
        return replace(b.map(Fn.LT, first, second), 0, where(equal(first, second), mul(g, 0.5), g));
    }

    /** In factors, which do not cancel near 1. */
    private Node oneMinusSquare(Node x) {
        return mul(oneMinus(x), add(x, 1));
    }

    private Node conj(Node x) {
        return ComplexNumbers.conj(b, x);
    }
}
