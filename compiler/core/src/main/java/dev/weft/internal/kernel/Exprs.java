package dev.weft.internal.kernel;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes the expressions of one kernel, each once, and folds what ranges of indices decide. Not thread-safe. */
public final class Exprs {
    /** Larger constants stay out of index arithmetic, where they could overflow. */
    private static final long LARGEST_INDEX_CONSTANT = 1L << 40;

    private record Key(DType dtype, Form form, List<Expr> operands) {}

    private final Map<Key, Expr> interned = new HashMap<>();

    /** Returns the first element of an array as a literal. */
    public Expr constant(NdArray value) {
        long bits = value.dtype().isFloat() ? Double.doubleToRawLongBits(value.getDouble(0)) : value.getLong(0);
        return intern(value.dtype(), new Form.Constant(bits));
    }

    /** Returns a literal. Floats round to nearest; integers truncate and saturate. */
    public Expr constant(DType dtype, double value) {
        return constant(NdArray.scalar(dtype, value));
    }

    /** Returns a literal. Floats round to nearest; integers wrap. */
    public Expr constant(DType dtype, long value) {
        return constant(NdArray.scalar(dtype, value));
    }

    public Expr load(Buffer buffer, Index index) {
        return load(buffer, index, List.of());
    }

    public Expr load(Buffer buffer, Index index, List<Index> guards) {
        if (Lists.any(guards, guard -> guard.isBelow(Size.ZERO))) {
            return constant(buffer.dtype(), 0);
        }
        List<Index> open = Lists.distinct(Lists.filter(guards, guard -> !guard.isNonNegative()));
        return intern(buffer.dtype(), new Form.Load(buffer, index, open));
    }

    public Expr position(DType dtype, Index index) {
        boolean fixed = index.terms().isEmpty() && index.offset().isConstant();
        return fixed ? constant(dtype, index.offset().constant()) : intern(dtype, new Form.Position(index));
    }

    public Expr holds(Index index) {
        if (index.isNonNegative() || index.isBelow(Size.ZERO)) {
            return constant(DType.BOOL, index.isNonNegative() ? 1 : 0);
        }
        return intern(DType.BOOL, new Form.Holds(index));
    }

    public Expr apply(Fn fn, Expr... operands) {
        return apply(fn, List.of(operands));
    }

    public Expr apply(Fn fn, List<Expr> operands) {
        Expr last = operands.get(operands.size() - 1);
        if (operands.size() != fn.arity()
                || Lists.any(operands.subList(fn == Fn.WHERE ? 1 : 0, fn.arity()), x -> x.dtype() != last.dtype())) {
            throw new IllegalArgumentException(fn + " of " + Lists.map(operands, Expr::dtype));
        }
        Expr folded = fn == Fn.WHERE ? foldChoice(operands) : foldPositions(fn, operands.get(0), last);
        return folded != null ? folded : intern(fn.resultType(last.dtype()), new Form.Apply(fn), operands);
    }

    public Expr where(Expr condition, Expr whenTrue, Expr whenFalse) {
        return apply(Fn.WHERE, condition, whenTrue, whenFalse);
    }

    public Expr cast(Expr x, DType target) {
        if (x.dtype() == target) {
            return x;
        }
        if (x.form() instanceof Form.Position position && x.dtype().bits() == Long.SIZE) {
            Index index = position.index();
            if (target.isInteger() && target.bits() >= Integer.SIZE) {
                return position(target, index);
            }
            if (target.bits() <= Integer.SIZE && index.isNonNegative() && index.isBelow(Size.of(Integer.MAX_VALUE))) {
                return cast(position(DType.I32, index), target);
            }
        }
        return intern(target, new Form.Cast(), x);
    }

    public Expr bitcast(Expr x, DType target) {
        return x.dtype() == target ? x : intern(target, new Form.Bitcast(), x);
    }

    public Expr reduce(Combiner combiner, Expr x) {
        return intern(x.dtype(), new Form.Reduce(combiner), x);
    }

    public Expr scan(Combiner combiner, Expr x) {
        return intern(x.dtype(), new Form.Scan(combiner), x);
    }

    public Expr product(DType accumulator) {
        return product(accumulator, 0);
    }

    public Expr product(DType accumulator, int number) {
        return intern(accumulator, new Form.Product(number));
    }

    /** Returns an expression like the model, which may come from elsewhere, with other operands, indices and buffer. */
    public Expr copy(Expr model, List<Expr> operands, UnaryOperator<Index> indices, UnaryOperator<Buffer> buffers) {
        List<Index> mapped = new ArrayList<>(model.indices());
        mapped.replaceAll(indices);
        return switch (model.tag()) {
            case LOAD ->
                load(
                        buffers.apply(model.form(Form.Load.class).buffer()),
                        mapped.get(0),
                        mapped.subList(1, mapped.size()));
            case POSITION -> position(model.dtype(), mapped.get(0));
            case HOLDS -> holds(mapped.get(0));
            case APPLY -> apply(model.form(Form.Apply.class).fn(), operands);
            case CAST -> cast(operands.get(0), model.dtype());
            case REDUCE, SCAN -> intern(operands.get(0).dtype(), model.form(), operands);
            case CONSTANT, BITCAST, PRODUCT -> intern(model.dtype(), model.form(), operands);
        };
    }

    private static @Nullable Expr foldChoice(List<Expr> operands) {
        Expr condition = operands.get(0);
        Expr whenFalse = operands.get(2);
        if (condition.tag() == Form.Tag.CONSTANT) {
            return operands.get(condition.longValue() != 0 ? 1 : 2);
        }
        boolean loadGivesTheZero = condition.form() instanceof Form.Holds holds
                && operands.get(1).form() instanceof Form.Load load
                && load.guards().contains(holds.index())
                && whenFalse.form().equals(new Form.Constant(0));
        return loadGivesTheZero ? operands.get(1) : null;
    }

    /** Keeps arithmetic on positions in the index algebra, where masks such as a triangle become loop bounds. */
    private @Nullable Expr foldPositions(Fn fn, Expr left, Expr right) {
        Index a = asIndex(left);
        Index b = asIndex(right);
        if (a == null || b == null) {
            return null;
        }
        if (fn == Fn.SHIFT_RIGHT && right.tag() == Form.Tag.CONSTANT && a.isNonNegative()) {
            long count = right.longValue();
            return count >= 0 && count <= Integer.SIZE
                    ? position(left.dtype(), a.floorDiv(Size.of(1L << count)))
                    : null;
        }
        if (left.dtype() != DType.I64) {
            return null;
        }
        return switch (fn) {
            case ADD -> position(DType.I64, a.plus(b));
            case SUB -> position(DType.I64, a.minus(b));
            case LE -> holds(b.minus(a));
            case LT -> holds(b.minus(a).plus(Size.of(-1)));
            default -> null;
        };
    }

    private static @Nullable Index asIndex(Expr expr) {
        if (!expr.dtype().isInteger() || expr.dtype().bits() != Long.SIZE) {
            return null;
        }
        if (expr.form() instanceof Form.Constant constant) {
            boolean small = constant.bits() > -LARGEST_INDEX_CONSTANT && constant.bits() < LARGEST_INDEX_CONSTANT;
            return small ? Index.of(Size.of(constant.bits())) : null;
        }
        return expr.form() instanceof Form.Position position ? position.index() : null;
    }

    private Expr intern(DType dtype, Form form, Expr... operands) {
        return intern(dtype, form, List.of(operands));
    }

    private Expr intern(DType dtype, Form form, List<Expr> operands) {
        int id = interned.size();
        return interned.computeIfAbsent(
                new Key(dtype, form, List.copyOf(operands)), key -> new Expr(id, dtype, form, key.operands));
    }
}
