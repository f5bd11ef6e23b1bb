package dev.weft.onnx.internal.model;

import dev.weft.internal.graph.TensorType;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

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
        List<String> outputs) {
    /** Returns the initialisers and the tensors in attributes, those of subgraphs included. */
    public Set<Weight> weights() {
        Set<Weight> weights = new LinkedHashSet<>(initialisers.values());
        for (OnnxNode node : nodes) {
            for (Attribute attribute : node.attributes().values()) {
                if (attribute instanceof Attribute.Tensor tensor) {
                    weights.add(tensor.weight());
                } else if (attribute instanceof Attribute.Subgraph subgraph) {
                    weights.addAll(subgraph.graph().weights());
                }
            }
        }
        return weights;
    }

    /** Returns this graph with other initialisers and nodes. */
    public OnnxGraph withBody(Map<String, Weight> newInitialisers, List<OnnxNode> newNodes) {
        return new OnnxGraph(inputs, parameters, newInitialisers, newNodes, outputs);
    }

    /** Returns this graph with other inputs and outputs. */
    public OnnxGraph withInterface(Map<String, TensorType> newInputs, List<String> newOutputs) {
        return new OnnxGraph(newInputs, parameters, initialisers, nodes, newOutputs);
    }

    /** Returns the names of the graph's own values. */
    public Set<String> definedValues() {
        Set<String> defined = new LinkedHashSet<>(inputs.keySet());
        defined.addAll(parameters);
        defined.addAll(initialisers.keySet());
        nodes.forEach(node -> defined.addAll(node.outputs()));
        defined.remove("");
        return defined;
    }

    /** Returns a name for each time that a value is read, as an operand or an output, here or in a subgraph. */
    public List<String> reads() {
        List<String> reads = new ArrayList<>(outputs);
        for (OnnxNode node : nodes) {
            reads.addAll(node.inputs());
            node.subgraphs().forEach(subgraph -> reads.addAll(subgraph.capturedValues()));
        }
        reads.removeIf(String::isEmpty);
        return reads;
    }

    /** Returns the values that the graph reads and does not define. */
    public Set<String> capturedValues() {
        Set<String> captured = new LinkedHashSet<>(reads());
        captured.removeAll(definedValues());
        return captured;
    }
}
