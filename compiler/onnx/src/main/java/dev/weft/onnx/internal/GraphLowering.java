package dev.weft.onnx.internal;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.BroadcastRule;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.io.Refusals;
import dev.weft.internal.plan.Signature;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Assumptions;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.Guesses;
import dev.weft.onnx.internal.lower.LoweringContext;
import dev.weft.onnx.internal.lower.ModelValue;
import dev.weft.onnx.internal.lower.NotStaticException;
import dev.weft.onnx.internal.model.ModelLimits;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.ops.Operators;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Walks a graph's nodes once and lowers each to primitives. */
final class GraphLowering {
    private final GraphBuilder builder;
    private final LoweringContext context;
    private int nodeCount;

    /** The values of one graph. A subgraph also sees those of the graphs around it. */
    private record Scope(
            Map<String, ModelValue> values, @Nullable Scope outer) {
        ModelValue get(String name) {
            ModelValue value = values.get(name);
            if (value != null) {
                return value;
            }
            if (outer == null) {
                throw new InvalidInputException("no input, initialiser or earlier node gives the value '" + name + "'");
            }
            return outer.get(name);
        }

        void define(String name, ModelValue value) {
            if (values.put(name, value) != null) {
                throw new InvalidInputException("the value '" + name + "' is defined twice");
            }
        }
    }

    private GraphLowering(BroadcastRule rule, Guesses guesses) {
        this.builder = new GraphBuilder(rule);
        this.context = LoweringContext.of(builder, Assumptions.USUAL, guesses);
    }

    private GraphLowering(Map<String, Long> dimensions, Guesses guesses) {
        this.builder =
                new GraphBuilder(new BroadcastRule.AsInRun(Signature.lookup(dimensions), this::isSettledBeforeTheRun));
        this.context = LoweringContext.of(builder, Assumptions.ofRun(dimensions, builder.guards()), guesses);
    }

    /** A body's guards are checked too late to choose a compilation, and so are those on sizes from data. */
    private boolean isSettledBeforeTheRun(Size size) {
        return size.isConstant() || (!builder.isInBody() && !builder.isSizeFromData(size));
    }

    /**
     * Lowers a graph whose functions are inlined, before any run is known. Its dimensions stay dynamic.
     *
     * @param fixedInputs values that take the place of inputs, which stay declared
     * @throws UnsupportedModelException caused by a {@link NotStaticException} if a needed value is unknown
     */
    static IrGraph lowerAhead(OnnxGraph graph, Map<String, NdArray> fixedInputs, BroadcastRule rule) {
        return search(graph, Map.of(), guesses -> new GraphLowering(rule, guesses).main(graph, fixedInputs, Map.of()));
    }

    /** As {@link #lowerAhead}, with a run's sizes to decide conditions and broadcasts. Each decision becomes a guard. */
    static IrGraph lowerLikeRun(
            OnnxGraph graph, Map<String, NdArray> fixedInputs, Map<String, Long> dimensions, Map<Size, Long> learnt) {
        return search(
                graph, learnt, guesses -> new GraphLowering(dimensions, guesses).main(graph, fixedInputs, Map.of()));
    }

    /** As {@link #lowerAhead}, for these sizes alone. */
    static IrGraph lowerAtSizes(
            OnnxGraph graph, Map<String, NdArray> fixedInputs, Map<String, Long> dimensions, Map<Size, Long> learnt) {
        return search(
                graph, learnt, guesses -> new GraphLowering(dimensions, guesses).main(graph, fixedInputs, dimensions));
    }

    private static IrGraph search(OnnxGraph graph, Map<Size, Long> learnt, Function<Guesses, IrGraph> lowering) {
        return Guesses.search(learnt, inputs -> DecidingInputs.of(graph).containsAll(inputs), lowering);
    }

    private IrGraph main(OnnxGraph graph, Map<String, NdArray> fixedInputs, Map<String, Long> fixedSizes) {
        Scope scope = new Scope(new HashMap<>(), null);
        ModelInputs.required(graph).forEach((name, type) -> {
            Node input = withSizes(builder.input(name, type.dtype(), type.shape()), fixedSizes);
            NdArray fixed = fixedInputs.get(name);
            scope.define(name, fixed == null ? new ModelValue.Tensor(input) : constant(fixed));
        });
        List<ModelValue> results = body(graph, scope);
        Map<String, Node> outputs = new LinkedHashMap<>();
        for (int i = 0; i < results.size(); i++) {
            Node result = results.get(i).asTensor();
            outputs.put(graph.outputs().get(i), context.widening().rounded(result, result.dtype()));
        }
        return context.widening().widen(builder.build(outputs, Map.of()));
    }

    private Node withSizes(Node input, Map<String, Long> fixedSizes) {
        Node fixed = input;
        for (int axis = 0; axis < input.rank(); axis++) {
            Optional<Long> size = input.dim(axis).asSymbol().map(fixedSizes::get);
            if (size.isPresent()) {
                fixed = builder.coerce(fixed, axis, Size.of(size.get()), () -> "the model was lowered for other sizes");
            }
        }
        return fixed;
    }

    private List<ModelValue> body(OnnxGraph graph, Scope scope) {
        graph.initialisers()
                .forEach((name, weight) -> scope.define(name, new ModelValue.Tensor(builder.add(weight.constant()))));
        for (OnnxNode node : graph.nodes()) {
            count(1);
            int earlierGuards = builder.guards().count();
            List<ModelValue> results = builder.at(new NodeOrigin(node), () -> located(node, () -> apply(node, scope)));
            if (builder.guards().count() > earlierGuards) {
                builder.guards().locateAfter(earlierGuards, node.toString());
            }
            for (int i = 0; i < node.outputs().size(); i++) {
                String name = node.outputs().get(i);
                if (name.isEmpty()) {
                    continue;
                }
                if (i >= results.size()) {
                    throw new InvalidInputException(node + ": there is no output " + i);
                }
                scope.define(name, results.get(i));
            }
        }
        return graph.outputs().stream().map(scope::get).toList();
    }

    private List<ModelValue> subgraph(OnnxGraph graph, List<ModelValue> arguments, Scope around) {
        SupportCheck.require(graph, Set.of());
        count(arguments.size() + graph.initialisers().size() + graph.outputs().size());
        Scope scope = new Scope(new HashMap<>(), around);
        for (int i = 0; i < arguments.size(); i++) {
            scope.define(graph.parameters().get(i), arguments.get(i));
        }
        return body(graph, scope);
    }

    private List<ModelValue> apply(OnnxNode node, Scope scope) {
        Call call = call(node, scope);
        List<ModelValue> results;
        try {
            results = Operators.find(node.operator()).orElseThrow().lower(call);
        } catch (IndexOutOfBoundsException | ArithmeticException e) {
            // Ranks and attributes come from the file, and so does any index or overflow that follows from them.
            InvalidInputException refusal = call.invalid("the ranks or attributes do not fit the operator");
            refusal.initCause(e);
            throw refusal;
        }
        return results.stream().map(this::admit).toList();
    }

    /** Checks a result against the limits, and simplifies it. */
    private ModelValue admit(ModelValue result) {
        if (!(result instanceof ModelValue.Tensor tensor)) {
            return result;
        }
        ModelLimits.require(tensor.node().rank(), ModelLimits.RANK, "axes");
        return new ModelValue.Tensor(
                context.statics().simplify(context.dataSizes().withShortSizes(tensor.node())));
    }

    private void count(int nodes) {
        nodeCount += nodes;
        ModelLimits.require(nodeCount, ModelLimits.NODES, "nodes, with loops unrolled");
    }

    private ModelValue constant(NdArray value) {
        return new ModelValue.Tensor(builder.constant(value));
    }

    private Call call(OnnxNode node, Scope scope) {
        List<Optional<ModelValue>> operands = node.inputs().stream()
                .map(name -> name.isEmpty() ? Optional.<ModelValue>empty() : Optional.of(scope.get(name)))
                .map(operand -> node.operator().equals("Identity") ? operand : operand.map(x -> x.used(builder)))
                .toList();
        return new Call(node, operands, context, (graph, arguments) -> subgraph(graph, arguments, scope));
    }

    private static <T> T located(OnnxNode node, Supplier<T> work) {
        try {
            return work.get();
        } catch (NotStaticException e) {
            throw new UnsupportedModelException(node + ": " + e.getMessage(), List.of(), e);
        } catch (InvalidInputException e) {
            throw Refusals.locate(node.toString(), e);
        }
    }
}
