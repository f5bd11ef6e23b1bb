package dev.weft.onnx.internal.export;

import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.List;

/**
 * An edge with the elements of a node in their order, and the shape that it has. That need not be the node's: a reshape is
 * written only once an operator needs it, so the ones that Weft puts around products and reductions cancel.
 */
record Shaped(Edge edge, List<Size> shape) {}
