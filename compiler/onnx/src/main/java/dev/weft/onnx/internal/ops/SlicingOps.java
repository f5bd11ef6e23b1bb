package dev.weft.onnx.internal.ops;

import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.lower.Sizes;
import dev.weft.onnx.internal.lower.SliceBounds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** Operators that cut or extend axes. */
final class SlicingOps {
    /** No array is this long, so exporters' bounds from here on mean "to the end". */
    private static final long FAR = SliceBounds.LARGEST - 1;

    private SlicingOps() {}

    static void register(OperatorTable table) {
        table.add("Slice", call -> slice(withCountedBounds(call))).withStaticInputs(3);
        table.addMultiple("Split", SlicingOps::split);
        table.add("Pad", SlicingOps::pad).withStaticInputs(3);
    }

    /** Exporters cut a bound from a list of offsets, which leaves its length to the data. It is then as long as the axes, or 1. */
    private static Call withCountedBounds(Call call) {
        GraphBuilder b = call.builder();
        List<Optional<Node>> inputs = new ArrayList<>();
        for (int position = 0; position < call.inputCount(); position++) {
            Optional<Node> input = call.optionalInput(position);
            if (position > 0
                    && input.filter(list -> list.rank() == 1 && b.isSizeFromData(list.dim(0)))
                            .isPresent()) {
                long count = call.integers("axes", 3).map(List::size).orElse(1);
                input = input.map(list -> b.coerce(
                        list,
                        0,
                        Size.of(count),
                        () -> "Slice: the data give bounds for other than " + count
                                + " axes. Name the axes in the model."));
            }
            inputs.add(input);
        }
        return call.withInputs(inputs);
    }

    private static Node slice(Call call) {
        Node x = call.input(0);
        List<Optional<Size>> starts = SliceBounds.of(call, "starts", 1);
        List<Optional<Size>> ends = SliceBounds.of(call, "ends", 2);
        List<Integer> axes = call.resolveAxes(
                call.integers("axes", 3)
                        .orElseGet(
                                () -> LongStream.range(0, starts.size()).boxed().toList()),
                x.rank());
        List<Node> steps = call.optionalInput(4)
                .map(call.dataSizes()::elements)
                .orElse(Collections.nCopies(axes.size(), call.builder().size(Size.ONE)));
        call.require(
                starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
                "starts, ends, axes and steps differ in length");
        for (int i = 0; i < axes.size(); i++) {
            Optional<Long> step =
                    call.statics().constant(steps.get(i)).map(value -> Math.max(-FAR, Math.min(value.getLong(0), FAR)));
            call.require(step.orElse(1L) != 0, "a step is 0");
            if (step.isPresent() && starts.get(i).isPresent() && ends.get(i).isPresent()) {
                Size end = step.get() > 0
                        ? ends.get(i).get()
                        : backwards(ends.get(i).get());
                x = slice(call.builder(), x, axes.get(i), starts.get(i).get(), end, step.get());
            } else {
                x = new DataSlice(call, x, axes.get(i), steps.get(i)).between(bound(call, 1, i), bound(call, 2, i));
            }
        }
        return x;
    }

    private static Node bound(Call call, int position, int ordinal) {
        return call.dataSizes().elements(call.input(position)).get(ordinal);
    }

    /** As an end, the largest integer means "all the way" in either direction, which is how {@code x[::-1]} may be written. */
    private static Size backwards(Size end) {
        boolean mayBeLargest = end.terms().stream().anyMatch(term -> Math.abs(term.coefficient()) > FAR / 2);
        return mayBeLargest ? Sizes.choose(Sizes.less(Size.of(FAR), end), Size.of(-FAR), end) : end;
    }

    /** A bound is clipped only where it must be: past the other end the slice is empty, and may start anywhere. */
    private static Node slice(GraphBuilder b, Node x, int axis, Size start, Size end, long step) {
        Size length = x.dim(axis);
        Size first = position(start, length).max(Size.ZERO);
        Size stop = position(end, length);
        first = step > 0 ? first : first.min(length.minus(1));
        Size span = step > 0 ? stop.min(length).minus(first) : first.minus(stop.max(Size.of(-1)));
        Size count = span.ceilDiv(Math.abs(step)).max(Size.ZERO);
        return b.slice(x, axis, count.is(0) ? Size.ZERO : first, step, count);
    }

    private static Size position(Size bound, Size length) {
        boolean far = bound.isConstant() && (bound.constant() >= FAR || bound.constant() <= -FAR);
        if (far) {
            return bound.constant() > 0 ? length : Size.of(-1);
        }
        return bound.plus(length.times(Sizes.less(bound, Size.ZERO)));
    }

    private static List<Node> split(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        int axis = call.axis(x, 0);
        int parts = call.outputCount();
        if (call.has("split") || call.hasInput(1)) {
            List<Size> lengths = call.sizes("split", 1);
            call.require(lengths.size() == parts, "there must be one length for each output");
            return Slicing.split(b, x, axis, lengths);
        }
        if (call.opset() < 18) {
            return Slicing.splitEvenly(b, x, axis, parts);
        }
        call.require(parts > 0 && call.integer("num_outputs", parts) == parts, "num_outputs must count the outputs");
        Size full = x.dim(axis).ceilDiv(parts);
        Size last = x.dim(axis).minus(full.times(parts - 1));
        return Slicing.split(b, x, axis, Axes.append(Collections.nCopies(parts - 1, full), List.of(last)));
    }

    private static Node pad(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        int rank = x.rank();
        List<Size> pads =
                call.has("pads") ? call.sizes("pads", 1) : call.dataSizes().offsets(call.input(1));
        List<Integer> axes = call.integers("axes", 3)
                .map(named -> call.resolveAxes(named, rank))
                .orElse(GraphBuilder.allAxes(x));
        call.require(pads.size() == 2 * axes.size(), "there must be two pads for each axis");
        for (int i = 0; i < axes.size(); i++) {
            int axis = axes.get(i);
            Size before = pads.get(i);
            Size after = pads.get(axes.size() + i);
            Size front = before.negate().max(Size.ZERO);
            Size kept = x.dim(axis).minus(front).minus(after.negate().max(Size.ZERO));
            Node padded =
                    extend(call, b.slice(x, axis, front, 1, kept), axis, before.max(Size.ZERO), after.max(Size.ZERO));
            // Where a pad's sign is unknown, this is the same length as a far simpler expression.
            x = b.slice(padded, axis, Size.ZERO, 1, x.dim(axis).plus(before).plus(after));
        }
        return x;
    }

    private static Node extend(Call call, Node x, int axis, Size before, Size after) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        String mode = call.text("mode", "constant");
        if (before.is(0) && after.is(0)) {
            return x;
        }
        if (mode.equals("constant")) {
            Node fill = call.hasInput(2) ? call.scalarInput(2) : math.number(x, call.real("value", 0));
            return b.pad(x, axis, before, after, fill);
        }
        Size length = x.dim(axis);
        b.guards().requireAtMost(Size.ONE, length, () -> "Pad: an empty axis has no values to repeat");
        Node offsets = math.apply(Fn.SUB, b.iota(length.plus(before).plus(after)), before);
        Node sources = switch (mode) {
            case "edge" -> math.apply(Fn.MIN, math.apply(Fn.MAX, offsets, 0), length.minus(1));
            case "wrap" -> math.apply(Fn.MOD, offsets, length);
            case "reflect" -> {
                Size period = length.times(2).minus(2).max(Size.ONE);
                Node phase = math.apply(Fn.MOD, offsets, period);
                yield math.apply(Fn.MIN, phase, math.sub(b.size(period), phase));
            }
            default -> throw call.unknownChoice("mode");
        };
        return Indexing.takeUnchecked(b, x, axis, call.statics().folded(sources));
    }
}
