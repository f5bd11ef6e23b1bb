package dev.weft.onnx.internal.model;

import dev.weft.internal.graph.TensorType;
import java.util.List;
import java.util.Map;

/**
 * A model's main graph, or a subgraph.
 *
 * @param inputs the values that a run supplies, in order; an initialiser that is also listed as an input is not one
 * @param parameters the names by which a loop's body takes its values. A subgraph has no inputs.
 */
public record OnnxGraph(
        Map<String, TensorType> inputs,
        List<String> parameters,
        Map<String, Weight> initialisers,
        List<OnnxNode> nodes,
        List<String> outputs) {}
