package dev.weft;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.pass.Pipeline;
import dev.weft.internal.state.StateCell;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A graph as a pure function: its state and its random numbers go in and out as plain values. Runs of it change nothing,
 * so they may overlap, be repeated or happen in another process, as the workers of data-parallel training need.
 *
 * <p>The inputs and outputs that this adds have names that begin with {@code weft.}.
 */
public final class PureGraph {
    /** The i64 scalar input that stands for {@link Program#seed()}, if the graph draws random numbers. */
    public static final String RANDOM_SEED = "weft.random_seed";

    /** The i64 scalar input that stands for {@link Program#randomStep()}, if the graph draws random numbers. */
    public static final String RANDOM_STEP = "weft.random_step";

    private final Map<String, StateVariable> statesByInput = new LinkedHashMap<>();
    private final Map<String, StateVariable> statesByOutput = new LinkedHashMap<>();
    private final Graph graph;

    private PureGraph(Recording recording, Map<String, Node> outputs, Set<String> overridden) {
        recording.assignments().forEach((state, value) -> {
            String name = "weft.new_state." + statesByOutput.size();
            statesByOutput.put(name, state);
            outputs.put(name, value);
        });
        this.graph = Graph.of(withStatesAsInputs(override(recording.build(outputs, Map.of()), overridden)));
    }

    /**
     * Returns the function from a graph's inputs to some of its tensors, which take the place of its declared outputs.
     * The graph itself does not change.
     */
    public static PureGraph of(Graph graph, Map<String, ? extends AbstractTensor<?>> outputs) {
        return of(graph, outputs, Set.of());
    }

    /**
     * As {@link #of(Graph, Map)}, with a further input for each of some outputs, named by {@link #inputFor}. Whatever used such
     * an output's value uses that input instead, and the output still gives what was computed.
     */
    public static PureGraph of(Graph graph, Map<String, ? extends AbstractTensor<?>> outputs, Set<String> overridden) {
        if (!outputs.keySet().containsAll(overridden)) {
            throw new InvalidInputException("PureGraph.of: can override only the outputs "
                    + new TreeSet<>(outputs.keySet()) + ", not " + new TreeSet<>(overridden));
        }
        Map<String, Node> nodes = new LinkedHashMap<>();
        outputs.forEach((name, output) -> nodes.put(name, graph.nodeOf("PureGraph.of", output)));
        return new PureGraph(graph.recording(), nodes, overridden);
    }

    /** Returns the name of the input that overrides an output. */
    public static String inputFor(String output) {
        return "weft.override." + output;
    }

    /**
     * Returns the function. Beside the original inputs it takes the {@link #stateInputs()}, and any {@link #RANDOM_SEED}
     * and {@link #RANDOM_STEP}. After the chosen outputs it gives the {@link #stateOutputs()}.
     */
    public Graph graph() {
        return graph;
    }

    /** Tells whether the function takes {@link #RANDOM_SEED} and {@link #RANDOM_STEP}. */
    public boolean drawsRandomNumbers() {
        return graph.inputs().containsKey(RANDOM_STEP);
    }

    /** Returns a copy of the current value of each state that the function reads, by the name of its input. */
    public Map<String, NdArray> stateInputs() {
        Map<String, NdArray> values = new LinkedHashMap<>();
        Map<StateVariable, NdArray> snapshots = StateVariable.snapshotAll(statesByInput.values());
        statesByInput.forEach((name, state) -> values.put(name, Objects.requireNonNull(snapshots.get(state))));
        return values;
    }

    /** Returns the names of the outputs that hold what the original graph assigns to states. */
    public Set<String> stateOutputs() {
        return Collections.unmodifiableSet(statesByOutput.keySet());
    }

    /** Tells whether one of the {@link #stateOutputs()} is for this state. */
    public boolean assigns(State<?> state) {
        return statesByOutput.containsValue(state.variable());
    }

    /** Records the assignments that the function leaves out, given a tensor for each of the {@link #stateOutputs()}. */
    public void assignStates(Map<String, ? extends AbstractTensor<?>> values) {
        if (!values.keySet().equals(stateOutputs())) {
            throw new InvalidInputException("assignStates: needs tensors for " + stateOutputs() + ", but was given "
                    + new TreeSet<>(values.keySet()));
        }
        statesByOutput.forEach((name, state) -> {
            AbstractTensor<?> value = Objects.requireNonNull(values.get(name));
            value.graph().recording().assign(state, value.node());
        });
    }

    /** Outputs of equal expressions are one node, whose users get the input of the first by name. */
    private static IrGraph override(IrGraph graph, Set<String> names) {
        Map<Node, List<String>> byNode = names.stream().sorted().collect(Collectors.groupingBy(graph.outputs()::get));
        Map<String, Node> computed = new HashMap<>();
        IrGraph cut = GraphRewriter.rewrite(graph, (builder, node, operands) -> {
            Node same = builder.add(node.op(), operands);
            List<Node> inputs = new ArrayList<>();
            for (String name : byNode.getOrDefault(node, List.of())) {
                computed.put(name, same);
                inputs.add(builder.input(inputFor(name), node.dtype(), node.shape()));
            }
            return inputs.isEmpty() ? same : inputs.get(0);
        });
        Map<String, Node> outputs = new LinkedHashMap<>(cut.outputs());
        outputs.putAll(computed);
        return cut.withOutputs(outputs);
    }

    private IrGraph withStatesAsInputs(IrGraph stateful) {
        StateVariable seed = new StateCell(RANDOM_SEED, NdArray.scalar(0L));
        StateVariable step = new StateCell(RANDOM_STEP, NdArray.scalar(0L));
        IrGraph lowered = Pipeline.randomLowering(seed, step).function().apply(stateful);
        Map<StateVariable, String> names = new HashMap<>(Map.of(seed, RANDOM_SEED, step, RANDOM_STEP));
        return GraphRewriter.rewrite(
                lowered.withAssignments(Map.of()),
                (builder, node, operands) -> node.op() instanceof Op.State read
                        ? builder.input(
                                names.computeIfAbsent(read.variable(), this::nameInput), node.dtype(), node.shape())
                        : builder.add(node.op(), operands));
    }

    private String nameInput(StateVariable state) {
        String name = "weft.state." + statesByInput.size();
        statesByInput.put(name, state);
        return name;
    }
}
