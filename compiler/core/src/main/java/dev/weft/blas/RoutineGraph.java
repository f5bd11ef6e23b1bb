package dev.weft.blas;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Builds a routine's graph. Each storage is a flat state variable, so that the executor updates it in place. */
final class RoutineGraph {
    /** Stands for the storage with this number in whichever call is running. */
    record Storage(int number, TensorType type) implements StateVariable {
        @Override
        public String name() {
            return "storage" + number;
        }

        @Override
        public NdArray snapshot() {
            throw new IllegalStateException(name() + " has contents only during a call");
        }
    }

    private final GraphBuilder builder = new GraphBuilder();
    private final List<OperandForm> forms;

    private RoutineGraph(List<OperandForm> forms) {
        this.forms = forms;
    }

    static IrGraph of(BlasRoutine routine, List<OperandForm> forms) {
        return new RoutineGraph(forms).build(routine);
    }

    private IrGraph build(BlasRoutine routine) {
        List<Node> operands =
                IntStream.range(0, forms.size()).mapToObj(this::read).toList();
        Map<String, Node> outputs = new LinkedHashMap<>();
        Map<Storage, Map<Integer, Node>> writes = new LinkedHashMap<>();
        new TreeMap<>(routine.apply(builder, operands)).forEach((operand, value) -> {
            if (forms.get(operand).placement() == OperandForm.Placement.NUMBER) {
                outputs.put("result", value);
            } else {
                writes.computeIfAbsent(storage(operand), any -> new TreeMap<>()).put(operand, value);
            }
        });
        Map<StateVariable, Node> assignments = new LinkedHashMap<>();
        writes.forEach((storage, values) -> assignments.put(storage, write(storage, values)));
        return builder.build(outputs, assignments);
    }

    private Node read(int operand) {
        OperandForm form = forms.get(operand);
        List<Size> shape = form.shape();
        return switch (form.placement()) {
            case NUMBER ->
                builder.input(OperandForm.numberName(operand), form.dtype().realType(), shape);
            case WHOLE -> builder.reshape(contents(operand), shape);
            case DENSE ->
                builder.reshape(builder.slice(contents(operand), 0, offset(operand), 1, Size.product(shape)), shape);
            case STRIDED -> {
                // Every row gathers from all of the storage, which spares the kernel dividing a flat position.
                List<Size> rows = new ArrayList<>(shape);
                rows.set(shape.size() - 1, contents(operand).dim(0));
                yield builder.add(
                        new Op.Gather(shape.size() - 1),
                        builder.broadcast(contents(operand), rows),
                        positions(operand));
            }
        };
    }

    private Node write(Storage storage, Map<Integer, Node> values) {
        List<Node> positions = new ArrayList<>();
        List<Node> updates = new ArrayList<>();
        for (Map.Entry<Integer, Node> entry : values.entrySet()) {
            if (forms.get(entry.getKey()).placement() == OperandForm.Placement.WHOLE) {
                return builder.reshape(entry.getValue(), storage.type().shape());
            }
            positions.add(flatten(positions(entry.getKey())));
            updates.add(flatten(entry.getValue()));
        }
        return builder.add(
                new Op.Scatter(0, Combiner.REPLACE),
                builder.add(new Op.State(storage)),
                builder.concat(positions, 0),
                builder.concat(updates, 0));
    }

    /** Returns, in the operand's shape, where each real lies in the storage. */
    private Node positions(int operand) {
        OperandForm form = forms.get(operand);
        List<Size> shape = form.shape();
        Node positions = builder.broadcast(builder.size(offset(operand)), shape);
        for (int axis = 0; axis < shape.size(); axis++) {
            Size stride = axis == form.axes().size()
                    ? Size.ONE
                    : Size.symbol(OperandForm.strideName(operand, axis, false))
                            .minus(Size.symbol(OperandForm.strideName(operand, axis, true)))
                            .times(form.parts());
            Node steps = builder.map(Fn.MUL, builder.iota(shape, axis), builder.broadcast(builder.size(stride), shape));
            positions = builder.map(Fn.ADD, positions, steps);
        }
        return positions;
    }

    private Size offset(int operand) {
        return Size.symbol(OperandForm.offsetName(operand))
                .times(forms.get(operand).parts());
    }

    private Node flatten(Node x) {
        return builder.reshape(x, List.of(x.type().count()));
    }

    private Node contents(int operand) {
        return builder.add(new Op.State(storage(operand)));
    }

    private Storage storage(int operand) {
        OperandForm form = forms.get(operand);
        Size length = Size.symbol(OperandForm.capacityName(form.storage())).times(form.parts());
        return new Storage(form.storage(), new TensorType(form.dtype().realType(), List.of(length)));
    }
}
