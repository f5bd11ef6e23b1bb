package dev.weft.onnx.internal.write;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A node of an ONNX graph.
 *
 * @param operator the name, after its domain and a dot unless that is ONNX's own
 * @param attributes each is an integer, a {@code Float}, a {@code String}, a {@link StoredTensor} or a {@link OnnxBlock}; a list of
 *     integers; or a {@code float[]} or {@code String[]}
 * @param label the node's name, which a runtime shows if it fails, or nothing
 */
public record OnnxStatement(
        String operator, Map<String, Object> attributes, List<Edge> inputs, List<Edge> outputs, String label) {
    public OnnxStatement {
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    String domain() {
        return operator.substring(0, Math.max(0, operator.lastIndexOf('.')));
    }

    String simpleName() {
        return operator.substring(operator.lastIndexOf('.') + 1);
    }

    List<OnnxBlock> blocks() {
        return attributes.values().stream()
                .filter(OnnxBlock.class::isInstance)
                .map(OnnxBlock.class::cast)
                .toList();
    }
}
