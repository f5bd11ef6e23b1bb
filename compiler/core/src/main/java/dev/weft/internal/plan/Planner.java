package dev.weft.internal.plan;

import dev.weft.internal.array.ConstantData;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.pass.InterleavedState;
import dev.weft.internal.schedule.ControlStep;
import dev.weft.internal.schedule.Step;
import dev.weft.internal.schedule.Value;
import dev.weft.internal.schedule.Work;
import dev.weft.internal.size.Size;
import dev.weft.internal.state.CacheSlot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Gives every value a slot, and adds the copies for roots that no kernel writes where they belong. */
final class Planner {
    private final IrGraph graph;
    private final Boundary boundary;
    private final Function<Node, List<Plan>> bodies;
    private final List<Plan.Slot> slots = new ArrayList<>();
    private final Map<Value, Integer> homes = new HashMap<>();
    private final Map<StateVariable, Integer> stateSlots = new LinkedHashMap<>();
    private final Map<Integer, ConstantData> constants = new HashMap<>();
    private final Map<ConstantData, Integer> constantSlots = new HashMap<>();
    private final ScratchSlots scratch = new ScratchSlots(slots);
    private final List<Plan.Action> compute = new ArrayList<>();
    private final List<Plan.Action> commit = new ArrayList<>();
    private final List<CacheSlot> caches = new ArrayList<>();
    private final Plan plan;

    /** Plans a graph, given the plans of the bodies of each node. */
    Planner(
            IrGraph graph,
            Boundary boundary,
            LaunchOrder order,
            List<CheckedGraph.Demand> demands,
            Function<Node, List<Plan>> bodies) {
        this.boundary = boundary;
        this.bodies = bodies;
        this.graph = graph;
        List<Work> steps = order.run();
        Set<Value> roots = graph.roots().stream().map(Value::new).collect(Collectors.toCollection(LinkedHashSet::new));
        Set<Value> used = new LinkedHashSet<>(roots);
        steps.forEach(step -> used.addAll(step.buffers()));

        placeInterface(used);
        order.inPlace().forEach((value, variable) -> homes.put(value, stateSlot(variable)));
        List<Plan.Launch> setup = new ArrayList<>();
        for (Step step : order.setup()) {
            step.writes().forEach(value -> homes.computeIfAbsent(value, v -> add(Plan.Role.CONSTANT, v.node())));
            setup.add(launch(step));
        }
        placeOutputs();
        scratch.place(steps, roots, homes);
        order.compute().forEach(step -> compute.add(action(step)));
        order.commit().forEach(step -> commit.add(action(step)));
        copyOutputs(order);
        copyStates();
        List<Check> checks = demands.stream().map(this::check).toList();
        this.plan = new Plan(
                List.copyOf(slots),
                stateUses(),
                caches,
                graph.guards(),
                setup,
                compute,
                checks,
                commit,
                boundary.carriedSizes());
    }

    Plan plan() {
        return plan;
    }

    /** Returns, by slot, the contents of the constants that come with the graph. */
    Map<Integer, ConstantData> constants() {
        return constants;
    }

    private void placeInterface(Set<Value> used) {
        for (Node input : graph.inputs()) {
            List<Size> counts =
                    used.contains(new Value(input)) ? List.of(input.type().count()) : List.of();
            homes.put(new Value(input), slots.size());
            slots.add(new Plan.Slot(boundary.inputs().get(slots.size()), input.dtype(), counts));
        }
        graph.outputs()
                .values()
                .forEach(output ->
                        add(boundary.outputs().get(slots.size() - graph.inputs().size()), output));
        Set<StateVariable> variables = new LinkedHashSet<>(graph.assignments().keySet());
        List<Value> reads = used.stream()
                .filter(value -> value.origin() == Value.Origin.STATE)
                .toList();
        reads.forEach(value -> variables.add(value.node().op(Op.State.class).variable()));
        for (StateVariable variable : variables) {
            if (variable instanceof CacheSlot cache) {
                caches.add(cache);
            } else {
                stateSlot(variable);
            }
        }
        caches.forEach(this::stateSlot);
        reads.forEach(value ->
                homes.put(value, stateSlot(value.node().op(Op.State.class).variable())));
    }

    private void placeOutputs() {
        int slot = graph.inputs().size();
        for (Node output : graph.outputs().values()) {
            // A loop enlarges the buffer of a stack as it goes, which it can do only to one of the workspace's.
            boolean grows = output.kind() == Kind.RESULT && output.type().mentionsAny(graph.sizesFromData());
            if (output.kind() != Kind.CONSTANT && (!grows || slots.get(slot).role() == Plan.Role.SCRATCH)) {
                homes.putIfAbsent(new Value(output), slot);
            }
            slot++;
        }
    }

    private void copyOutputs(LaunchOrder order) {
        Set<Value> late = new HashSet<>();
        order.commit().forEach(step -> late.addAll(step.writes()));
        int slot = graph.inputs().size();
        for (Node output : graph.outputs().values()) {
            copy(late.contains(new Value(output)) ? commit : compute, home(new Value(output)), slot++, output);
        }
    }

    private void copyStates() {
        graph.assignments().forEach((variable, node) -> {
            int source = home(new Value(node));
            if (node.op() instanceof Op.State other
                    && !other.variable().equals(variable)
                    && graph.assignments().containsKey(other.variable())) {
                // The other state's old value must be put aside before the commit overwrites it.
                int spare = add(Plan.Role.SCRATCH, node);
                copy(compute, source, spare, node);
                source = spare;
            }
            copy(commit, source, stateSlot(variable), node);
        });
    }

    private static void copy(List<Plan.Action> phase, int source, int target, Node node) {
        if (source != target) {
            phase.add(new Plan.Copy(source, target, node.type().count()));
        }
    }

    private Plan.Action action(Work work) {
        return work instanceof ControlStep control
                ? Decisions.of(control, bodies.apply(control.node()), this::home)
                : launch((Step) work);
    }

    private Plan.Launch launch(Step step) {
        return new Plan.Launch(
                step.kernel(), step.buffers().stream().map(this::home).toList(), step.sizes());
    }

    private Check check(CheckedGraph.Demand demand) {
        Node values = demand.values();
        Check.Indices indices;
        if (values.op() instanceof Op.Constant constant) {
            indices = new Check.InConstant(constant.value());
        } else {
            int slot = home(new Value(values));
            indices = demand.onHost() ? new Check.InInput(slot) : new Check.InSlot(slot, values.dtype());
        }
        IndexCheck check = demand.check();
        return new Check(indices, demand.count(), check.bound(), check.rule());
    }

    private List<Plan.StateUse> stateUses() {
        return stateSlots.keySet().stream()
                .filter(variable -> !(variable instanceof CacheSlot))
                .map(variable -> new Plan.StateUse(
                        variable instanceof InterleavedState view ? view.complex() : variable,
                        graph.assignments().containsKey(variable)))
                .toList();
    }

    private int home(Value value) {
        if (value.node().op() instanceof Op.Constant constant) {
            return constantSlots.computeIfAbsent(constant.data(), data -> {
                constants.put(slots.size(), data);
                return add(Plan.Role.CONSTANT, value.node());
            });
        }
        return Objects.requireNonNull(homes.get(value), () -> "no step computes " + value.node());
    }

    private int stateSlot(StateVariable variable) {
        return stateSlots.computeIfAbsent(variable, any -> add(Plan.Role.STATE, variable.type()));
    }

    private int add(Plan.Role role, Node node) {
        return add(role, node.type());
    }

    private int add(Plan.Role role, TensorType type) {
        slots.add(new Plan.Slot(role, type.dtype(), List.of(type.count())));
        return slots.size() - 1;
    }
}
