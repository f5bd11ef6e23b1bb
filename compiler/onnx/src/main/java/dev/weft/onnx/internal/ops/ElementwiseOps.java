package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.model.ElementTypes;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Arithmetic, logic, comparisons and casts. */
final class ElementwiseOps {
    private static final Map<String, Fn> UNARY = Map.ofEntries(
            Map.entry("Abs", Fn.ABS),
            Map.entry("Acos", Fn.ACOS),
            Map.entry("Acosh", Fn.ACOSH),
            Map.entry("Asin", Fn.ASIN),
            Map.entry("Asinh", Fn.ASINH),
            Map.entry("Atan", Fn.ATAN),
            Map.entry("Atanh", Fn.ATANH),
            Map.entry("BitwiseNot", Fn.NOT),
            Map.entry("Ceil", Fn.CEIL),
            Map.entry("Cos", Fn.COS),
            Map.entry("Cosh", Fn.COSH),
            Map.entry("Erf", Fn.ERF),
            Map.entry("Exp", Fn.EXP),
            Map.entry("Floor", Fn.FLOOR),
            Map.entry("Log", Fn.LOG),
            Map.entry("Neg", Fn.NEG),
            Map.entry("Not", Fn.NOT),
            Map.entry("Round", Fn.ROUND),
            Map.entry("Sigmoid", Fn.SIGMOID),
            Map.entry("Sin", Fn.SIN),
            Map.entry("Sinh", Fn.SINH),
            Map.entry("Sqrt", Fn.SQRT),
            Map.entry("Tan", Fn.TAN),
            Map.entry("Tanh", Fn.TANH));

    private static final Map<String, Fn> BINARY = Map.ofEntries(
            Map.entry("Add", Fn.ADD),
            Map.entry("And", Fn.AND),
            Map.entry("BitwiseAnd", Fn.AND),
            Map.entry("BitwiseOr", Fn.OR),
            Map.entry("BitwiseXor", Fn.XOR),
            Map.entry("Div", Fn.DIV),
            Map.entry("Equal", Fn.EQ),
            Map.entry("Less", Fn.LT),
            Map.entry("LessOrEqual", Fn.LE),
            Map.entry("Mul", Fn.MUL),
            Map.entry("Or", Fn.OR),
            Map.entry("Sub", Fn.SUB),
            Map.entry("Xor", Fn.XOR));

    private ElementwiseOps() {}

    static void register(OperatorTable table) {
        UNARY.forEach((name, fn) -> table.add(name, call -> call.math().apply(fn, call.input(0))));
        BINARY.forEach((name, fn) -> table.add(name, call -> binary(call, fn)));
        table.add("Greater", call -> call.math().apply(Fn.LT, second(call), call.input(0)));
        table.add("GreaterOrEqual", call -> call.math().apply(Fn.LE, second(call), call.input(0)));
        table.add("Mod", call -> binary(call, call.flag("fmod", false) ? Fn.FMOD : Fn.MOD));
        table.add("BitShift", ElementwiseOps::bitShift);
        table.add("Pow", ElementwiseOps::pow);
        table.add("Reciprocal", call -> Elementwise.recip(call.builder(), call.input(0)));
        table.add("Sign", call -> Elementwise.sign(call.builder(), call.input(0)));
        table.add("IsNaN", call -> Elementwise.isNaN(call.builder(), call.input(0)));
        table.add("IsInf", ElementwiseOps::isInf);
        table.add("Sum", call -> fold(call, Fn.ADD));
        table.add("Max", call -> fold(call, Fn.MAX));
        table.add("Min", call -> fold(call, Fn.MIN));
        table.add(
                "Mean",
                call -> call.math().div(fold(call, Fn.ADD), call.inputs().size()));
        table.add("Clip", ElementwiseOps::clip);
        table.add("Where", call -> call.math().where(call.input(0), call.input(1), call.input(2)));
        table.add("Cast", ElementwiseOps::cast);
        table.add(
                        "CastLike",
                        call -> call.roundedTo(call.input(0), call.input(1).dtype()))
                .withTypeOnlyInputs(1);
        table.add("BitCast", ElementwiseOps::bitCast);
    }

    private static Node binary(Call call, Fn fn) {
        return call.math().apply(fn, call.input(0), second(call));
    }

    /** Before opset 7, the second operand could be aligned at any axis of the first, not only at its end. */
    private static Node second(Call call) {
        Node y = call.input(1);
        if (call.opset() >= 7 || !call.has("axis")) {
            return y;
        }
        int trailing = call.input(0).rank() - call.axis(call.input(0), 0) - y.rank();
        return call.builder().reshape(y, Axes.append(y.shape(), Collections.nCopies(Math.max(0, trailing), Size.ONE)));
    }

    private static Node fold(Call call, Fn fn) {
        return call.inputs().stream()
                .reduce((total, next) -> call.math().apply(fn, total, next))
                .orElseThrow();
    }

    private static Node bitShift(Call call) {
        return switch (call.text("direction", "")) {
            case "LEFT" -> binary(call, Fn.SHIFT_LEFT);
            case "RIGHT" -> binary(call, Fn.SHIFT_RIGHT);
            default -> throw call.unknownChoice("direction");
        };
    }

    private static Node pow(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        Node y = second(call);
        Optional<Double> whole = call.statics()
                .constant(y)
                .filter(value -> value.size() == 1)
                .map(value -> value.getDouble(0))
                .filter(value -> value == value.intValue());
        if (whole.isPresent()) {
            Node power = Elementwise.powi(b, x, whole.get().intValue());
            return Broadcasting.together(b, "Pow", List.of(power, y)).get(0);
        }
        DType working = powerType(x.dtype(), y.dtype());
        return b.cast(call.math().apply(Fn.POW, b.cast(x, working), b.cast(y, working)), x.dtype());
    }

    private static DType powerType(DType base, DType exponent) {
        if (base == exponent) {
            return base;
        }
        if (base.isInteger()) {
            return exponent.isInteger() ? DType.I64 : DType.F64;
        }
        return exponent == DType.F64 ? DType.F64 : Types.wide(base);
    }

    private static Node isInf(Call call) {
        NodeMath math = call.math();
        Node x = call.input(0);
        Node infinite = Elementwise.isInf(call.builder(), x);
        if (!call.flag("detect_negative", true)) {
            infinite = math.apply(Fn.AND, infinite, math.above(x, 0));
        }
        return call.flag("detect_positive", true) ? infinite : math.apply(Fn.AND, infinite, math.below(x, 0));
    }

    private static Node clip(Call call) {
        return bounded(call, bounded(call, call.input(0), Fn.MAX, "min", 1), Fn.MIN, "max", 2);
    }

    private static Node bounded(Call call, Node x, Fn fn, String attribute, int position) {
        if (call.has(attribute)) {
            return call.math().apply(fn, x, call.real(attribute, 0));
        }
        return call.hasInput(position) ? call.math().apply(fn, x, call.scalarInput(position)) : x;
    }

    private static Node cast(Call call) {
        long code = call.integer("to");
        DType type = ElementTypes.of(code);
        return ElementTypes.isFourBit(code)
                ? CodeRange.of(type, code).cast(call, call.input(0))
                : call.roundedTo(call.input(0), type);
    }

    private static Node bitCast(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        DType target = ElementTypes.of(call.integer("to"));
        call.require(target.bits() == x.dtype().bits(), target + " has another width");
        if (target.isComplex() != x.dtype().isComplex()) {
            throw new UnsupportedModelException("unsupported: the bits of a complex number");
        }
        return x.dtype() == DType.BOOL || target == DType.BOOL ? b.cast(x, target) : b.bitcast(x, target);
    }
}
