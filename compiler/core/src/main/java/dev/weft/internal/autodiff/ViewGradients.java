package dev.weft.internal.autodiff;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;

/** The gradients of views. Each is a view again, or a sum where the view repeats, so all of them fuse. */
final class ViewGradients extends Formulas {
    private static final Size FEW_CHANNELS = Size.of(64);
    private static final Size FEW_IMAGES = Size.of(7);

    ViewGradients(GraphBuilder b) {
        super(b);
    }

    Node permute(Node node, Node g) {
        return unpermute(g, node.op(Op.Permute.class).axes());
    }

    Node expand(Node node, Node g) {
        Node x = node.operand(0);
        List<Integer> repeated = GraphBuilder.allAxes(x).stream()
                .filter(axis -> !x.dim(axis).equals(node.dim(axis)))
                .toList();
        return b.reshape(isPerChannel(g, repeated) ? sumBatchFirst(g, repeated) : sum(g, repeated), x.shape());
    }

    /** Tells whether a sum keeps only the channels of many images, too few to fill a sweep or to share among threads. */
    private static boolean isPerChannel(Node g, List<Integer> summed) {
        return g.rank() > 2
                && summed.size() == g.rank() - 1
                && !summed.contains(1)
                && g.dim(1).isAtMost(FEW_CHANNELS)
                && !g.dim(0).isAtMost(FEW_IMAGES);
    }

    /** Adding whole images is wide work, and leaves little for the narrow sum. */
    private Node sumBatchFirst(Node g, List<Integer> axes) {
        Node image = sum(Types.widen(b, g), List.of(0));
        return b.cast(sum(image, axes.stream().skip(1).map(axis -> axis - 1).toList()), g.dtype());
    }

    Node slice(Node node, Node g) {
        Op.Slice slice = node.op(Op.Slice.class);
        int axis = slice.axis();
        boolean backwards = slice.step() < 0;
        Size lowest = backwards ? slice.start().plus(slice.length().minus(1).times(slice.step())) : slice.start();
        long step = slice.length().is(1) ? 1 : Math.abs(slice.step());
        return place(
                Reshaping.spread(b, backwards ? b.flip(g, axis) : g, axis, step),
                axis,
                lowest,
                node.operand(0).dim(axis));
    }

    Node pad(Node node, int position, Node g) {
        Op.Pad pad = node.op(Op.Pad.class);
        int axis = pad.axis();
        Size length = node.operand(0).dim(axis);
        if (position == 0) {
            return b.slice(g, axis, pad.before(), 1, length);
        }
        Node before = b.slice(g, axis, Size.ZERO, 1, pad.before());
        Node after = b.slice(g, axis, pad.before().plus(length), 1, pad.after());
        return sum(b.concat(List.of(before, after), axis), GraphBuilder.allAxes(g));
    }

    List<Node> concat(Node node, Node g) {
        int axis = node.op(Op.Concat.class).axis();
        List<Node> shares = new ArrayList<>();
        Size start = Size.ZERO;
        for (Node piece : node.operands()) {
            shares.add(b.slice(g, axis, start, 1, piece.dim(axis)));
            start = start.plus(piece.dim(axis));
        }
        return shares;
    }
}
