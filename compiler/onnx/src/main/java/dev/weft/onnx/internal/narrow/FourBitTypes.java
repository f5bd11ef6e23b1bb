package dev.weft.onnx.internal.narrow;

import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.collect.Lists;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Weft holds 4-bit integers in bytes, so a tensor's type does not tell that it has them. This follows them through the graph by name,
 * and spells out the type on the operators whose result depends on it.
 */
public final class FourBitTypes {
    /** The operators whose result has the elements of their first operand. */
    private static final Set<String> MOVERS =
            Set.of("Flatten", "Identity", "Pad", "Reshape", "Squeeze", "Transpose", "Unsqueeze");

    /** ONNX's number for the type of each value that has four bits. */
    private final Map<String, Long> types;

    private FourBitTypes(Map<String, Long> types) {
        this.types = new HashMap<>(types);
    }

    /** Tells whether a weight or a node's attribute has such a type. */
    public static boolean occurIn(OnnxGraph graph) {
        return Lists.any(
                        List.copyOf(graph.initialisers().values()),
                        weight -> weight.fourBitType().isPresent())
                || Lists.any(
                        graph.nodes(),
                        node -> namedType(node).isPresent() || Lists.any(node.subgraphs(), FourBitTypes::occurIn));
    }

    /** Takes a graph whose nodes are in order, and the types of its 4-bit inputs. */
    public static OnnxGraph spellOut(OnnxGraph graph, Map<String, Long> inputTypes) {
        return new FourBitTypes(inputTypes).rewrite(graph);
    }

    private OnnxGraph rewrite(OnnxGraph graph) {
        graph.parameters().forEach(types::remove);
        graph.initialisers().forEach((name, weight) -> note(name, weight.fourBitType()));
        return graph.withBody(graph.initialisers(), Lists.map(graph.nodes(), this::rewrite));
    }

    private OnnxNode rewrite(OnnxNode given) {
        OnnxNode node = switch (given.operator()) {
            case "CastLike" ->
                typeOf(given, 1)
                        .map(type -> new OnnxNode(
                                        given.name(),
                                        "Cast",
                                        given.opset(),
                                        given.inputs().subList(0, 1),
                                        given.outputs(),
                                        Map.of())
                                .with("to", type))
                        .orElse(given);
            case "QuantizeLinear", "com.microsoft.QuantizeLinear" ->
                typeOf(given, 2).map(type -> given.with("output_dtype", type)).orElse(given);
            case "com.microsoft.GatherBlockQuantized" ->
                typeOf(given, 0).map(type -> given.with("data_dtype", type)).orElse(given);
            default -> given.withSubgraphs(subgraph -> nested(given, subgraph));
        };
        Optional<Long> result = MOVERS.contains(node.operator()) ? typeOf(node, 0) : namedType(node);
        refuseIf(
                node.operator().equals("BitCast")
                        && (result.isPresent() || typeOf(node, 0).isPresent()),
                node);
        node.outputs().forEach(name -> note(name, result));
        return node;
    }

    private OnnxGraph nested(OnnxNode node, OnnxGraph subgraph) {
        FourBitTypes inner = new FourBitTypes(types);
        OnnxGraph rewritten = inner.rewrite(subgraph);
        refuseIf(
                Lists.any(node.inputs(), types::containsKey) || Lists.any(subgraph.outputs(), inner.types::containsKey),
                node);
        return rewritten;
    }

    private static Optional<Long> namedType(OnnxNode node) {
        if (node.attributes().get("value") instanceof Attribute.Tensor tensor) {
            return tensor.weight().fourBitType();
        }
        return node.integer("to").or(() -> node.integer("output_dtype")).filter(ElementTypes::isFourBit);
    }

    private Optional<Long> typeOf(OnnxNode node, int position) {
        return Optional.ofNullable(types.get(node.input(position)));
    }

    private void note(String name, Optional<Long> type) {
        types.compute(name, (any, old) -> name.isEmpty() ? null : type.orElse(null));
    }

    private static void refuseIf(boolean condition, OnnxNode node) {
        if (condition) {
            throw new UnsupportedModelException(node + ": unsupported: 4-bit integers as its inputs or outputs");
        }
    }
}
