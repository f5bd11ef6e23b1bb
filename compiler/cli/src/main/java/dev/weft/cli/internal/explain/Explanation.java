package dev.weft.cli.internal.explain;

import dev.weft.Device;
import dev.weft.cli.internal.text.Quantities;
import dev.weft.internal.backend.KernelSource;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.plan.Lowering;
import dev.weft.internal.plan.Signature;
import dev.weft.internal.schedule.ControlStep;
import dev.weft.internal.schedule.Refusal;
import dev.weft.internal.schedule.Step;
import dev.weft.internal.schedule.Value;
import dev.weft.internal.schedule.Work;
import dev.weft.internal.state.RandomState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The launches of one run on one device, with their costs at given sizes. */
public final class Explanation {
    private final Device device;
    private final Map<String, Long> dimensions;
    private final Map<Kernel, KernelSource> sources = new LinkedHashMap<>();
    private final Map<Node, String> outputNames = new HashMap<>();
    private final Map<Value, List<Integer>> writers = new HashMap<>();
    private final List<LaunchSummary> launches = new ArrayList<>();
    private final Map<Node, Refusal> refusals = new HashMap<>();

    /** What the inputs of bodies are given, and what the results of their nodes are taken from. */
    private final Map<Value, List<Value>> origins = new HashMap<>();

    private final Set<String> sizesFromData = new HashSet<>();
    private boolean dependsOnData;

    private Explanation(Device device, Map<String, Long> dimensions) {
        this.device = device;
        this.dimensions = dimensions;
    }

    public static Explanation of(IrGraph graph, Device device, Map<String, Long> dimensions) {
        Lowering lowering = Lowering.of(graph, new RandomState(0), device.backend());
        Explanation explanation = new Explanation(device, dimensions);
        lowering.graph()
                .outputs()
                .forEach((name, node) -> explanation.outputNames.merge(node, name, (a, b) -> a + ", " + b));
        explanation.add(lowering, Nesting.NONE);
        return explanation;
    }

    /** Returns the source of each distinct kernel that a run launches. */
    public List<KernelSource> sources() {
        return sources.values().stream().distinct().toList();
    }

    /** Returns the totals as a sentence. */
    public String summary() {
        int operations =
                launches.stream().mapToInt(launch -> launch.operations().size()).sum();
        String sizes = dimensions.entrySet().stream().map(Object::toString).collect(Collectors.joining(", "));
        return Quantities.count(operations, "operation") + " in " + launches.size()
                + (launches.size() == 1 ? " launch of " : " launches of ")
                + Quantities.count(sources().size(), "kernel")
                + " on " + device + ": " + Quantities.scaled(cost().bytes(), "B") + " and "
                + Quantities.scaled(cost().flops(), "FLOP") + " a run" + (sizes.isEmpty() ? "" : " at " + sizes)
                + (dependsOnData
                        ? ", counting every branch, and 1 for each size or number of rounds that data decide"
                        : "");
    }

    List<LaunchSummary> launches() {
        return launches;
    }

    Device device() {
        return device;
    }

    Map<String, Long> dimensions() {
        return dimensions;
    }

    Cost cost() {
        return LaunchSummary.totalCost(launches);
    }

    private void add(Lowering lowering, Nesting nesting) {
        refusals.putAll(lowering.schedule().refusals());
        for (Work work : lowering.work()) {
            if (work instanceof ControlStep control) {
                add(control, lowering.bodiesOf(control.node()), nesting);
            } else {
                add((Step) work, nesting);
            }
        }
    }

    private void add(ControlStep step, List<Lowering> bodies, Nesting nesting) {
        Control op = step.node().op(Control.class);
        sizesFromData.addAll(op.sizes());
        dependsOnData |= !op.sizes().isEmpty() || op.kind() == Kind.IF;
        for (Lowering body : bodies) {
            List<Node> inputs = body.graph().inputs();
            List<Value> operands = step.reads()
                    .subList(step.reads().size() - inputs.size(), step.reads().size());
            for (int i = 0; i < inputs.size(); i++) {
                origins.put(new Value(inputs.get(i)), List.of(operands.get(i)));
            }
            for (int i = 0; i < step.writes().size(); i++) {
                Value result = step.writes().get(i);
                Node output = body.graph().outputNodes().get(i);
                origins.merge(result, List.of(new Value(output)), Lists::concat);
                Optional.ofNullable(outputNames.get(result.node())).ifPresent(name -> outputNames.put(output, name));
            }
            add(body, nesting.into(op, bodies.indexOf(body), dimensions));
        }
    }

    /** Returns the values that a value stands for, across the edges of bodies. */
    private List<Value> traced(Value value) {
        List<Value> next = origins.get(value);
        return next == null
                ? List.of(value)
                : next.stream()
                        .flatMap(origin -> traced(origin).stream())
                        .distinct()
                        .toList();
    }

    private void add(Step step, Nesting nesting) {
        int number = launches.size() + 1;
        Set<Integer> producers = new TreeSet<>();
        step.reads().stream()
                .flatMap(value -> traced(value).stream())
                .forEach(value -> producers.addAll(writers.getOrDefault(value, List.of())));
        step.writes()
                .forEach(value ->
                        writers.computeIfAbsent(value, key -> new ArrayList<>()).add(number));
        launches.add(new LaunchSummary(
                number,
                step.kernel(),
                sources.computeIfAbsent(step.kernel(), device.backend()::source),
                FusedOperation.allOf(step),
                step.reads().stream().map(this::operand).toList(),
                step.writes().stream().map(this::operand).toList(),
                producers,
                Cost.of(
                        step,
                        name -> sizesFromData.contains(name)
                                ? 1
                                : Signature.lookup(dimensions).applyAsLong(name)),
                nesting));
    }

    private LaunchSummary.Operand operand(Value buffer) {
        TensorType type = buffer.node().type();
        Value value = traced(buffer).get(0);
        Node node = value.node();
        Refusal refusal = refusals.get(node);
        List<Integer> from = writers.get(value);
        if (node.op() instanceof Op.Input input) {
            return new LaunchSummary.Operand(LaunchSummary.Role.INPUT, input.name(), type, 0, null);
        }
        if (node.op() instanceof Op.State state) {
            return new LaunchSummary.Operand(
                    LaunchSummary.Role.STATE, state.variable().name(), type, 0, null);
        }
        if (from == null) {
            return new LaunchSummary.Operand(LaunchSummary.Role.WEIGHT, "", type, 0, null, Cost.schemeOf(value));
        }
        String output = outputNames.get(node);
        return output == null
                ? new LaunchSummary.Operand(LaunchSummary.Role.TEMPORARY, "#" + from.get(0), type, from.get(0), refusal)
                : new LaunchSummary.Operand(LaunchSummary.Role.OUTPUT, output, type, from.get(0), refusal);
    }
}
