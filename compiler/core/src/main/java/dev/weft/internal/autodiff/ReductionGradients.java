package dev.weft.internal.autodiff;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Scans;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/** The gradients of reductions. */
final class ReductionGradients extends Formulas {
    ReductionGradients(GraphBuilder b) {
        super(b);
    }

    Node of(Node y, Node g) {
        Op.Reduce reduce = y.op(Op.Reduce.class);
        List<Integer> axes = reduce.axes();
        Node x = y.operand(0);
        return switch (reduce.combiner()) {
            case SUM -> b.unreduce(g, axes, x.shape());
            case PRODUCT -> mul(b.unreduce(g, axes, x.shape()), productOfOthers(x, axes));
            case MAX, MIN -> {
                Node winners = attains(x, b.unreduce(y, axes, x.shape()));
                yield isPooling(x, axes) ? toFirst(x, winners, axes, g) : toAllEvenly(winners, axes, g);
            }
            case REPLACE -> throw new IllegalStateException("only a scatter replaces");
        };
    }

    /** Multiplies what comes before each element by what comes after it. Dividing by the element would fail at 0. */
    private Node productOfOthers(Node x, List<Integer> axes) {
        List<Integer> kept = Axes.without(GraphBuilder.allAxes(x), axes);
        List<Integer> order = Axes.append(kept, axes);
        Node arranged = b.permute(Types.widen(b, x), order);
        Size count = Size.product(axes.stream().map(x::dim).toList());
        Node rows = b.reshape(arranged, Axes.append(Axes.without(x.shape(), axes), List.of(count)));
        Node others = mul(
                Scans.scan(b, Combiner.PRODUCT, rows, kept.size(), true, false),
                Scans.scan(b, Combiner.PRODUCT, rows, kept.size(), true, true));
        return b.cast(unpermute(b.reshape(others, arranged.shape()), order), x.dtype());
    }

    private Node toAllEvenly(Node winners, List<Integer> axes, Node g) {
        Node wide = Types.widen(b, g);
        Node each = b.cast(div(wide, sum(b.cast(winners, wide.dtype()), axes)), g.dtype());
        return onlyWhere(winners, b.unreduce(each, axes, winners.shape()));
    }

    /** Unlike a plain maximum, PyTorch's max pooling gives the whole gradient to the first of several equals. */
    private static boolean isPooling(Node x, List<Integer> axes) {
        Node windows = x.kind() == Kind.SLICE ? x.operand(0) : x;
        return windows.kind() == Kind.WINDOW && axes.contains(x.rank() - 1);
    }

    private Node toFirst(Node x, Node winners, List<Integer> axes, Node g) {
        List<Size> taps = axes.stream().map(winners::dim).toList();
        List<Size> aligned = new ArrayList<>(Collections.nCopies(winners.rank(), Size.ONE));
        axes.forEach(axis -> aligned.set(axis, winners.dim(axis)));
        Node order = b.cast(b.iota(Size.product(taps)), DType.I32);
        Node positions = b.expand(b.reshape(order, aligned), winners.shape());
        Node first =
                b.reduce(Combiner.MIN, where(winners, positions, b.filledLike(positions, Integer.MAX_VALUE)), axes);
        // With each axis of taps after its axis of windows, a result that is stored lies as the image does.
        List<Integer> imageOrder = tapsBesideWindows(x);
        UnaryOperator<Node> arranged = node -> b.permute(node, imageOrder);
        Node share = onlyWhere(
                equal(arranged.apply(positions), arranged.apply(b.unreduce(first, axes, x.shape()))),
                arranged.apply(b.unreduce(g, axes, x.shape())));
        return unpermute(share, imageOrder);
    }

    private static List<Integer> tapsBesideWindows(Node windows) {
        List<Integer> order = new ArrayList<>(GraphBuilder.allAxes(windows));
        for (Node view = windows; isWindowing(view); view = view.operand(0)) {
            if (view.op() instanceof Op.Window window) {
                Integer taps = view.rank() - 1;
                order.remove(taps);
                order.add(order.indexOf(window.axis()) + 1, taps);
            }
        }
        return order;
    }

    private static boolean isWindowing(Node view) {
        return view.kind() == Kind.WINDOW || view.kind() == Kind.SLICE || view.kind() == Kind.PAD;
    }
}
