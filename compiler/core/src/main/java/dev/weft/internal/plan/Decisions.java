package dev.weft.internal.plan;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.ControlTypes;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.schedule.ControlStep;
import dev.weft.internal.schedule.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Turns a control step into its action. */
final class Decisions {
    private Decisions() {}

    /** Takes the plans of the node's bodies, and the slots of the step's values. */
    static Decision of(ControlStep step, List<Plan> bodies, ToIntFunction<Value> slots) {
        Control op = step.node().op(Control.class);
        List<Decision.Port> operands = Lists.map(
                step.reads(),
                value -> port(slots.applyAsInt(value), value.node().type()));
        List<Decision.Port> results = Lists.map(
                step.writes(),
                value -> port(slots.applyAsInt(value), value.node().type()));
        return switch (op.kind()) {
            case READ_SIZES -> new Decision.ReadSizes(operands.get(0).slot(), op.sizes());
            case IF -> branch(op, operands, results, bodies);
            default -> repeat(step.node(), operands, results, bodies.get(0));
        };
    }

    private static Decision branch(
            Control op, List<Decision.Port> operands, List<Decision.Port> results, List<Plan> bodies) {
        List<Decision.Arm> arms = new ArrayList<>();
        for (IrGraph body : op.bodies()) {
            arms.add(new Decision.Arm(bodies.get(arms.size()), ControlTypes.match(op, op.types(), body.outputTypes())));
        }
        return new Decision.Branch(
                operands.get(0).slot(), operands.subList(1, operands.size()), results, arms, op.sizes());
    }

    private static Decision repeat(Node node, List<Decision.Port> operands, List<Decision.Port> results, Plan body) {
        Control.While op = node.op(Control.While.class);
        List<TensorType> given =
                Lists.concat(op.carriedOf(op.types()), Lists.map(op.stackedOf(op.types()), TensorType::row));
        Decision.RoundSizes sizes = new Decision.RoundSizes(
                ControlTypes.carriedSizes(op, Lists.map(node.operands(), Node::type)),
                ControlTypes.carriedSizes(op, op.body().outputTypes()),
                ControlTypes.rowSizes(op));
        return new Decision.Repeat(
                retyped(operands, Lists.map(op.body().inputs(), Node::type)),
                retyped(results, given),
                body,
                op.carried(),
                op.sliced(),
                op.limit(),
                op.counter(),
                sizes,
                op.sizes());
    }

    private static List<Decision.Port> retyped(List<Decision.Port> ports, List<TensorType> types) {
        return IntStream.range(0, ports.size())
                .mapToObj(i -> port(ports.get(i).slot(), types.get(i)))
                .toList();
    }

    private static Decision.Port port(int slot, TensorType type) {
        return new Decision.Port(slot, type.dtype(), type.count());
    }
}
