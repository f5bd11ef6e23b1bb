package dev.weft.conformance.random;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;

/** Grows a graph by a gather or a scatter. */
final class IndexMoves {
    private IndexMoves() {}

    static Node gather(Sketch sketch, Node start) {
        Node x = sketch.withRankAtLeast(start, 1);
        int axis = sketch.axis(x);
        return sketch.builder.add(new Op.Gather(axis), x, indices(sketch, x, axis, "gather"));
    }

    static Node scatter(Sketch sketch, Node start) {
        Node x = sketch.withRankAtLeast(start, 1);
        int axis = sketch.axis(x);
        Node indices = indices(sketch, x, axis, "scatter");
        Combiner combiner = sketch.oneIn(3) ? Combiner.REPLACE : FoldMoves.combiner(sketch, x.dtype());
        Node updates = sketch.operand(x.dtype(), indices.shape());
        Node data = updates.shape().equals(x.shape()) && sketch.oneIn(2) ? updates : x;
        return sketch.builder.add(new Op.Scatter(axis, combiner), data, indices, data.equals(x) ? updates : x);
    }

    /** Returns checked indices, stored or computed, which may repeat along the other axes. */
    private static Node indices(Sketch sketch, Node data, int axis, String operation) {
        GraphBuilder builder = sketch.builder;
        Size bound = data.dim(axis);
        List<Size> shape = new ArrayList<>(data.shape());
        shape.set(axis, sketch.valueOf(bound) == 0 ? Size.ZERO : sketch.oneIn(3) ? bound : sketch.length(19));
        boolean repeats = sketch.oneIn(2);
        List<Size> stored = new ArrayList<>(shape);
        for (int other = 0; other < shape.size(); other++) {
            stored.set(other, repeats && other != axis ? Size.ONE : shape.get(other));
        }
        Node indices;
        if (sketch.oneIn(4)) {
            Node numbers = sketch.oneIn(2) ? builder.iota(stored, axis) : sketch.source(DType.I64, stored);
            Node spread = builder.map(Fn.MUL, numbers, builder.filledLike(numbers, sketch.between(1, 5)));
            indices = builder.map(
                    sketch.oneIn(2) ? Fn.MOD : Fn.FMOD, spread, builder.broadcast(builder.size(bound), stored));
        } else {
            TensorType type = new TensorType(sketch.type(DType::isInteger), stored);
            indices = sketch.input(
                    type,
                    (random, sizes) -> Values.indices(
                            random, type.dtype(), bound.evaluate(sizes::dimension), type.evaluate(sizes::dimension)));
        }
        builder.addCheck(new IndexCheck(indices, bound, operation));
        return builder.expand(indices, shape);
    }
}
