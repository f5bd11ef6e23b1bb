package dev.weft.conformance.random;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.Arrays;
import java.util.List;

/** Grows a graph by an elementwise primitive. */
final class MapMoves {
    private static final List<Fn> ARITHMETIC = List.of(Fn.ADD, Fn.SUB, Fn.MUL, Fn.DIV, Fn.MAX, Fn.NEG);
    private static final List<Fn> ELEMENTARY = Arrays.stream(Fn.values())
            .filter(fn -> fn.isElementary() && fn.arity() == 1)
            .toList();

    private MapMoves() {}

    static Node map(Sketch sketch, Node x) {
        List<Fn> choices = sketch.oneIn(3) ? ARITHMETIC : Arrays.asList(Fn.values());
        Fn fn = sketch.oneOf(
                choices.stream().filter(choice -> choice.accepts(x.dtype())).toList());
        if (fn == Fn.WHERE) {
            return where(sketch, x);
        }
        if (fn.arity() == 1) {
            return sketch.builder.map(fn, x);
        }
        Node other = sketch.operand(x.dtype(), x.shape());
        Node result = sketch.oneIn(2) ? sketch.builder.map(fn, x, other) : sketch.builder.map(fn, other, x);
        // Comparisons would otherwise turn most of a long graph into booleans.
        return result.dtype() != x.dtype() && sketch.oneIn(2) ? sketch.builder.cast(result, x.dtype()) : result;
    }

    /** Few types take an elementary function, so {@link #map} alone would seldom draw one. */
    static Node elementary(Sketch sketch, Node x) {
        return sketch.builder.map(sketch.oneOf(ELEMENTARY), sketch.converted(x, DType::isFloat));
    }

    static Node where(Sketch sketch, Node x) {
        Node other = sketch.operand(x.dtype(), x.shape());
        Node condition = x.dtype().isComplex() || sketch.oneIn(2)
                ? sketch.operand(DType.BOOL, x.shape())
                : sketch.builder.map(sketch.oneOf(List.of(Fn.LT, Fn.LE, Fn.EQ, Fn.NE)), x, other);
        return sketch.oneIn(2)
                ? sketch.builder.map(Fn.WHERE, condition, x, other)
                : sketch.builder.map(Fn.WHERE, condition, other, x);
    }

    static Node cast(Sketch sketch, Node x) {
        if (sketch.oneIn(12)) {
            return sketch.builder.add(x.id() % 2 == 0 ? new Op.StopGradient() : new Op.Barrier(), x);
        }
        if (isReal(x.dtype()) && sketch.oneIn(5)) {
            return sketch.builder.bitcast(
                    x,
                    sketch.type(type -> isReal(type) && type.bits() == x.dtype().bits()));
        }
        return sketch.builder.cast(x, sketch.type(type -> type != x.dtype()));
    }

    /** Brings in a value that no input carries: random words or a size. */
    static Node generated(Sketch sketch, Node x) {
        Node value = x.rank() == 0 || sketch.oneIn(2)
                ? sketch.randomWords(x.shape())
                : sketch.builder.broadcast(sketch.builder.size(x.dim(sketch.axis(x))), x.shape());
        Fn fn = x.dtype() == DType.BOOL ? Fn.XOR : Fn.ADD;
        return sketch.builder.map(fn, x, sketch.builder.cast(value, x.dtype()));
    }

    static boolean isReal(DType type) {
        return type.isFloat() || type.isInteger();
    }
}
