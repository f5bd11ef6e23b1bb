package dev.weft.onnx.internal;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.io.Memory;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NotStaticException;
import dev.weft.onnx.internal.lower.Sizes;
import dev.weft.onnx.internal.lower.StaticValues;
import dev.weft.onnx.internal.model.Limits;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.model.UnsupportedModelException;
import dev.weft.onnx.internal.ops.Operators;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Walks a graph's nodes once and lowers each to primitives. It resolves {@code If} itself. */
final class GraphLowering {
    static final String IF = "If";

    /** What the builder holds for one primitive. */
    private static final int PRIMITIVE_BYTES = 256;

    private final GraphBuilder builder = new GraphBuilder();
    private final Memory.Meter meter = new Memory.Meter("the model");
    private final StaticValues statics = new StaticValues(builder, meter);
    private int primitiveCount;

    /** The values of one graph. A subgraph also sees those of the graphs around it. */
    private record Scope(Map<String, Node> values, @Nullable Scope outer) {
        Node get(String name) {
            Node value = values.get(name);
            if (value != null) {
                return value;
            }
            if (outer == null) {
                throw new InvalidInputException("no input, initialiser or earlier node gives the value '" + name + "'");
            }
            return outer.get(name);
        }

        void define(String name, Node value) {
            if (values.put(name, value) != null) {
                throw new InvalidInputException("the value '" + name + "' is defined twice");
            }
        }
    }

    private GraphLowering() {}

    /**
     * Lowers a graph whose functions are inlined.
     *
     * @param fixedInputs values that take the place of inputs, which stay declared
     * @throws UnsupportedModelException caused by a {@link NotStaticException} if a needed value is unknown
     */
    static IrGraph lower(OnnxGraph graph, Map<String, NdArray> fixedInputs) {
        return new GraphLowering().main(graph, fixedInputs);
    }

    private IrGraph main(OnnxGraph graph, Map<String, NdArray> fixedInputs) {
        Scope scope = new Scope(new HashMap<>(), null);
        graph.inputs().forEach((name, type) -> {
            Node input = builder.input(name, type.dtype(), type.shape());
            NdArray fixed = fixedInputs.get(name);
            scope.define(name, fixed == null ? input : builder.constant(fixed));
        });
        List<Node> results = body(graph, scope);
        Map<String, Node> outputs = new LinkedHashMap<>();
        for (int i = 0; i < results.size(); i++) {
            outputs.put(graph.outputs().get(i), results.get(i));
        }
        return builder.build(outputs, Map.of());
    }

    private List<Node> body(OnnxGraph graph, Scope scope) {
        graph.initialisers().forEach((name, weight) -> scope.define(name, builder.constant(weight.value())));
        for (OnnxNode node : graph.nodes()) {
            List<Node> results =
                    node.operator().equals(IF) ? branch(node, scope) : located(node, () -> apply(node, scope));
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

    private List<Node> branch(OnnxNode node, Scope scope) {
        OnnxGraph taken = located(node, () -> {
            Call call = call(node, scope);
            return call.graph(call.constantScalar(0).getLong(0) != 0 ? "then_branch" : "else_branch");
        });
        SupportCheck.require(taken, Set.of());
        return body(taken, new Scope(new HashMap<>(), scope));
    }

    private List<Node> apply(OnnxNode node, Scope scope) {
        Call call = call(node, scope);
        List<Node> results;
        try {
            results = Operators.find(node.operator()).orElseThrow().lower(call);
        } catch (IndexOutOfBoundsException | ArithmeticException e) {
            // Ranks and attributes come from the file, and so does any index or overflow that follows from them.
            InvalidInputException refusal = call.invalid("the ranks or attributes do not fit the operator");
            refusal.initCause(e);
            throw refusal;
        }
        int newest = results.stream().mapToInt(Node::id).max().orElse(0);
        meter.add((long) PRIMITIVE_BYTES * Math.max(1, newest - primitiveCount));
        primitiveCount = Math.max(primitiveCount, newest);
        results.forEach(GraphLowering::requireWithinLimits);
        return results.stream().map(statics::simplify).toList();
    }

    private Call call(OnnxNode node, Scope scope) {
        List<Optional<Node>> operands = node.inputs().stream()
                .map(name -> name.isEmpty() ? Optional.<Node>empty() : Optional.of(scope.get(name)))
                .toList();
        return new Call(node, operands, builder, statics);
    }

    private static void requireWithinLimits(Node result) {
        Limits.require(result.rank(), Limits.RANK, "axes");
        Sizes.requireManageable(result.shape());
    }

    private static <T> T located(OnnxNode node, Supplier<T> work) {
        try {
            return work.get();
        } catch (NotStaticException e) {
            throw new UnsupportedModelException(node + ": " + e.getMessage(), e);
        } catch (InvalidInputException e) {
            throw UnsupportedModelException.locate(node.toString(), e);
        }
    }
}
