package dev.weft.onnx.internal.narrow;

import dev.weft.internal.ops.Axes;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.OnnxNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Nodes that replace one, each of which takes the result of the one before. They have its name, and the last has its output. */
final class NodeChain {
    private final OnnxNode replaced;
    private final int opset;
    private final List<OnnxNode> nodes = new ArrayList<>();
    private String value;

    NodeChain(OnnxNode replaced, int opset, String firstValue) {
        this.replaced = replaced;
        this.opset = opset;
        this.value = firstValue;
    }

    void then(String operator, Map<String, List<Long>> attributes, String... furtherInputs) {
        add(operator, Axes.append(List.of(value), List.of(furtherInputs)), attributes);
    }

    void asSecondOf(String operator, String firstInput) {
        add(operator, List.of(firstInput, value), Map.of());
    }

    List<OnnxNode> nodes() {
        OnnxNode last = nodes.get(nodes.size() - 1);
        return Axes.with(
                nodes,
                nodes.size() - 1,
                new OnnxNode(
                        last.name(), last.operator(), opset, last.inputs(), replaced.outputs(), last.attributes()));
    }

    private void add(String operator, List<String> inputs, Map<String, List<Long>> integers) {
        Map<String, Attribute> attributes = new TreeMap<>();
        integers.forEach((name, values) -> attributes.put(name, new Attribute.Integers(values)));
        value = replaced.outputs().get(0) + "#" + nodes.size();
        nodes.add(new OnnxNode(replaced.name(), operator, opset, inputs, List.of(value), attributes));
    }
}
