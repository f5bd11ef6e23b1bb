package dev.weft.internal.autodiff;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Objects;

/** Adds each window's gradient back where the window lay, with views and sums rather than a scatter. */
final class WindowGradient extends Formulas {
    /** Up to this many layers are added in one pointwise expression; more would make its code too long. */
    private static final int MOST_LAYERS = 8;

    private final Op.Window window;
    private final int axis;
    private final Size length;

    WindowGradient(GraphBuilder b, Node node) {
        super(b);
        this.window = node.op(Op.Window.class);
        this.axis = window.axis();
        this.length = node.operand(0).dim(axis);
    }

    Node of(Node g) {
        Size size = window.size();
        boolean fewLayers = window.dilation() == 1
                && size.isConstant()
                && size.ceilDiv(window.stride()).constant() <= MOST_LAYERS;
        return fewLayers ? byLayers(moveAxis(g, g.rank() - 1, axis + 1)) : byTaps(moveAxis(g, g.rank() - 1, axis));
    }

    /**
     * Takes [..., windows, taps, ...]. A run of {@code stride} taps never meets the same run of another window, so
     * those runs laid end to end form one layer. Windows that do not overlap need only one.
     */
    private Node byLayers(Node g) {
        Size stride = Size.of(window.stride());
        Node total = null;
        for (long firstTap = 0; firstTap < window.size().constant(); firstTap += window.stride()) {
            Node runs = place(g, axis + 1, Size.of(-firstTap), stride);
            Node layer = place(mergeWithNext(runs, axis), axis, Size.of(firstTap), length);
            total = total == null ? layer : add(total, layer);
        }
        return Objects.requireNonNull(total);
    }

    /**
     * Takes [..., taps, windows, ...]. Rows that are written {@code dilation} longer than they are read each start that
     * much later than the row before, which is where their tap lies.
     */
    private Node byTaps(Node g) {
        Node rows = place(
                Reshaping.spread(b, g, axis + 1, window.stride()), axis + 1, Size.ZERO, length.plus(window.dilation()));
        Node line = b.slice(mergeWithNext(rows, axis), axis, Size.ZERO, 1, length.times(window.size()));
        return sum(b.reshape(line, Axes.with(g.shape(), axis + 1, length)), List.of(axis));
    }
}
