package dev.weft.internal.graph;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Guard;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A finished, immutable graph. All its nodes come from one builder.
 *
 * @param inputs every declared input, used or not, in order
 * @param assignments the value that each variable takes when a run succeeds
 * @param sizeSources in order, the {@link Control} nodes that give sizes. They are needed even if none of their results is.
 * @param fallback gives a graph for the runs that this one turns down. A graph derived from this one has none.
 */
public record IrGraph(
        List<Node> inputs,
        Map<String, Node> outputs,
        Map<StateVariable, Node> assignments,
        List<Guard> guards,
        List<IndexCheck> checks,
        List<Node> sizeSources,
        Optional<GraphTemplate> fallback)
        implements GraphSource {
    public IrGraph {
        inputs = List.copyOf(inputs);
        outputs = Collections.unmodifiableMap(new LinkedHashMap<>(outputs));
        assignments = Collections.unmodifiableMap(new LinkedHashMap<>(assignments));
        guards = List.copyOf(guards);
        checks = List.copyOf(checks);
        sizeSources = List.copyOf(sizeSources);
    }

    public IrGraph(
            List<Node> inputs,
            Map<String, Node> outputs,
            Map<StateVariable, Node> assignments,
            List<Guard> guards,
            List<IndexCheck> checks,
            List<Node> sizeSources) {
        this(inputs, outputs, assignments, guards, checks, sizeSources, Optional.empty());
    }

    public IrGraph withFallback(GraphTemplate template) {
        return new IrGraph(inputs, outputs, assignments, guards, checks, sizeSources, Optional.of(template));
    }

    public IrGraph withGuards(List<Guard> others) {
        return new IrGraph(inputs, outputs, assignments, others, checks, sizeSources);
    }

    public IrGraph withAssignments(Map<StateVariable, Node> others) {
        return new IrGraph(inputs, outputs, others, guards, checks, sizeSources);
    }

    public IrGraph withChecks(List<IndexCheck> others) {
        return new IrGraph(inputs, outputs, assignments, guards, others, sizeSources);
    }

    public IrGraph withOutputs(Map<String, Node> others) {
        return new IrGraph(inputs, others, assignments, guards, checks, sizeSources);
    }

    /** Returns a body with other inputs and outputs. */
    public IrGraph withInterface(List<Node> otherInputs, List<Node> otherOutputs) {
        return new IrGraph(otherInputs, Draft.byPosition(otherOutputs), assignments, guards, checks, sizeSources);
    }

    public List<Node> outputNodes() {
        return List.copyOf(outputs.values());
    }

    public List<TensorType> outputTypes() {
        return Lists.map(outputNodes(), Node::type);
    }

    /** Returns the inputs' types by name, in order. */
    @Override
    public Map<String, TensorType> inputTypes() {
        Map<String, TensorType> types = new LinkedHashMap<>();
        inputs.forEach(input -> types.put(input.op(Op.Input.class).name(), input.type()));
        return types;
    }

    /** Returns the nodes that a run must produce: outputs, assigned values and checked indices. */
    public List<Node> roots() {
        List<Node> roots = new ArrayList<>(outputs.values());
        roots.addAll(assignments.values());
        checks.forEach(check -> roots.add(check.indices()));
        return roots;
    }

    /** Returns the inputs and every node that a root needs, each after its operands. It walks the graph each time. */
    public List<Node> nodes() {
        List<Node> roots = roots();
        roots.addAll(inputs);
        roots.addAll(sizeSources);
        return ancestors(roots);
    }

    /** Returns the given nodes and all that they need, each after its operands. */
    public static List<Node> ancestors(Collection<Node> roots) {
        // An operand's id is below its user's, so one sweep finds and orders them, with no hashing and no sorting.
        @Nullable Node[] byId = new Node[roots.stream().mapToInt(Node::id).max().orElse(-1) + 1];
        roots.forEach(root -> place(root, byId));
        List<Node> found = new ArrayList<>();
        for (int id = byId.length - 1; id >= 0; id--) {
            Node node = byId[id];
            if (node != null) {
                found.add(node);
                for (int i = 0; i < node.operands().size(); i++) {
                    place(node.operand(i), byId);
                }
            }
        }
        Collections.reverse(found);
        return found;
    }

    private static void place(Node node, @Nullable Node[] byId) {
        if (byId[node.id()] != null && byId[node.id()] != node) {
            throw new IllegalStateException("malformed graph: " + node + " comes from another builder");
        }
        byId[node.id()] = node;
    }

    /** Returns the names of the dynamic dimensions that a run must bind, those that no input carries included. */
    public Set<String> dimensions() {
        Set<String> names = new TreeSet<>();
        nodes().forEach(node -> names.addAll(SizeUses.of(node.op())));
        names.removeAll(sizesFromData());
        return names;
    }

    /** As {@link #dimensions}, with those that only a guard or a check has: all that a body takes from around it. */
    public Set<String> outerSizes() {
        Set<String> names = dimensions();
        guards.forEach(guard -> names.addAll(guard.symbols()));
        checks.forEach(check -> names.addAll(check.bound().symbols()));
        names.removeAll(sizesFromData());
        return names;
    }

    /** Returns the names of the sizes that become known only in mid-run. */
    public Set<String> sizesFromData() {
        Set<String> names = new TreeSet<>();
        sizeSources.forEach(source -> names.addAll(source.op(Control.class).sizes()));
        return names;
    }

    /** Returns the guards that can be checked before a run begins. */
    public List<Guard> guardsAtStart() {
        Set<String> late = sizesFromData();
        return late.isEmpty() ? guards : Lists.filter(guards, guard -> Collections.disjoint(guard.symbols(), late));
    }

    /** Tells whether any node passes the test, here or in a body. */
    public boolean anyNode(Predicate<Node> test) {
        return Lists.any(
                nodes(),
                node -> test.test(node)
                        || (node.op() instanceof Control control
                                && Lists.any(control.bodies(), body -> body.anyNode(test))));
    }
}
