package dev.weft.conformance.random;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Branches;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.function.Supplier;

/**
 * Grows a graph by branches, loops and sizes from data, whose bodies are drawn like the rest. Each move gives a value of a shape
 * that other moves can match with inputs, and at times makes an output of one whose shape depends on data.
 */
final class ControlMoves {
    private static final int MOST_ROUNDS = 3;

    private ControlMoves() {}

    static Node branch(Sketch sketch, Node x) {
        GraphBuilder b = sketch.builder;
        Node condition = b.map(Fn.LT, number(sketch, 1), b.size(Size.ONE));
        boolean sizesDiffer = sketch.oneIn(2);
        Supplier<List<Node>> arm = () -> sketch.inBody(() -> {
            Node y = RandomGraphs.grown(sketch, x);
            return List.of(fitted(b, y, x.type()), sizesDiffer ? flat(b, b.cast(y, x.dtype())) : x);
        });
        List<Node> results = Branches.of(b, condition, arm, arm);
        sketch.mayOutput(results.get(1));
        return sketch.oneIn(2) ? results.get(0) : fitted(b, results.get(1), x.type());
    }

    static Node loop(Sketch sketch, Node x) {
        GraphBuilder b = sketch.builder;
        Size limit = sketch.oneIn(3) ? b.readSize(number(sketch, MOST_ROUNDS), "limit") : sketch.length(MOST_ROUNDS);
        Node last = sketch.oneIn(2) ? number(sketch, MOST_ROUNDS) : null;
        List<Node> sequences = b.isSizeFromData(limit) || sketch.oneIn(3)
                ? List.of()
                : List.of(sketch.source(x.dtype(), x.type().stacked(limit).shape()));
        Loop loop = new Loop(b, List.of(x, flat(b, x))).atMost(limit).slicing(sequences);
        if (last != null) {
            loop.whileTrue(b.map(Fn.LT, b.size(Size.ZERO), last));
        }
        boolean grows = sketch.oneIn(3);
        Loop.Results results = loop.record(round -> sketch.inBody(() -> {
            Node carried = round.carried().get(0);
            sketch.pool.add(carried);
            sketch.pool.addAll(round.slices());
            Node next = fitted(
                    b,
                    RandomGraphs.grown(sketch, sketch.oneOf(Lists.concat(List.of(carried), round.slices()))),
                    x.type());
            Node trail = grows ? b.concat(List.of(round.carried().get(1), flat(b, next)), 0) : flat(b, carried);
            Node goesOn = last == null ? null : b.map(Fn.LT, b.map(Fn.ADD, round.number(), b.size(Size.ONE)), last);
            return new Loop.Next(goesOn, List.of(next, trail), List.of(RandomGraphs.grown(sketch, next)));
        }));
        sketch.mayOutput(results.carried().get(1));
        sketch.mayOutput(results.stacked().get(0));
        return fitted(b, sketch.oneOf(Lists.concat(results.carried(), results.stacked())), x.type());
    }

    /** Works on a stretch whose ends are read from data, and pads it to the old length. */
    static Node stretch(Sketch sketch, Node start) {
        GraphBuilder b = sketch.builder;
        Node x = sketch.withRankAtLeast(start, 1);
        int axis = sketch.axis(x);
        List<Size> read =
                b.readSizes(b.concat(List.of(flat(b, number(sketch, 2)), flat(b, number(sketch, 9))), 0), "stretch");
        Size first = read.get(0).min(x.dim(axis));
        Size length = read.get(1).min(x.dim(axis).minus(first));
        Node part = b.flip(b.slice(x, axis, first, 1, length), axis);
        sketch.mayOutput(part);
        return padded(sketch, part, axis, x.dim(axis));
    }

    static Node padded(Sketch sketch, Node x, int axis, Size length) {
        Node longer = sketch.builder.pad(x, axis, Size.ZERO, length, sketch.scalar(x.dtype()));
        return sketch.builder.slice(longer, axis, Size.ZERO, 1, length);
    }

    /** Returns a new i64 input of rank 0, from 0 to the most. */
    private static Node number(Sketch sketch, int most) {
        return sketch.input(
                new TensorType(DType.I64, List.of()), (random, sizes) -> NdArray.scalar(random.nextLong(most + 1)));
    }

    private static Node flat(GraphBuilder b, Node x) {
        return b.reshape(x, List.of(x.type().count()));
    }

    /** Returns the first elements of a value in another type and shape, with zeros if it has too few. */
    private static Node fitted(GraphBuilder b, Node x, TensorType type) {
        Node cast = b.cast(x, type.dtype());
        if (x.shape().equals(type.shape())) {
            return cast;
        }
        Node padded = b.pad(flat(b, cast), 0, Size.ZERO, type.count(), b.constant(NdArray.zeros(type.dtype())));
        return b.reshape(b.slice(padded, 0, Size.ZERO, 1, type.count()), type.shape());
    }
}
