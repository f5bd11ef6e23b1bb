package dev.weft.internal.graph;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Checks that a {@link Control} agrees with its operands and bodies, and finds what its own sizes stand for. */
public final class ControlTypes {
    private ControlTypes() {}

    /** Returns, for each of a node's own sizes in the declared types, the size that the actual types have in its place. */
    public static Map<String, Size> match(Control op, List<TensorType> declared, List<TensorType> actual) {
        Supplier<String> mismatch = () -> op.kind() + ": needs " + declared + ", not " + actual;
        require(declared.size() == actual.size(), mismatch);
        Map<String, Size> found = new LinkedHashMap<>();
        for (int i = 0; i < declared.size(); i++) {
            TensorType wanted = declared.get(i);
            TensorType given = actual.get(i);
            require(wanted.dtype() == given.dtype() && wanted.rank() == given.rank(), mismatch);
            for (int axis = 0; axis < wanted.rank(); axis++) {
                Size size = wanted.shape().get(axis);
                Size length = given.shape().get(axis);
                String own = size.asSymbol().filter(op.sizes()::contains).orElse(null);
                require(
                        own == null
                                ? size.equals(length) && Collections.disjoint(size.symbols(), op.sizes())
                                : found.computeIfAbsent(own, any -> length).equals(length),
                        mismatch);
            }
        }
        return found;
    }

    /** Returns the sizes of the carried values, given their types at the start or after a round. */
    public static Map<String, Size> carriedSizes(Control.While loop, List<TensorType> inputsOrOutputs) {
        return match(loop, loop.carriedOf(loop.types()), loop.carriedOf(inputsOrOutputs));
    }

    /** Returns the sizes that a round decides for the rows of the stacked results. */
    public static Map<String, Size> rowSizes(Control.While loop) {
        return match(
                loop,
                Lists.map(loop.stackedOf(loop.types()), TensorType::row),
                loop.stackedOf(loop.body().outputTypes()));
    }

    static void check(Control op, List<TensorType> operands) {
        List<String> found = switch (op.kind()) {
            case READ_SIZES -> checkReading(op, operands);
            case IF -> checkBranches(op, operands);
            default -> checkLoop((Control.While) op, operands);
        };
        require(
                found.size() == op.sizes().size() && Set.copyOf(found).equals(Set.copyOf(op.sizes())),
                () -> op.kind() + ": each of the sizes " + op.sizes() + " needs one source");
    }

    private static List<String> checkReading(Control op, List<TensorType> operands) {
        require(
                operands.size() == 1
                        && operands.get(0).dtype() == DType.I64
                        && operands.get(0).count().is(op.sizes().size()),
                () -> op.kind() + ": needs an i64 for each of " + op.sizes() + ", not " + operands);
        return op.sizes().stream().distinct().toList();
    }

    private static List<String> checkBranches(Control op, List<TensorType> operands) {
        requireCondition(op, operands);
        Set<String> found = new HashSet<>();
        for (IrGraph body : op.bodies()) {
            requireInputs(op, body, operands.subList(1, operands.size()));
            found.addAll(match(op, op.types(), body.outputTypes()).keySet());
        }
        return List.copyOf(found);
    }

    private static List<String> checkLoop(Control.While loop, List<TensorType> operands) {
        require(
                loop.carried() >= 0
                        && loop.sliced() >= 0
                        && loop.sliced() <= operands.size() - loop.carried()
                        && loop.carried() <= loop.types().size()
                        && loop.types().size() == loop.body().outputs().size(),
                () -> "while: wrong number of operands or results");
        requireRows(loop.slicedOf(operands), loop.limit());
        requireRows(loop.stackedOf(loop.types()), loop.rounds());
        List<TensorType> inputs = new ArrayList<>(loop.carriedOf(loop.types()));
        inputs.addAll(Lists.map(loop.slicedOf(operands), TensorType::row));
        inputs.addAll(loop.capturedOf(operands));
        requireInputs(loop, loop.body(), inputs);
        carriedSizes(loop, loop.body().outputTypes());
        List<String> found = new ArrayList<>(carriedSizes(loop, operands).keySet());
        found.addAll(rowSizes(loop).keySet());
        if (loop.counter() != null) {
            requireCondition(loop, loop.carriedOf(operands));
            found.add(loop.counter());
        }
        return found;
    }

    private static void requireRows(List<TensorType> types, Size count) {
        require(
                Lists.all(types, type -> type.rank() > 0 && type.shape().get(0).equals(count)),
                () -> "while: each of " + types + " needs " + count + " rows");
    }

    private static void requireCondition(Control op, List<TensorType> operands) {
        require(
                !operands.isEmpty() && operands.get(0).equals(new TensorType(DType.BOOL, List.of())),
                () -> op.kind() + ": the condition must be a bool of rank 0: " + operands);
    }

    private static void requireInputs(Control op, IrGraph body, List<TensorType> types) {
        List<TensorType> taken = Lists.map(body.inputs(), Node::type);
        require(taken.equals(types), () -> op.kind() + ": a body takes " + taken + ", but is given " + types);
    }

    private static void require(boolean condition, Supplier<String> complaint) {
        if (!condition) {
            throw new InvalidInputException(complaint.get());
        }
    }
}
