package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.pass.Splats;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Functions of single elements, and casts. */
final class MapForms {
    private MapForms() {}

    static Shaped of(Translator t, Node node) {
        return mapped(t, node, node.operands(), operands -> switch (node.kind()) {
            case CAST -> cast(t.e, operands.get(0), node.dtype());
            case BITCAST -> bitcast(t, operands.get(0), node.dtype());
            default -> function(t.e, node, operands);
        });
    }

    /** Applies a formula that broadcasts to nodes which have the result's shape, without repeating or reshaping them. */
    static Shaped mapped(Translator t, Node result, List<Node> operands, Function<List<Edge>, Edge> formula) {
        List<Node> varying = Lists.filter(operands, operand -> !isUniform(operand));
        List<List<Size>> held =
                Lists.distinct(Lists.map(varying, operand -> t.held(operand).shape()));
        if (held.size() == 1 && Lists.all(varying, operand -> operand.kind() != Kind.EXPAND)) {
            List<Edge> edges = Lists.map(
                    operands, x -> isUniform(x) ? t.compact(x) : t.held(x).edge());
            return new Shaped(formula.apply(edges), held.get(0));
        }
        // One operand keeps its leading axes, so that the result has them.
        Node widest = operands.stream()
                .filter(operand -> operand.kind() != Kind.EXPAND)
                .max(Comparator.comparing(operand -> t.held(operand).shape().size()))
                .orElse(operands.get(0));
        return Translator.whole(
                result,
                formula.apply(Lists.map(operands, x -> x == widest ? t.edge(Splats.unexpanded(x)) : t.compact(x))));
    }

    static Edge binary(OnnxEmitter e, Fn fn, Edge a, Edge b) {
        DType type = a.dtype();
        return switch (fn) {
            case ADD -> e.apply("Add", a, b);
            case SUB -> e.apply("Sub", a, b);
            case MUL -> e.apply("Mul", a, b);
            case EQ -> e.apply("Equal", a, b);
            case NE -> a == b && type.isFloat() ? e.apply("IsNaN", a) : e.apply("Not", e.apply("Equal", a, b));
            case LT -> e.apply("Less", a, b);
            case LE -> e.apply("LessOrEqual", a, b);
            case MAX, MIN -> extreme(e, fn == Fn.MAX, a, b);
            case AND -> bitwise(e, "And", a, b);
            case OR -> bitwise(e, "Or", a, b);
            case XOR -> bitwise(e, "Xor", a, b);
            default ->
                type.isFloat()
                        ? e.cast(FloatForms.binary(e, fn, e.widen(a), e.widen(b)), type)
                        : IntegerForms.binary(e, fn, a, b);
        };
    }

    private static Edge function(OnnxEmitter e, Node node, List<Edge> operands) {
        Fn fn = node.op(Op.Apply.class).fn();
        Edge x = operands.get(0);
        if (fn == Fn.WHERE) {
            return e.where(x, operands.get(1), operands.get(2));
        }
        if (fn.arity() == 1) {
            return unary(e, fn, x);
        }
        NdArray fixed = x.dtype().isInteger() ? Splats.valueOf(node.operand(1)) : null;
        return Optional.ofNullable(fixed)
                .flatMap(number -> IntegerForms.withNumber(e, fn, x, number.getLong(0)))
                .orElseGet(() -> binary(e, fn, x, operands.get(1)));
    }

    private static Edge unary(OnnxEmitter e, Fn fn, Edge x) {
        return switch (fn) {
            case NEG -> e.apply("Neg", x);
            case ABS -> x.dtype().isUnsigned() ? x : e.apply("Abs", x);
            case NOT -> bitwise(e, "Not", x);
            default -> e.cast(FloatForms.unary(e, fn, e.widen(x)), x.dtype());
        };
    }

    /** ONNX Runtime's Max and Min misorder 64-bit integers beyond 2^31. */
    private static Edge extreme(OnnxEmitter e, boolean larger, Edge a, Edge b) {
        if (a.dtype() == DType.BOOL) {
            return e.apply(larger ? "Or" : "And", a, b);
        }
        return a.dtype().isInteger() && a.dtype().bits() == Long.SIZE
                ? e.where(e.apply("Less", a, b), larger ? b : a, larger ? a : b)
                : e.apply(larger ? "Max" : "Min", a, b);
    }

    private static Edge bitwise(OnnxEmitter e, String operator, Edge... operands) {
        return e.apply(operands[0].dtype() == DType.BOOL ? operator : "Bitwise" + operator, operands);
    }

    /** ONNX leaves open what a float becomes that its integer cannot hold, so this saturates, and makes NaN 0. */
    static Edge cast(OnnxEmitter e, Edge x, DType target) {
        if (!x.dtype().isFloat() || !target.isInteger()) {
            return e.cast(x, target);
        }
        Edge wide = e.widen(x);
        double beyond = Math.scalb(1.0, target.isUnsigned() ? target.bits() : target.bits() - 1);
        double highest = wide.dtype() == DType.F32 ? Math.nextDown((float) beyond) : Math.nextDown(beyond);
        Edge number = e.where(e.apply("IsNaN", wide), 0, wide);
        Edge inRange = e.cast(
                e.apply("Clip", number, e.number(wide, target.isUnsigned() ? 0 : -beyond), e.number(wide, highest)),
                target);
        return beyond - highest <= 1
                ? inRange
                : e.where(e.apply("LessOrEqual", e.number(wide, beyond), wide), Double.POSITIVE_INFINITY, inRange);
    }

    private static Edge bitcast(Translator t, Edge x, DType target) {
        return x.dtype().isInteger() && target.isInteger()
                ? t.e.cast(x, target)
                : t.refuse("bitcast from " + x.dtype() + " to " + target, target);
    }

    private static boolean isUniform(Node node) {
        return Splats.unexpanded(node).type().count().is(1);
    }
}
