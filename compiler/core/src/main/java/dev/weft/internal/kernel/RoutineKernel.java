package dev.weft.internal.kernel;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import dev.weft.shape.Shape;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A routine, whose loops are the backend's own. A launch passes the operands' buffers and then the results', all dense
 * and row-major. Results share no memory with anything, hold anything beforehand, and must be written in full.
 */
public record RoutineKernel(Op.Routine op, List<TensorType> operandTypes, List<TensorType> resultTypes)
        implements Kernel {
    /** Returns the kernel in which every size and option is a constant, given a launch's size arguments. */
    public RoutineKernel at(long[] arguments) {
        ToLongFunction<String> sizes = Kernel.sizes(arguments);
        return withSizes(size -> Size.of(size.evaluate(sizes)));
    }

    public RoutineKernel withSizes(UnaryOperator<Size> replacement) {
        UnaryOperator<TensorType> retype = type -> new TensorType(type.dtype(), Lists.map(type.shape(), replacement));
        return new RoutineKernel(
                op.withSizes(replacement), Lists.map(operandTypes, retype), Lists.map(resultTypes, retype));
    }

    /** Returns the number of operands and results. */
    public int slots() {
        return operandTypes.size() + resultTypes.size();
    }

    public TensorType type(int slot) {
        return slot < operandTypes.size() ? operandTypes.get(slot) : resultTypes.get(slot - operandTypes.size());
    }

    /** Tells whether no result has any elements. */
    public boolean isEmpty() {
        return Lists.all(resultTypes, type -> type.count().is(0));
    }

    /** Returns the length of a buffer's last axis, which must be a constant. */
    public int rowLength(int slot) {
        return counted(slot, type(slot).shape().get(type(slot).rank() - 1));
    }

    /** Returns the product of a buffer's other axes, which must be a constant. */
    public int rows(int slot) {
        return counted(
                slot, Size.product(type(slot).shape().subList(0, type(slot).rank() - 1)));
    }

    private int counted(int slot, Size size) {
        if (size.constant() > Integer.MAX_VALUE) {
            throw new InvalidInputException(op.routine() + ": " + type(slot) + " has more than " + Integer.MAX_VALUE
                    + " rows, or elements in a row. Work on it in parts.");
        }
        return (int) size.constant();
    }

    @Override
    public Shape shape() {
        return Shape.ROUTINE;
    }

    @Override
    public List<List<Var>> nests() {
        return List.of();
    }

    @Override
    public List<Store> stores() {
        return List.of();
    }

    @Override
    public List<Buffer> reads() {
        return buffers(0, operandTypes);
    }

    @Override
    public List<Buffer> writes() {
        return buffers(operandTypes.size(), resultTypes);
    }

    @Override
    public Kernel with(List<List<Var>> nests, List<Expr> operands, List<Store> stores) {
        return this;
    }

    private static List<Buffer> buffers(int firstSlot, List<TensorType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> new Buffer(firstSlot + i, types.get(i).dtype()))
                .toList();
    }
}
