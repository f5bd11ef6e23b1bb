package dev.weft.internal.autodiff;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Scans;
import dev.weft.internal.ops.Types;

/** The gradients of scans, each in linear work. */
final class ScanGradients extends Formulas {
    ScanGradients(GraphBuilder b) {
        super(b);
    }

    Node of(Node y, Node g) {
        Op.Scan scan = y.op(Op.Scan.class);
        Node x = y.operand(0);
        return switch (scan.combiner()) {
            case SUM -> sumFromHereOn(g, scan.axis());
            case PRODUCT -> b.cast(product(Types.widen(b, x), scan.axis(), Types.widen(b, g)), x.dtype());
            case MAX, MIN -> extreme(x, y, scan.axis(), g);
            case REPLACE -> throw new IllegalStateException("only a scatter replaces");
        };
    }

    /**
     * An element's derivative is the products with that element left out. Dividing leaves out any but a zero, which is
     * replaced by 1 instead. The first zero matters to the gradient, and the second to the gradient's gradient.
     */
    private Node product(Node x, int axis, Node g) {
        Node zeros = equal(x, 0);
        Node zerosSoFar = b.add(new Op.Scan(Combiner.SUM, axis), b.cast(zeros, DType.I64));
        Node share = replace(zeros, 0, div(weightedProducts(x, axis, g), replace(zeros, 1, x)));
        for (int ordinal = 1; ordinal <= 2; ordinal++) {
            Node leftOut = b.map(Fn.AND, zeros, equal(zerosSoFar, ordinal));
            share = where(leftOut, weightedProducts(replace(leftOut, 1, x), axis, g), share);
        }
        return share;
    }

    private Node weightedProducts(Node x, int axis, Node g) {
        return sumFromHereOn(mul(g, b.add(new Op.Scan(Combiner.PRODUCT, axis), x)), axis);
    }

    /** Each result's gradient goes to the latest element that attains it, as in PyTorch. */
    private Node extreme(Node x, Node y, int axis, Node g) {
        Node records = onlyWhere(attains(x, y), b.iota(x.shape(), axis));
        return new IndexGradients(b).addInto(x, axis, b.add(new Op.Scan(Combiner.MAX, axis), records), g);
    }

    private Node sumFromHereOn(Node x, int axis) {
        return Scans.scan(b, Combiner.SUM, x, axis, false, true);
    }
}
