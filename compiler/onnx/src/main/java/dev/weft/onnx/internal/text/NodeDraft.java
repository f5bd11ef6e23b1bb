package dev.weft.onnx.internal.text;

import dev.weft.error.InvalidInputException;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.OnnxNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A node while it is rewritten, with checked access to its attributes. A list that is missing is empty. */
final class NodeDraft {
    private final OnnxNode node;
    private final Map<String, Attribute> attributes;

    NodeDraft(OnnxNode node) {
        this.node = node;
        this.attributes = new LinkedHashMap<>(node.attributes());
    }

    OnnxNode original() {
        return node;
    }

    /** Returns the node with its attributes as they now are. */
    OnnxNode finish(String operator) {
        return new OnnxNode(node.name(), operator, node.opset(), node.inputs(), node.outputs(), attributes);
    }

    /** Returns an operand's name, which is empty if it is omitted. */
    String input(int position) {
        return position < node.inputs().size() ? node.inputs().get(position) : "";
    }

    boolean has(String name) {
        return attributes.containsKey(name);
    }

    void put(String name, Attribute value) {
        attributes.put(name, value);
    }

    void remove(String name) {
        attributes.remove(name);
    }

    <T extends Attribute> Optional<T> get(String name, Class<T> kind) {
        Attribute attribute = attributes.get(name);
        require(attribute == null || kind.isInstance(attribute), "attribute '" + name + "' has the wrong type");
        return Optional.ofNullable(kind.cast(attribute));
    }

    String text(String name, String fallback) {
        return get(name, Attribute.Text.class).map(Attribute.Text::value).orElse(fallback);
    }

    List<String> texts(String name) {
        return get(name, Attribute.Texts.class).map(Attribute.Texts::values).orElse(List.of());
    }

    long[] longs(String name) {
        return get(name, Attribute.Integers.class)
                .map(Attribute.Integers::array)
                .orElse(new long[0]);
    }

    long integer(String name, long fallback) {
        require(!has(name) || longs(name).length == 1, "attribute '" + name + "' must hold one value");
        return has(name) ? longs(name)[0] : fallback;
    }

    static void require(boolean condition, String complaint) {
        if (!condition) {
            throw new InvalidInputException(complaint);
        }
    }
}
