package dev.weft.onnx.internal.lower;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An operator needs a value at compile time, and that value is not known. */
public final class NotStaticException extends InvalidInputException {
    private static final long serialVersionUID = 1L;

    private final transient Map<String, TensorType> sources;

    private NotStaticException(String message, Map<String, TensorType> sources) {
        super(message);
        this.sources = sources;
    }

    static NotStaticException of(String what, Node value) {
        Map<String, TensorType> sources = inputsOf(value);
        String obstacle = sources.isEmpty()
                ? "cannot be worked out from constants and dimensions"
                : "depends on the data in " + sources.keySet();
        return new NotStaticException(what + " must be known at compile time, but " + obstacle, sources);
    }

    /** Returns a failure that constant sizes in place of the dynamic ones would mend. */
    public static NotStaticException ofSizes(String message) {
        return new NotStaticException(message, Map.of());
    }

    /** Returns the graph's inputs from which the value is computed, which are none if it follows from sizes. */
    public Map<String, TensorType> sources() {
        return sources;
    }

    private static Map<String, TensorType> inputsOf(Node value) {
        Map<String, TensorType> inputs = new LinkedHashMap<>();
        for (Node node : IrGraph.ancestors(List.of(value))) {
            if (node.op() instanceof Op.Input input) {
                inputs.put(input.name(), input.type());
            }
        }
        return inputs;
    }
}
