package dev.weft.onnx.internal.write;

import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.ElementTypes;
import java.util.List;

/**
 * An input or an output of a graph.
 *
 * @param name is empty in a subgraph, where only positions count
 * @param elementType ONNX's number for it
 */
public record Port(String name, Edge edge, long elementType, List<Size> shape) {
    public Port(String name, Edge edge, List<Size> shape) {
        this(name, edge, ElementTypes.codeOf(edge.dtype()), shape);
    }
}
