package dev.weft.onnx.internal;

import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the products that a matrix is the weight of, and the module of the original model that they came from. */
final class WeightProducts {
    private static final Set<String> SAME_VALUES = Set.of("Identity", "Cast");

    /**
     * A {@code MatMul} or a {@code Gemm}.
     *
     * @param rowPerInput whether the matrix, as it is stored, has a row for each input
     */
    record Product(OnnxNode node, boolean rowPerInput) {}

    private final OnnxGraph graph;
    private final Map<String, List<OnnxNode>> readers = new HashMap<>();
    private final Map<String, Integer> reads = new HashMap<>();

    WeightProducts(OnnxGraph graph) {
        this.graph = graph;
        graph.reads().forEach(name -> reads.merge(name, 1, Integer::sum));
        for (OnnxNode node : graph.nodes()) {
            node.inputs()
                    .forEach(name -> readers.computeIfAbsent(name, any -> new ArrayList<>())
                            .add(node));
        }
    }

    List<OnnxNode> readersOf(String value) {
        return readers.getOrDefault(value, List.of());
    }

    /** Returns the products of a matrix, or none if it has any other use, as a table that is tied to a head does. */
    List<Product> of(String matrix) {
        List<Product> found = new ArrayList<>();
        boolean only = collect(matrix, true, found)
                && found.stream().map(Product::rowPerInput).distinct().count() == 1;
        return only ? found : List.of();
    }

    /** PyTorch's exporter keeps no name for a matrix that it has transposed, but the bias and the node still tell. */
    String moduleOf(String matrix, Product product) {
        if (matrix.endsWith(".weight")) {
            return matrix.substring(0, matrix.lastIndexOf('.'));
        }
        OnnxNode node = product.node();
        Optional<String> bias = readersOf(node.outputs().get(0)).stream()
                .filter(next -> next.operator().equals("Add"))
                .flatMap(next -> next.inputs().stream())
                .filter(name -> name.endsWith(".bias") && graph.initialisers().containsKey(name))
                .findFirst();
        if (bias.isPresent()) {
            return bias.get().substring(0, bias.get().lastIndexOf('.'));
        }
        int scopeEnd = node.name().lastIndexOf('/');
        return node.name().startsWith("/") && scopeEnd > 0
                ? node.name().substring(1, scopeEnd).replace('/', '.')
                : matrix;
    }

    private boolean collect(String value, boolean rowPerInput, List<Product> found) {
        if (readersOf(value).size() != reads.getOrDefault(value, 0)) {
            return false;
        }
        for (OnnxNode node : readersOf(value)) {
            boolean multiplies = node.operator().equals("MatMul")
                    || (node.operator().equals("Gemm") && node.integer("transA").orElse(0L) == 0);
            if (multiplies && node.inputs().indexOf(value) == 1 && node.inputs().lastIndexOf(value) == 1) {
                found.add(
                        new Product(node, rowPerInput == (node.integer("transB").orElse(0L) == 0)));
            } else if (node.operator().equals("Transpose") || SAME_VALUES.contains(node.operator())) {
                if (!collect(node.outputs().get(0), rowPerInput != turns(node), found)) {
                    return false;
                }
            } else {
                return false;
            }
        }
        return true;
    }

    private static boolean turns(OnnxNode node) {
        return node.operator().equals("Transpose")
                && !(node.attributes().get("perm") instanceof Attribute.Integers axes
                        && axes.values().equals(List.of(0L, 1L)));
    }
}
