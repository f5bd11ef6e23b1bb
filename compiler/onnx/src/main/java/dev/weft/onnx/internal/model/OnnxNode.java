package dev.weft.onnx.internal.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * One use of an operator or a local function.
 *
 * @param operator the name, after its domain and a dot unless that is ONNX's own
 * @param opset the version of ONNX's own operator set that gives the node its meaning; 0 until functions are inlined
 * @param inputs the operands' names; an omitted one is empty
 */
public record OnnxNode(
        String name,
        String operator,
        int opset,
        List<String> inputs,
        List<String> outputs,
        Map<String, Attribute> attributes) {
    /** Returns the graphs among the attributes. */
    public List<OnnxGraph> subgraphs() {
        List<OnnxGraph> subgraphs = new ArrayList<>();
        for (Attribute attribute : attributes.values()) {
            if (attribute instanceof Attribute.Subgraph subgraph) {
                subgraphs.add(subgraph.graph());
            }
        }
        return subgraphs;
    }

    public OnnxNode withAttributes(Map<String, Attribute> newAttributes) {
        return new OnnxNode(name, operator, opset, inputs, outputs, newAttributes);
    }

    /** Returns this node with one more attribute, which is an integer. */
    public OnnxNode with(String attribute, long value) {
        Map<String, Attribute> more = new LinkedHashMap<>(attributes);
        more.put(attribute, new Attribute.Integers(new long[] {value}));
        return withAttributes(more);
    }

    public OnnxNode withSubgraphs(UnaryOperator<OnnxGraph> change) {
        if (subgraphs().isEmpty()) {
            return this;
        }
        Map<String, Attribute> changed = new LinkedHashMap<>(attributes);
        changed.replaceAll((key, attribute) -> attribute instanceof Attribute.Subgraph subgraph
                ? new Attribute.Subgraph(change.apply(subgraph.graph()))
                : attribute);
        return withAttributes(changed);
    }

    /** Returns an operand's name, which is empty if the node omits it. */
    public String input(int position) {
        return position < inputs.size() ? inputs.get(position) : "";
    }

    /** Returns an attribute, if it is one integer. */
    public Optional<Long> integer(String attribute) {
        return attributes.get(attribute) instanceof Attribute.Integers integers && integers.array().length == 1
                ? Optional.of(integers.array()[0])
                : Optional.empty();
    }

    @Override
    public String toString() {
        return name.isEmpty()
                ? operator + (outputs.isEmpty() ? "" : " giving '" + outputs.get(0) + "'")
                : operator + " node '" + name + "'";
    }
}
