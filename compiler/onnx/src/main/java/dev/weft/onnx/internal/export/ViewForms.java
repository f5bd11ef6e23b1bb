package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Slices, padding and windows. */
final class ViewForms {
    /** Steps below this cannot make a slice's end overflow. */
    private static final long LARGEST_STEP = Integer.MAX_VALUE;

    private ViewForms() {}

    static Edge slice(Translator t, Node node) {
        Op.Slice slice = node.op(Op.Slice.class);
        Node source = node.operand(0);
        Edge x = t.edge(source);
        Size whole = source.dim(slice.axis());
        long step = slice.step();
        if (step == 1 && slice.start().is(0) && t.areEqual(slice.length(), whole)) {
            return x;
        }
        if (isFlip(node)) {
            return flip(t.e, x, slice.axis());
        }
        if (step > 0 && step < LARGEST_STEP) {
            Size end = slice.start().plus(slice.length().times(step));
            return t.e.applyTo(
                    x, "Slice", t.sizes.of(slice.start()), t.sizes.of(end), t.e.longs(slice.axis()), t.e.longs(step));
        }
        // Going backwards, ONNX would take an end before the first element to count from the last.
        Edge positions = t.e.apply("Add", multiples(t, slice.length(), step), t.sizes.of(slice.start()));
        return t.e.applyTo(x, "Gather", Map.of("axis", slice.axis()), positions);
    }

    static boolean isFlip(Node node) {
        return node.op() instanceof Op.Slice slice
                && slice.step() == -1
                && slice.length().equals(node.operand(0).dim(slice.axis()));
    }

    static Edge flip(OnnxEmitter e, Edge x, int axis) {
        return e.applyTo(x, "Slice", e.longs(-1), e.longs(Long.MIN_VALUE), e.longs(axis), e.longs(-1));
    }

    /** Pads of several axes with one value become one operator. */
    static Edge pad(Translator t, Node node) {
        List<Size> pads = new ArrayList<>(Collections.nCopies(2 * node.rank(), Size.ZERO));
        Set<Integer> padded = new HashSet<>();
        Node source = node;
        while (source.op() instanceof Op.Pad pad && source.operand(1) == node.operand(1) && padded.add(pad.axis())) {
            pads.set(pad.axis(), pad.before());
            pads.set(node.rank() + pad.axis(), pad.after());
            source = source.operand(0);
        }
        return pad(t, t.edge(source), pads, t.edge(node.operand(1)));
    }

    /** Takes what to add before each axis, and then what to add after each. A negative count crops. */
    static Edge pad(Translator t, Edge x, List<Size> pads, Edge fill) {
        if (Lists.all(pads, pad -> pad.is(0))) {
            return x;
        }
        Edge carried = t.e.cast(fill, KernelTypes.carrier("Pad", x.dtype()));
        return t.e.applyTo(x, "Pad", t.sizes.vector(pads), carried);
    }

    static Edge window(Translator t, Node node) {
        OnnxEmitter e = t.e;
        Op.Window window = node.op(Op.Window.class);
        Edge starts = e.applyTo(multiples(t, node.dim(window.axis()), window.stride()), "Unsqueeze", e.longs(1));
        Edge positions = e.apply("Add", starts, multiples(t, window.size(), window.dilation()));
        Edge gathered = e.applyTo(t.edge(node.operand(0)), "Gather", Map.of("axis", window.axis()), positions);
        List<Integer> taps = List.of(window.axis() + 1);
        return e.transpose(gathered, Axes.append(Axes.without(GraphBuilder.allAxes(node), taps), taps));
    }

    private static Edge multiples(Translator t, Size count, long step) {
        Edge iota = t.sizes.iota(count);
        return step == 1 ? iota : t.e.apply("Mul", iota, t.e.integer(DType.I64, step));
    }
}
