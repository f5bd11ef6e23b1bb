package dev.weft.cpu.internal.math;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import java.util.List;

/** Evaluates an expansion step by step, with or without fused multiply-adds. It knows only the permitted operations. */
final class ExpansionEvaluator {
    private final List<Expr> steps;
    private final boolean single;
    private final boolean fused;

    ExpansionEvaluator(Fn fn, DType dtype, boolean fused) {
        Exprs exprs = new Exprs();
        Expr argument = exprs.product(dtype);
        this.steps = Expr.postOrder(
                List.of(ElementaryFunctions.expand(exprs, fn, List.of(argument)).orElseThrow()));
        this.single = dtype == DType.F32;
        this.fused = fused;
    }

    /** Counts the instructions; a bitcast takes none. */
    long operations() {
        return steps.stream().filter(step -> step.tag() == Form.Tag.APPLY).count();
    }

    double apply(double argument) {
        Expr last = steps.get(steps.size() - 1);
        long[] values = new long[last.id() + 1];
        for (Expr step : steps) {
            values[step.id()] = switch (step.tag()) {
                case PRODUCT -> bits(argument);
                case CONSTANT -> step.dtype().isFloat() ? bits(step.doubleValue()) : step.longValue();
                case BITCAST -> values[step.operand(0).id()];
                case APPLY -> apply(step, values) & (single ? 0xffffffffL : -1);
                default -> throw new AssertionError(step.tag() + " has no vector instruction");
            };
        }
        return real(values[last.id()]);
    }

    private long apply(Expr step, long[] values) {
        long a = values[step.operand(0).id()];
        long b = values[step.operand(Math.min(1, step.operands().size() - 1)).id()];
        long c = values[step.operand(step.operands().size() - 1).id()];
        Fn fn = step.form(Form.Apply.class).fn();
        if (step.dtype().isInteger()) {
            return switch (fn) {
                case ADD -> a + b;
                case AND -> a & b;
                case OR -> a | b;
                case XOR -> a ^ b;
                case SHIFT_LEFT -> a << b;
                case SHIFT_RIGHT -> a >>> b;
                default -> throw new AssertionError("integer " + fn + " has no vector instruction");
            };
        }
        // For these operations, rounding to a double and then to a float equals rounding once.
        return switch (fn) {
            case ADD -> bits(real(a) + real(b));
            case SUB -> bits(real(a) - real(b));
            case MUL -> bits(real(a) * real(b));
            case DIV -> bits(real(a) / real(b));
            case SQRT -> bits(Math.sqrt(real(a)));
            case NEG -> bits(-real(a));
            case ABS -> bits(Math.abs(real(a)));
            case FMA -> bits(multiplyAdd(real(a), real(b), real(c)));
            case LT -> real(a) < real(b) ? 1 : 0;
            case EQ -> real(a) == real(b) ? 1 : 0;
            case WHERE -> a != 0 ? b : c;
            default -> throw new AssertionError(fn + " has no vector instruction");
        };
    }

    private double multiplyAdd(double a, double b, double c) {
        if (!fused) {
            return real(bits(a * b)) + c;
        }
        return single ? Math.fma((float) a, (float) b, (float) c) : Math.fma(a, b, c);
    }

    private long bits(double value) {
        return single
                ? Integer.toUnsignedLong(Float.floatToRawIntBits((float) value))
                : Double.doubleToRawLongBits(value);
    }

    private double real(long bits) {
        return single ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }
}
