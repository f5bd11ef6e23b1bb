package dev.weft.internal.ops;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;

/** The exclusive and reverse forms of the one scan primitive. */
public final class Scans {
    private Scans() {}

    public static Node scan(GraphBuilder b, Combiner combiner, Node x, int axis, boolean exclusive, boolean reverse) {
        String operation = combiner == Combiner.PRODUCT ? "cumprod" : "cum" + combiner;
        Types.require(operation, x, combiner.accepts(x.dtype()), "integers or floats");
        Node source = reverse ? b.flip(x, axis) : x;
        if (exclusive) {
            // Shifting the operand rather than the result lets the shift fuse into the scan's loads.
            Node padded = b.pad(source, axis, Size.ONE, Size.ZERO, b.constant(combiner.identity(x.dtype())));
            source = b.slice(padded, axis, Size.ZERO, 1, x.dim(axis));
        }
        Node scanned = b.add(new Op.Scan(combiner, axis), source);
        return reverse ? b.flip(scanned, axis) : scanned;
    }
}
