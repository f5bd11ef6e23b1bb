package dev.weft.conformance.random;

import dev.weft.array.DType;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Distinct;
import dev.weft.internal.ops.Filtering;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Sorting;
import dev.weft.internal.ops.Spectra;
import dev.weft.internal.size.Size;
import java.util.List;

/** Grows a graph by routines, which end the fusion of what comes before them. */
final class RoutineMoves {
    private RoutineMoves() {}

    static Node sort(Sketch sketch, Node start) {
        Node x = sketch.converted(sketch.withRankAtLeast(start, 1), type -> !type.isComplex());
        int axis = sketch.axis(x);
        Size count = sketch.oneIn(2) ? x.dim(axis) : x.dim(axis).min(Size.of(sketch.between(0, 5)));
        Sorting.Sorted first = Sorting.first(sketch.builder, "sort", x, axis, count, sketch.oneIn(2));
        if (sketch.oneIn(4) && x.rank() - 1 == axis) {
            return Sorting.search(sketch.builder, first.values(), x, sketch.oneIn(2));
        }
        sketch.pool.add(first.positions());
        return sketch.oneIn(3) ? first.positions() : first.values();
    }

    /** The choice comes from a source, as the bounds of a size must be exact. The result is padded to the old length. */
    static Node filter(Sketch sketch, Node start) {
        GraphBuilder b = sketch.builder;
        Node x = sketch.withRankAtLeast(start, 1);
        int axis = sketch.axis(x);
        Node keys = sketch.source(sketch.type(type -> !type.isComplex()), List.of(x.dim(axis)));
        Node positions = sketch.oneIn(2)
                ? Filtering.positions(b, "nonZero", keys)
                : Distinct.along(b, "unique", keys, 0).firsts();
        Node kept = Indexing.takeUnchecked(b, x, axis, positions);
        sketch.mayOutput(kept);
        return ControlMoves.padded(sketch, kept, axis, x.dim(axis));
    }

    static Node transform(Sketch sketch, Node start) {
        Node x = sketch.converted(sketch.withRankAtLeast(start, 1), DType::isFloat);
        int axis = sketch.axis(x);
        Spectra spectra = new Spectra(sketch.builder, "fft", axis, x.dim(axis).plus(1));
        Spectra.Signal signal = Spectra.Signal.of(sketch.builder, "fft", x);
        return sketch.oneIn(3)
                ? spectra.inverseOfOneSided(signal)
                : (sketch.oneIn(2) ? spectra.forward(signal) : spectra.oneSided(signal.re())).toComplex(sketch.builder);
    }
}
