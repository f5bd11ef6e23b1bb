package dev.weft;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.autodiff.Differentiator;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Inliner;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;

/** What a {@link Graph} has recorded so far: its nodes, its roots, and the random streams in use. */
final class Recording {
    private final GraphBuilder builder = new GraphBuilder();
    private final Map<String, Node> outputs = new LinkedHashMap<>();
    private final Map<StateVariable, Node> assignments = new LinkedHashMap<>();
    private final Map<Node, Integer> timesRecorded = new HashMap<>();
    private int nextStream;

    GraphBuilder builder() {
        return builder;
    }

    int newStream() {
        return nextStream++;
    }

    Node constant(NdArray value) {
        Node constant = builder.constant(value);
        timesRecorded.merge(constant, 1, Integer::sum);
        return constant;
    }

    List<Node> gradients(Node loss, List<Node> targets) {
        for (Node target : targets) {
            if (timesRecorded.getOrDefault(target, 0) > 1) {
                throw new InvalidInputException("grad: the constant " + target.type() + " was recorded twice, and equal"
                        + " constants cannot be told apart. Make it an input or a state.");
            }
        }
        return Differentiator.gradients(builder, loss, targets);
    }

    void output(String name, Node value) {
        if (outputs.putIfAbsent(name, value) != null) {
            throw new InvalidInputException("output '" + name + "' is declared twice. Give each output its own name.");
        }
    }

    void assign(StateVariable variable, Node value) {
        Supplier<String> context = () -> "assign: state '" + variable.name() + "' holds " + variable.type() + ", not "
                + value.type() + ". Cast or reshape the value.";
        if (value.dtype() != variable.type().dtype()) {
            throw new InvalidInputException(context.get());
        }
        Node fitted = Broadcasting.exactly(builder, value, variable.type().shape(), context);
        if (assignments.putIfAbsent(variable, fitted) != null) {
            throw new InvalidInputException("assign: state '" + variable.name()
                    + "' is assigned twice, and a run would lose one value. Combine them and assign once.");
        }
    }

    /** Inlines a graph with its assignments, and returns its outputs. */
    Map<String, Node> call(GraphSource callee, Map<String, Node> arguments) {
        IrGraph graph = resolve(callee, arguments);
        Inliner.Result result = Inliner.inline(builder, graph, arguments, nextStream);
        nextStream = result.nextStream();
        result.assignments().forEach(this::assign);
        return result.outputs();
    }

    IrGraph build() {
        return builder.build(outputs, assignments);
    }

    IrGraph buildFrozen() {
        return GraphRewriter.rewrite(
                build(),
                (copy, node, operands) ->
                        node.op() instanceof Op.State state && !assignments.containsKey(state.variable())
                                ? copy.constant(state.variable().snapshot())
                                : copy.add(node.op(), operands));
    }

    private static IrGraph resolve(GraphSource callee, Map<String, Node> arguments) {
        if (!(callee instanceof GraphTemplate template)) {
            return (IrGraph) callee;
        }
        Map<String, NdArray> values = new HashMap<>();
        for (String name : template.decidingInputs()) {
            Node argument = Objects.requireNonNull(arguments.get(name));
            if (!(argument.op() instanceof Op.Constant constant)) {
                throw new InvalidInputException("call: input '" + name
                        + "' decides a shape or an axis, so its value must be known. Pass a Graph.constant.");
            }
            values.put(name, constant.value());
        }
        return template.specialise(values, fixedDimensions(template, arguments));
    }

    /** Returns the template's dynamic dimensions that meet a constant size. The call checks the shapes later. */
    private static Map<String, Long> fixedDimensions(GraphTemplate template, Map<String, Node> arguments) {
        Map<String, Long> dimensions = new HashMap<>();
        template.inputTypes().forEach((name, type) -> {
            Node argument = Objects.requireNonNull(arguments.get(name));
            for (int axis = 0; axis < Math.min(type.rank(), argument.rank()); axis++) {
                Size given = argument.dim(axis);
                if (given.isConstant()) {
                    type.shape().get(axis).asSymbol().ifPresent(symbol -> dimensions.put(symbol, given.constant()));
                }
            }
        });
        return dimensions;
    }
}
