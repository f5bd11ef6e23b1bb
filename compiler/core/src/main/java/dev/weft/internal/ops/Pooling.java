package dev.weft.internal.ops;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.stream.IntStream;

/**
 * PyTorch's pooling over the last axes of a tensor, as a reduction over a view of windows.
 *
 * @param window the taps along each pooled axis
 * @param ceilMode whether a last window that overhangs the padding counts
 */
public record Pooling(List<Long> window, List<Sliding> slidings, boolean ceilMode) {
    public Node max(GraphBuilder b, Node x) {
        Types.requireReal("maxPool", x);
        return reduce(b, "maxPool", Combiner.MAX, x);
    }

    /** Averages each window. What overhangs the padding is never counted. */
    public Node average(GraphBuilder b, Node x, boolean countPadding) {
        return Types.widened(b, "avgPool", x, wide -> {
            Node total = reduce(b, "avgPool", Combiner.SUM, wide);
            boolean padded = slidings.stream().anyMatch(sliding -> sliding.padding() > 0);
            if (!ceilMode && (countPadding || !padded)) {
                return Reductions.divide(
                        b, total, Size.product(window.stream().map(Size::of).toList()));
            }
            return Elementwise.binary(b, "avgPool", Fn.DIV, total, counts(b, wide, countPadding));
        });
    }

    private Node reduce(GraphBuilder b, String operation, Combiner combiner, Node x) {
        Node identity = b.constant(combiner.identity(x.dtype()));
        Node windows = x;
        for (int i = 0; i < window.size(); i++) {
            int axis = x.rank() - window.size() + i;
            Sliding sliding = slidings.get(i);
            Size taps = Size.of(window.get(i));
            if (2 * sliding.padding() > sliding.span(taps).constant()) {
                throw new InvalidInputException(operation + ": the padding " + sliding.padding()
                        + " exceeds half of a window that spans " + sliding.span(taps));
            }
            if (!ceilMode) {
                sliding.requireFit(b, operation, x, axis, taps);
            }
            windows = slide(b, windows, axis, i, identity, identity);
        }
        return b.reduce(
                combiner,
                windows,
                IntStream.range(x.rank(), windows.rank()).boxed().toList());
    }

    /** Returns how many elements each window counts: the product of its counts along each axis. */
    private Node counts(GraphBuilder b, Node x, boolean countPadding) {
        Node one = b.constant(NdArray.scalar(x.dtype(), 1L));
        Node zero = b.constant(NdArray.scalar(x.dtype(), 0L));
        Node counts = one;
        for (int i = 0; i < window.size(); i++) {
            Node line = b.broadcast(one, List.of(x.dim(i - window.size())));
            Node along = b.reduce(Combiner.SUM, slide(b, line, 0, i, countPadding ? one : zero, zero), List.of(1));
            counts = Elementwise.binary(b, "avgPool", Fn.MUL, Reshaping.unsqueeze(b, counts, i), along);
        }
        return counts;
    }

    private Node slide(GraphBuilder b, Node x, int axis, int which, Node paddingFill, Node overhangFill) {
        Sliding sliding = slidings.get(which);
        Size taps = Size.of(window.get(which));
        Size padding = Size.of(sliding.padding());
        Op.Window view = new Op.Window(axis, taps, sliding.stride(), sliding.dilation());
        Node padded = b.pad(x, axis, padding, padding, paddingFill);
        if (!ceilMode) {
            return b.add(view, padded);
        }
        // Every window must start inside the input or its leading padding.
        Size count = padded.dim(axis)
                .minus(sliding.span(taps))
                .ceilDiv(sliding.stride())
                .plus(1)
                .min(x.dim(axis).plus(padding).ceilDiv(sliding.stride()));
        Size covered = count.minus(1).times(sliding.stride()).plus(sliding.span(taps));
        Node extended =
                b.pad(padded, axis, Size.ZERO, covered.minus(padded.dim(axis)).max(Size.ZERO), overhangFill);
        return b.slice(b.add(view, extended), axis, Size.ZERO, 1, count);
    }
}
