package dev.weft.onnx.internal;

import dev.weft.internal.origin.Origin;
import dev.weft.onnx.internal.model.OnnxNode;
import java.util.List;
import java.util.Map;

/** One lowering of a model's node. */
final class NodeOrigin implements Origin {
    /** Without its attributes, which may hold weights and whole graphs. */
    private final OnnxNode node;

    NodeOrigin(OnnxNode node) {
        this.node = new OnnxNode(node.name(), node.operator(), node.opset(), List.of(), node.outputs(), Map.of());
    }

    @Override
    public String operation() {
        return node.operator();
    }

    @Override
    public String place() {
        return "in " + node
                + (node.name().isEmpty() || node.outputs().isEmpty()
                        ? ""
                        : " giving '" + node.outputs().get(0) + "'");
    }
}
