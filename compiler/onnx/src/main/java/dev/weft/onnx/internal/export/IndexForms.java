package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.pass.Splats;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.List;
import java.util.Map;

/** Gathers and scatters. */
final class IndexForms {
    private IndexForms() {}

    /** Indices that vary only along the axis take whole slices, as a table of embeddings is read. */
    static Shaped gather(Translator t, Node node) {
        int axis = node.op(Op.Gather.class).axis();
        Node data = node.operand(0);
        Node line = Splats.unexpanded(node.operand(1));
        Map<String, Object> along = Map.of("axis", axis);
        if (!line.type().count().equals(node.dim(axis)) || !line.dim(axis).equals(node.dim(axis))) {
            Edge indices = t.e.cast(t.edge(node.operand(1)), DType.I64);
            return Translator.whole(node, t.e.applyTo(t.edge(data), "GatherElements", along, indices));
        }
        List<Size> shape = line.kind() == Kind.CONSTANT
                ? List.of(node.dim(axis))
                : t.held(line).shape();
        Edge taken = t.e.applyTo(t.edge(data), "Gather", along, t.e.cast(t.edge(line, shape), DType.I64));
        return new Shaped(taken, Axes.splice(data.shape(), axis, shape));
    }

    static Edge scatter(Translator t, Node node) {
        OnnxEmitter e = t.e;
        Op.Scatter scatter = node.op(Op.Scatter.class);
        Edge data = t.edge(node.operand(0));
        Edge indices = e.cast(t.edge(node.operand(1)), DType.I64);
        Edge updates = t.edge(node.operand(2));
        boolean orders = scatter.combiner() == Combiner.MAX || scatter.combiner() == Combiner.MIN;
        Edge result = scatter(e, scatter.axis(), scatter.combiner(), data, indices, updates);
        if (!orders || !node.dtype().isFloat()) {
            return result;
        }
        // Runtimes pass over a NaN, so it is looked for apart.
        Edge hasNaN =
                scatter(e, scatter.axis(), Combiner.MAX, e.apply("IsNaN", data), indices, e.apply("IsNaN", updates));
        return e.where(hasNaN, Double.NaN, result);
    }

    private static Edge scatter(OnnxEmitter e, int axis, Combiner combiner, Edge data, Edge indices, Edge updates) {
        String reduction = switch (combiner) {
            case SUM -> "add";
            case PRODUCT -> "mul";
            case MAX -> "max";
            case MIN -> "min";
            case REPLACE -> "none";
        };
        Edge carried = e.cast(updates, KernelTypes.carrier("ScatterElements", data.dtype()));
        return e.applyTo(data, "ScatterElements", Map.of("axis", axis, "reduction", reduction), indices, carried);
    }
}
