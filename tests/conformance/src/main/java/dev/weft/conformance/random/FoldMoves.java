package dev.weft.conformance.random;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.List;
import java.util.stream.Stream;

/** Grows a graph by reductions and scans, alone and in the arrangements that fuse into one row kernel. */
final class FoldMoves {
    private FoldMoves() {}

    static Node reduce(Sketch sketch, Node start) {
        Node x = sketch.withRankAtLeast(start, 1);
        return sketch.builder.reduce(combiner(sketch, x.dtype()), x, axes(sketch, x));
    }

    static Node scan(Sketch sketch, Node start) {
        Node x = sketch.withRankAtLeast(start, 1);
        return sketch.builder.add(new Op.Scan(combiner(sketch, x.dtype()), sketch.axis(x)), x);
    }

    /** Reduces, spreads the result back over the rows and combines it with them, as norms do, up to three times. */
    static Node normalise(Sketch sketch, Node start) {
        GraphBuilder builder = sketch.builder;
        Node x = sketch.withRankAtLeast(start, 1);
        List<Integer> axes = axes(sketch, x);
        for (int left = sketch.between(1, 3); left > 0; left--) {
            Node reduced = builder.reduce(combiner(sketch, x.dtype()), x, axes);
            sketch.pool.add(reduced);
            reduced = sketch.oneIn(2) ? builder.cast(MapMoves.map(sketch, reduced), x.dtype()) : reduced;
            Fn fn = x.dtype() == DType.BOOL ? Fn.XOR : sketch.oneOf(List.of(Fn.SUB, Fn.SUB, Fn.ADD, Fn.MUL, Fn.DIV));
            x = builder.map(fn, x, builder.unreduce(reduced, axes, x.shape()));
            if (axes.size() == 1 && sketch.oneIn(5)) {
                x = builder.add(new Op.Scan(combiner(sketch, x.dtype()), axes.get(0)), x);
            }
        }
        return x;
    }

    static Node softmax(Sketch sketch, Node start) {
        GraphBuilder builder = sketch.builder;
        Node x = sketch.converted(sketch.withRankAtLeast(start, 1), DType::isFloat);
        List<Integer> axes = axes(sketch, x);
        Node largest = builder.unreduce(builder.reduce(Combiner.MAX, x, axes), axes, x.shape());
        Node weights = builder.map(Fn.EXP, builder.map(Fn.SUB, x, largest));
        return builder.map(
                Fn.DIV, weights, builder.unreduce(builder.reduce(Combiner.SUM, weights, axes), axes, x.shape()));
    }

    static Node pool(Sketch sketch, Node start) {
        Node x = sketch.withRankAtLeast(start, 1);
        Node windows = x.rank() < 7 ? ViewMoves.window(sketch, sketch.oneIn(2) ? ViewMoves.pad(sketch, x) : x) : x;
        return sketch.builder.reduce(combiner(sketch, x.dtype()), windows, List.of(windows.rank() - 1));
    }

    static Combiner combiner(Sketch sketch, DType type) {
        return sketch.oneOf(Stream.of(Combiner.SUM, Combiner.SUM, Combiner.PRODUCT, Combiner.MAX, Combiner.MIN)
                .filter(combiner -> combiner.accepts(type))
                .toList());
    }

    private static List<Integer> axes(Sketch sketch, Node x) {
        int first = sketch.axis(x);
        boolean several = sketch.oneIn(3);
        return GraphBuilder.allAxes(x).stream()
                .filter(axis -> axis == first || (several && sketch.oneIn(2)))
                .toList();
    }
}
