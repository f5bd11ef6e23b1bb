package dev.weft.cpu.internal.lower;

import static dev.weft.array.DType.BOOL;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I32;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.kernel.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Removes the types narrower than 32 bits, and rewrites the rest through {@link MachineOps}.
 *
 * <p>A narrow integer becomes an i32 that is wrapped after every operation, and a 16-bit float an f32 that is rounded
 * after every operation. Their buffers become i32 buffers, whose loads extend the sign and whose stores truncate.
 */
public final class TypeLowering extends Rewriter {
    private record Half(Expr value, DType type) {}

    private final MachineOps ops = new MachineOps(exprs);
    private final HalfCodec codec = new HalfCodec(ops);

    /** The bits that each 16-bit float was decoded from, so that storing one does not encode it again. */
    private final Map<Half, Expr> encodings = new HashMap<>();

    public TypeLowering() {
        super(new Exprs());
    }

    public Store lower(Store store) {
        Store lowered = rewrite(store);
        return new Store(
                lowered.buffer(),
                lowered.index(),
                bits(lowered.value(), store.buffer().dtype()));
    }

    @Override
    protected Buffer buffer(Buffer buffer) {
        return isNarrow(buffer.dtype()) ? new Buffer(buffer.slot(), I32) : buffer;
    }

    @Override
    protected Expr expression(Expr expr, List<Expr> operands) {
        DType type = expr.dtype();
        return switch (expr.tag()) {
            case CONSTANT ->
                type.isFloat()
                        ? exprs.constant(machineType(type), expr.doubleValue())
                        : exprs.constant(machineType(type), expr.longValue());
            case LOAD -> {
                Expr loaded = super.expression(expr, operands);
                yield isNarrow(type) && (type.isHalf() || type.isUnsigned()) ? fromBits(loaded, type) : loaded;
            }
            case APPLY -> apply(expr.form(Form.Apply.class).fn(), operands, type);
            case CAST -> cast(operands.get(0), expr.operand(0).dtype(), type);
            case BITCAST ->
                isNarrow(type)
                        ? fromBits(bits(operands.get(0), expr.operand(0).dtype()), type)
                        : exprs.bitcast(operands.get(0), type);
            case POSITION, HOLDS, REDUCE, SCAN, PRODUCT -> super.expression(expr, operands);
        };
    }

    private Expr apply(Fn fn, List<Expr> operands, DType type) {
        Expr result = ops.apply(fn, operands);
        boolean staysExact = switch (fn) {
            case WHERE, MAX, MIN, AND, OR, XOR, SHIFT_RIGHT, FMOD, FLOOR, CEIL, ROUND -> true;
            case NEG, ABS -> type.isHalf();
            default -> false;
        };
        return staysExact ? result : narrow(result, type);
    }

    private Expr cast(Expr x, DType source, DType target) {
        if (!isNarrow(target) || source == BOOL) {
            return ops.cast(x, machineType(target));
        }
        if (target.isHalf()) {
            return narrow(isNarrow(source) ? ops.cast(x, F32) : codec.toF32ForRounding(x), target);
        }
        if (source.isFloat()) {
            long greatest = (1L << (target.isUnsigned() ? target.bits() : target.bits() - 1)) - 1;
            return ops.clamp(ops.cast(x, I32), target.isUnsigned() ? 0 : -greatest - 1, greatest);
        }
        return narrow(ops.cast(x, I32), target);
    }

    private Expr narrow(Expr value, DType type) {
        if (!isNarrow(type)) {
            return value;
        }
        return fromBits(type.isHalf() ? codec.encode(value, type) : value, type);
    }

    private Expr fromBits(Expr bits, DType type) {
        if (type.isHalf()) {
            Expr value = codec.decode(bits, type);
            encodings.put(new Half(value, type), bits);
            return value;
        }
        if (type.isUnsigned()) {
            return ops.apply(Fn.AND, bits, (1L << type.bits()) - 1);
        }
        int spare = Integer.SIZE - type.bits();
        return ops.apply(Fn.SHIFT_RIGHT, ops.apply(Fn.SHIFT_LEFT, bits, spare), spare);
    }

    private Expr bits(Expr value, DType type) {
        return type.isHalf()
                ? encodings.computeIfAbsent(new Half(value, type), key -> codec.encode(value, type))
                : value;
    }

    private static boolean isNarrow(DType type) {
        return type != BOOL && type.bits() < Integer.SIZE;
    }

    private static DType machineType(DType type) {
        return type.isHalf() ? F32 : isNarrow(type) ? I32 : type;
    }
}
