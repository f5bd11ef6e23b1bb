package dev.weft.internal.graph;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Infers the types of a routine's results. Its operands and options may come from a file, so they may be anything. */
record RoutineTypes(Op.Routine op, List<TensorType> operands, Guards guards) {
    private static final Set<DType> KEYS = Set.of(DType.F32, DType.F64, DType.I32, DType.I64);
    private static final Set<DType> WIDE_FLOATS = Set.of(DType.F32, DType.F64);

    static List<TensorType> infer(Op.Routine op, List<TensorType> operands, Guards guards) {
        RoutineTypes rules = new RoutineTypes(op, operands, guards);
        return switch (op.routine()) {
            case SORT -> rules.sort();
            case SEARCH -> rules.search();
            case COMPACT -> rules.compact();
            case FOURIER -> rules.fourier();
            case REAL_FOURIER -> rules.realFourier();
            case SUPPRESS -> rules.suppress();
            case FOREST -> rules.forest();
        };
    }

    private List<TensorType> sort() {
        TensorType keys = rows(0, KEYS);
        requireOperands(keys);
        op.flag(RoutineKind.DESCENDING);
        Size count = op.option(RoutineKind.COUNT);
        guards.requireAtMost(count, length(keys), () -> problem("cannot take " + count + " of each row"));
        return List.of(withRows(keys, keys.dtype(), count), withRows(keys, DType.I64, count));
    }

    private List<TensorType> search() {
        TensorType keys = rows(0, KEYS);
        Size queries = length(rows(1, KEYS));
        requireOperands(keys, withRows(keys, keys.dtype(), queries));
        op.flag(RoutineKind.AFTER_EQUAL);
        return List.of(withRows(keys, DType.I64, queries));
    }

    private List<TensorType> compact() {
        requireOperands(type(DType.BOOL, operands.get(0).count()));
        return List.of(type(DType.I64, op.option(RoutineKind.COUNT)));
    }

    private List<TensorType> fourier() {
        TensorType part = rows(0, WIDE_FLOATS);
        requireOperands(part, part);
        return operands;
    }

    private List<TensorType> realFourier() {
        TensorType signals = rows(0, WIDE_FLOATS);
        requireOperands(signals);
        guards.requireAtMost(Size.ONE, length(signals), () -> problem("the rows are empty"));
        TensorType part =
                withRows(signals, signals.dtype(), length(signals).floorDiv(2).plus(1));
        return List.of(part, part);
    }

    private List<TensorType> suppress() {
        List<Size> scores = rows(1, WIDE_FLOATS).shape();
        require(scores.size() == 3, "the scores need three axes");
        requireOperands(
                type(DType.F32, scores.get(0), scores.get(2), Size.of(4)),
                new TensorType(DType.F32, scores),
                type(DType.I64),
                type(DType.F32),
                type(DType.F32));
        return List.of(type(DType.I32, scores.get(0), scores.get(1), op.option(RoutineKind.COUNT)));
    }

    private List<TensorType> forest() {
        TensorType rows = rows(0, WIDE_FLOATS);
        Size columns = op.option(Forest.COLUMNS);
        require(rows.rank() == 2 && length(rows).isConstant() && columns.isConstant(), "needs rows of fixed lengths");
        requireOperands(rows, type(DType.I64, rows(1, KEYS).count()));
        return List.of(withRows(rows, DType.F64, columns));
    }

    private TensorType rows(int position, Set<DType> types) {
        require(position < operands.size(), "too few operands");
        TensorType operand = operands.get(position);
        require(operand.rank() > 0, "needs rows");
        require(types.contains(operand.dtype()), "not defined for this element type");
        return operand;
    }

    private static Size length(TensorType rows) {
        return rows.shape().get(rows.rank() - 1);
    }

    private static TensorType withRows(TensorType model, DType dtype, Size length) {
        List<Size> shape = new ArrayList<>(model.shape());
        shape.set(model.rank() - 1, length);
        return new TensorType(dtype, shape);
    }

    private static TensorType type(DType dtype, Size... shape) {
        return new TensorType(dtype, List.of(shape));
    }

    private void requireOperands(TensorType... wanted) {
        require(operands.equals(List.of(wanted)), "needs " + List.of(wanted));
    }

    private void require(boolean condition, String complaint) {
        if (!condition) {
            throw new InvalidInputException(problem(complaint));
        }
    }

    private String problem(String complaint) {
        return op.routine() + ": " + complaint + ": " + operands;
    }
}
