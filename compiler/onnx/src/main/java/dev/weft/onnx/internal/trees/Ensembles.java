package dev.weft.onnx.internal.trees;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.io.Refusals;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.model.Weight;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Replaces the long lists of each tree ensemble by one weight. A model keeps its nodes, to be saved and lowered again, and
 * the lists take five times the room.
 */
public final class Ensembles {
    /** The attribute that holds the words of a forest. */
    public static final String FOREST = "forest";

    private static final String ENSEMBLE = "ai.onnx.ml.TreeEnsemble";
    private static final List<String> LIST_PREFIXES =
            List.of("nodes_", "class_", "target_", "leaf_", "tree_", "membership_");

    private Ensembles() {}

    /** Takes a graph whose weights are loaded. */
    public static OnnxGraph compact(OnnxGraph graph) {
        return graph.withBody(graph.initialisers(), Lists.map(graph.nodes(), Ensembles::compact));
    }

    private static OnnxNode compact(OnnxNode node) {
        if (!node.operator().startsWith(ENSEMBLE) && node.subgraphs().isEmpty()) {
            return node;
        }
        Map<String, Attribute> attributes = new LinkedHashMap<>(node.attributes());
        attributes.replaceAll((name, value) ->
                value instanceof Attribute.Subgraph body ? new Attribute.Subgraph(compact(body.graph())) : value);
        if (node.operator().startsWith(ENSEMBLE)) {
            long[] words = words(node);
            attributes.keySet().removeIf(name -> Lists.any(LIST_PREFIXES, name::startsWith));
            attributes.put(FOREST, new Attribute.Tensor(new Weight(FOREST, NdArray.of(words, words.length))));
        }
        return node.withAttributes(attributes);
    }

    private static long[] words(OnnxNode node) {
        TreeAttributes attributes = new TreeAttributes(node.attributes());
        try {
            return switch (node.operator()) {
                case ENSEMBLE + "Classifier" -> NamedNodes.ofClassifier(attributes);
                case ENSEMBLE + "Regressor" -> NamedNodes.ofRegressor(attributes);
                default -> NumberedNodes.read(attributes);
            };
        } catch (InvalidInputException e) {
            throw Refusals.locate(node.toString(), e);
        }
    }
}
