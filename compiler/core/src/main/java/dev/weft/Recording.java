package dev.weft;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.autodiff.Differentiator;
import dev.weft.internal.autodiff.Lineage;
import dev.weft.internal.autodiff.Replay;
import dev.weft.internal.graph.Excerpt;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Inliner;
import dev.weft.internal.origin.RecordedCall;
import dev.weft.internal.state.StateCell;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What a {@link Graph} has recorded so far: its nodes, its roots, and the random streams in use.
 *
 * <p>Each tensor has a node that no other shares, as its gradient counts its own uses alone. Equal nodes merge when the
 * graph is built.
 */
final class Recording {
    private final GraphBuilder builder = new GraphBuilder();
    private final Lineage lineage = new Lineage();
    private final Map<String, Node> outputs = new LinkedHashMap<>();
    private final Map<StateVariable, Node> assignments = new LinkedHashMap<>();
    private final List<Node> watched = new ArrayList<>();
    private Watches watches = Watches.NONE;

    /** Outer blocks come before those within them. */
    private final List<Replay.Block> recomputed = new ArrayList<>();

    private int nextStream;

    /** The call of the DSL that is under way. It ends when it gives a tensor. */
    private RecordedCall call = new RecordedCall();

    Recording() {
        builder.setOrigin(call);
    }

    GraphBuilder builder() {
        return builder;
    }

    int newStream() {
        return nextStream++;
    }

    /**
     * Returns the node for a new tensor with this value. The builder's own node will not do: it serves every equal
     * expression, and is the operand itself where an operation changes nothing.
     *
     * @param sources what the tensor was recorded from, whether or not the value reads them
     */
    Node newTensor(Node value, Node... sources) {
        Node node = asTensor(value, sources);
        finishCall();
        return node;
    }

    /** Notes the stack of the call under way, for the nodes, guards and checks that it has made. */
    void finishCall() {
        call = call.finish();
        builder.setOrigin(call);
    }

    /** Notes that the call under way reads a weight. */
    void reads(WeightPath weight) {
        call.reads(weight.name(), weight.layers());
    }

    private Node asTensor(Node value, Node... sources) {
        Node node = lineage.isTensor(value) ? builder.alias(value) : builder.duplicate(value);
        lineage.add(node, List.of(sources));
        return node;
    }

    /** Each tensor is an alias. A duplicate would move the last step to the end, and keep its operands in memory until then. */
    List<Node> gradients(Node loss, List<Node> targets) {
        List<Node> gradients = Differentiator.gradients(builder, lineage, loss, targets, recomputed).stream()
                .map(gradient -> builder.at(gradient.origin(), () -> asTensor(builder.alias(gradient), loss)))
                .toList();
        finishCall();
        return gradients;
    }

    <T> T recomputed(Supplier<T> block) {
        if (builder.isInBody()) {
            throw new InvalidInputException(
                    "Recomputation.of: not possible in the body of a cond, whileLoop or scan. Call the body's code directly.");
        }
        int first = builder.nextId();
        T result = block.get();
        recomputed.add(0, new Replay.Block(first, builder.nextId()));
        return result;
    }

    void output(String name, Node value) {
        requireOutsideBodies("output");
        if (outputs.putIfAbsent(name, value) != null) {
            throw new InvalidInputException("output '" + name + "' is declared twice. Give each output its own name.");
        }
    }

    void assign(StateVariable variable, Node value) {
        if (assignments.containsKey(variable)) {
            throw new InvalidInputException("assign: state '" + variable.name()
                    + "' is assigned twice, and a run would lose one value. Combine them and assign once, or use"
                    + " State.update.");
        }
        reassign(variable, value);
    }

    void reassign(StateVariable variable, Node value) {
        requireOutsideBodies("assign");
        Supplier<String> context = () -> "assign: state '" + variable.name() + "' holds " + variable.type() + ", not "
                + value.type() + ". Cast or reshape the value.";
        if (value.dtype() != variable.type().dtype()) {
            throw new InvalidInputException(context.get());
        }
        assignments.put(
                variable, Broadcasting.exactly(builder, value, variable.type().shape(), context));
    }

    /** Inlines a graph that a reader or an importer made, with its assignments, and returns a tensor for each output. */
    Map<String, Node> call(GraphSource callee, Map<String, Node> arguments) {
        Map<String, Node> results = new LinkedHashMap<>(inline(resolve(callee, arguments), arguments));
        // Such a graph has merged its equal nodes, so outputs that share one may have been different tensors.
        Map<Node, Long> names = results.values().stream().collect(groupingBy(node -> node, counting()));
        results.replaceAll((name, node) -> names.getOrDefault(node, 0L) > 1 ? builder.alias(node) : node);
        results.replaceAll((name, node) -> asResult(node));
        results.values().forEach(node -> lineage.add(node, List.of()));
        return results;
    }

    /** Inlines another recording, with its assignments and watches, and returns a tensor for each output. */
    Map<String, Node> call(Recording callee, Map<String, Node> arguments) {
        return call(callee, callee.asRecordedWithWatches(), arguments);
    }

    /** As {@link #call(Recording, Map)}, with a constant in place of each state that the callee only reads. */
    Map<String, Node> callFrozen(Recording callee, Map<String, Node> arguments) {
        IrGraph recorded = callee.asRecordedWithWatches();
        Map<StateVariable, NdArray> values = StateVariable.snapshotAll(recorded.nodes().stream()
                .filter(node -> node.op() instanceof Op.State)
                .map(node -> node.op(Op.State.class).variable())
                .filter(variable -> !callee.assignments.containsKey(variable))
                .toList());
        IrGraph frozen = GraphRewriter.rewrite(
                recorded,
                (copy, node, operands) -> node.op() instanceof Op.State state && values.containsKey(state.variable())
                        ? copy.constant(values.get(state.variable()))
                        : copy.withoutMerging(() -> copy.add(node.op(), operands)));
        return call(callee, frozen, arguments);
    }

    void watch(Node value, Consumer<NdArray> listener) {
        requireOutsideBodies("watch");
        watched.add(value);
        watches = watches.with(listener);
    }

    Watches watches() {
        return watches;
    }

    /** As {@link #build()}, with an output for each of the {@link #watches}. */
    IrGraph buildWatched() {
        return merged(asRecordedWithWatches());
    }

    private IrGraph asRecordedWithWatches() {
        Map<String, Node> all = new LinkedHashMap<>(outputs);
        for (int i = 0; i < watched.size(); i++) {
            all.put(Watches.output(i), watched.get(i));
        }
        return builder.build(all, assignments);
    }

    /** Compiles and runs what one value needs. Declared inputs that it does not need may be left out. */
    NdArray evaluate(Node value, Map<String, NdArray> inputs, Device device) {
        requireOutsideBodies("evaluate");
        IrGraph excerpt = Excerpt.of(builder.build(Map.of("value", value), Map.of()), inputs.keySet());
        try (Program program = Program.compile(merged(excerpt), device, 0)) {
            return program.run(inputs).values().iterator().next();
        }
    }

    /** Returns the graph as it stands, with equal nodes merged. */
    IrGraph build() {
        return build(outputs, assignments);
    }

    /** As {@link #build()}, with other roots. */
    IrGraph build(Map<String, Node> otherOutputs, Map<StateVariable, Node> otherAssignments) {
        return merged(builder.build(otherOutputs, otherAssignments));
    }

    private static IrGraph merged(IrGraph recorded) {
        return GraphRewriter.rewrite(
                recorded,
                (merged, node, operands) ->
                        GraphBuilder.isAlias(node) ? operands.get(0) : merged.add(node.op(), operands));
    }

    Map<StateVariable, Node> assignments() {
        return Collections.unmodifiableMap(assignments);
    }

    private void requireOutsideBodies(String operation) {
        if (builder.isInBody()) {
            throw new InvalidInputException(operation + ": not possible in the body of a cond, whileLoop or scan."
                    + " Return the value from the body, and do it afterwards.");
        }
    }

    /** Returns the states that a run reads or assigns, without those of key-value caches. */
    Map<String, State<Tensor>> states() {
        Stream<StateVariable> read = asRecorded().nodes().stream()
                .filter(node -> node.kind() == Kind.STATE)
                .map(node -> node.op(Op.State.class).variable());
        Map<String, State<Tensor>> states = new LinkedHashMap<>();
        Stream.concat(read, assignments.keySet().stream())
                .filter(StateCell.class::isInstance)
                .distinct()
                .forEach(cell -> {
                    String name = cell.name();
                    for (int count = 2; states.containsKey(name); count++) {
                        name = cell.name() + "#" + count;
                    }
                    states.put(name, State.over((StateCell) cell));
                });
        return Collections.unmodifiableMap(states);
    }

    private IrGraph asRecorded() {
        return builder.build(outputs, assignments);
    }

    /** Inlines the body of a recording, and carries over what each of its outputs is a function of. */
    private Map<String, Node> call(Recording callee, IrGraph body, Map<String, Node> arguments) {
        if (builder.isInBody() && !callee.watches.isEmpty()) {
            throw new InvalidInputException(
                    "call: the graph watches a tensor, which is not possible in the body of a"
                            + " cond, whileLoop or scan. Make the tensor an output, return it from the body, and watch it there.");
        }
        Map<String, Node> results = new LinkedHashMap<>(inline(body, arguments));
        List<Consumer<NdArray>> listeners = callee.watches.listeners();
        for (int i = 0; i < listeners.size(); i++) {
            watch(Objects.requireNonNull(results.remove(Watches.output(i))), listeners.get(i));
        }
        results.replaceAll((name, node) -> asResult(node));
        Map<Node, Node> counterparts = new HashMap<>();
        callee.outputs.forEach((name, output) -> counterparts.put(output, Objects.requireNonNull(results.get(name))));
        callee.outputs.forEach((name, output) -> {
            List<Node> sources = new ArrayList<>();
            for (Node source : callee.lineage.continuousDependencies(output)) {
                if (source.op() instanceof Op.Input input) {
                    sources.add(Objects.requireNonNull(arguments.get(input.name())));
                } else if (source.kind() == Kind.STATE) {
                    sources.add(builder.add(source.op()));
                }
                Optional.ofNullable(counterparts.get(source)).ifPresent(sources::add);
            }
            lineage.add(Objects.requireNonNull(results.get(name)), sources);
        });
        return results;
    }

    /** Copies every node afresh, the inputs too, so that no output is a tensor that the caller already has. */
    private Map<String, Node> inline(IrGraph body, Map<String, Node> arguments) {
        Map<String, Node> parameters = new HashMap<>(arguments);
        parameters.replaceAll((name, argument) -> builder.alias(argument));
        Inliner.Result result = builder.withoutMerging(() -> Inliner.inline(builder, body, parameters, nextStream));
        nextStream = result.nextStream();
        finishCall();
        result.assignments().forEach(this::assign);
        return result.outputs();
    }

    /** All reads of a state are one node, even those of a callee. */
    private Node asResult(Node output) {
        return output.kind() == Kind.STATE ? builder.alias(output) : output;
    }

    private static IrGraph resolve(GraphSource callee, Map<String, Node> arguments) {
        GraphTemplate template = callee.asTemplate().orElse(null);
        if (template == null) {
            return (IrGraph) callee;
        }
        Map<String, NdArray> values = new HashMap<>();
        Map<String, TensorType> types = new HashMap<>();
        for (String name : arguments.keySet()) {
            Node argument = Objects.requireNonNull(arguments.get(name));
            while (GraphBuilder.isAlias(argument)) {
                argument = argument.operand(0);
            }
            types.put(name, argument.type());
            if (argument.op() instanceof Op.Constant constant) {
                values.put(name, constant.value());
            } else if (template.decidingInputs().contains(name)) {
                throw new InvalidInputException("call: input '" + name
                        + "' decides a shape or an axis, so its value must be known. Pass a Graph.constant.");
            }
        }
        return template.specialiseForCall(types, values);
    }
}
