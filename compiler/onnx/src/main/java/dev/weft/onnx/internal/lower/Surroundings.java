package dev.weft.onnx.internal.lower;

import dev.weft.onnx.internal.model.OnnxGraph;
import java.util.List;

/** What a node with subgraphs needs of the graph that it stands in. */
public interface Surroundings {
    /** Lowers a subgraph into whatever is being recorded, be that the node's own graph or a body. */
    List<ModelValue> lower(OnnxGraph subgraph, List<ModelValue> arguments);
}
