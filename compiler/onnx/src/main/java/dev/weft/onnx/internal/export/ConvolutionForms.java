package dev.weft.onnx.internal.export;

import static dev.weft.internal.ops.Convolutions.FIRST_SPATIAL;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Convolutions and their transposes. */
final class ConvolutionForms {
    private ConvolutionForms() {}

    /** Tells whether runtimes have the convolution as one operator. The others are lowered to products first. */
    static boolean hasForm(Node node) {
        List<ConvolutionAxis> axes = node.op(Op.Convolve.class).axes();
        return Types.wide(node.dtype()) == DType.F32
                && !axes.isEmpty()
                && node.operand(1).type().isStatic()
                && !node.operand(1).type().count().is(0)
                && (!isTransposed(axes) || Lists.all(axes, axis -> axis.stride() == 1));
    }

    /** Tells whether an unexpanded operand has one value for each of an image's channels. */
    static boolean isPerChannel(Node operand, Node image) {
        return operand.shape().equals(Axes.with(Collections.nCopies(image.rank(), Size.ONE), 1, image.dim(1)));
    }

    /** Tells whether the {@link #attributes} say all about a convolution. */
    static boolean isPlain(Node node) {
        return !isTransposed(node.op(Op.Convolve.class).axes()) && areAttributes(pads(node));
    }

    static Map<String, Object> attributes(Node node) {
        Op.Convolve op = node.op(Op.Convolve.class);
        Map<String, Object> attributes = new HashMap<>();
        attributes.put("group", op.groups());
        attributes.put("kernel_shape", Lists.map(taps(node), Size::constant));
        attributes.put("dilations", Lists.map(op.axes(), ConvolutionAxis::dilation));
        attributes.put("strides", Lists.map(op.axes(), axis -> axis.stride() * axis.inputDilation()));
        if (isPlain(node)) {
            attributes.put("pads", Lists.map(pads(node), Size::constant));
        }
        return attributes;
    }

    /** The bias is a vector of f32, or absent. */
    static Edge of(Translator t, Node node, Edge bias) {
        Edge x = t.e.widen(t.edge(node.operand(0)));
        if (isTransposed(node.op(Op.Convolve.class).axes())) {
            return t.e.cast(transposed(t, node, x, bias), node.dtype());
        }
        Edge padded = isPlain(node) ? x : padSpatial(t, x, pads(node), 0);
        Edge weights = t.e.widen(t.edge(node.operand(1)));
        // Where no window fits, Weft's result is empty and Conv fails. So it gets room for one, which is then cut off.
        List<Size> room = missingRoom(t, node);
        Edge result = emit(t.e, "Conv", attributes(node), padSpatial(t, padded, room, 0), weights, bias);
        if (!Lists.all(room, pad -> pad.is(0))) {
            result = t.e.applyTo(result, "Slice", t.e.longs(new long[node.rank()]), t.sizes.vector(node.shape()));
        }
        return t.e.cast(result, node.dtype());
    }

    private static List<Size> missingRoom(Translator t, Node node) {
        List<ConvolutionAxis> axes = node.op(Op.Convolve.class).axes();
        List<Size> pads = new ArrayList<>(Collections.nCopies(axes.size(), Size.ZERO));
        for (int i = 0; i < axes.size(); i++) {
            Size length = axes.get(i).paddedLength(node.operand(0).dim(FIRST_SPATIAL + i));
            Size span = taps(node).get(i).minus(1).times(axes.get(i).dilation()).plus(1);
            pads.add(t.fits(span, length) ? Size.ZERO : span.minus(length).max(Size.ZERO));
        }
        return pads;
    }

    /** ONNX counts what is cropped from the full result, where Weft counts what is added to the spread input. */
    private static Edge transposed(Translator t, Node node, Edge x, Edge bias) {
        List<ConvolutionAxis> axes = node.op(Op.Convolve.class).axes();
        List<Size> crops = new ArrayList<>(Collections.nCopies(2 * axes.size(), Size.ZERO));
        for (int i = 0; i < axes.size(); i++) {
            Size margin = taps(node).get(i).minus(1).times(axes.get(i).dilation());
            crops.set(i, margin.minus(axes.get(i).padBefore()));
            crops.set(axes.size() + i, margin.minus(axes.get(i).padAfter()));
        }
        Map<String, Object> attributes = attributes(node);
        if (areAttributes(crops)) {
            attributes.put("pads", Lists.map(crops, Size::constant));
            return emit(t.e, "ConvTranspose", attributes, x, unmirrored(t, node), bias);
        }
        Edge full = emit(t.e, "ConvTranspose", attributes, x, unmirrored(t, node), Edge.ABSENT);
        Edge result = padSpatial(t, full, Lists.map(crops, Size::negate), 0);
        List<Integer> spatial = IntStream.rangeClosed(1, axes.size()).boxed().toList();
        return bias == Edge.ABSENT
                ? result
                : t.e.apply("Add", result, t.e.applyTo(bias, "Unsqueeze", t.e.longs(spatial)));
    }

    /** Undoes {@link Convolutions#mirrored}, by going back past its steps where they are in view. */
    private static Edge unmirrored(Translator t, Node node) {
        Node kernel = node.operand(1);
        Set<Integer> flipped = new TreeSet<>(Lists.filter(
                Axes.from(kernel, FIRST_SPATIAL),
                axis -> !node.operand(1).dim(axis).is(1)));
        while (ViewForms.isFlip(kernel)
                && flipped.remove(kernel.op(Op.Slice.class).axis())) {
            kernel = kernel.operand(0);
        }
        Edge weights = swapChannels(t, kernel, node.op(Op.Convolve.class).groups());
        for (int axis : flipped) {
            weights = ViewForms.flip(t.e, weights, axis);
        }
        return t.e.widen(weights);
    }

    private static Edge swapChannels(Translator t, Node kernel, int groups) {
        List<Integer> swap = Axes.append(List.of(1, 0), Axes.from(kernel, FIRST_SPATIAL));
        if (groups == 1 && kernel.op().equals(new Op.Permute(swap))) {
            return t.edge(kernel.operand(0));
        }
        Size taps = Size.product(kernel.shape().subList(FIRST_SPATIAL, kernel.rank()));
        Size perGroup = kernel.dim(0).floorDiv(groups);
        Edge grouped = t.edge(kernel, List.of(Size.of(groups), perGroup, kernel.dim(1), taps));
        List<Size> shape = Axes.with(Axes.with(kernel.shape(), 0, kernel.dim(1).times(groups)), 1, perGroup);
        return t.sizes.reshape(t.e.transpose(grouped, List.of(0, 2, 1, 3)), shape);
    }

    /** Takes what to add before each spatial axis, and then what to add after each. */
    static Edge padSpatial(Translator t, Edge x, List<Size> pads, double fill) {
        List<Size> all = new ArrayList<>(pads);
        all.addAll(pads.size() / 2, Collections.nCopies(FIRST_SPATIAL, Size.ZERO));
        all.addAll(0, Collections.nCopies(FIRST_SPATIAL, Size.ZERO));
        return ViewForms.pad(t, x, all, t.e.number(x, fill));
    }

    static boolean areAttributes(List<Size> pads) {
        return Lists.all(pads, pad -> pad.isConstant() && pad.constant() >= 0);
    }

    private static Edge emit(
            OnnxEmitter e, String operator, Map<String, Object> attributes, Edge x, Edge weights, Edge bias) {
        return bias == Edge.ABSENT
                ? e.apply(operator, attributes, x, weights)
                : e.apply(operator, attributes, x, weights, bias);
    }

    private static List<Size> pads(Node node) {
        List<ConvolutionAxis> axes = node.op(Op.Convolve.class).axes();
        return Lists.concat(Lists.map(axes, ConvolutionAxis::padBefore), Lists.map(axes, ConvolutionAxis::padAfter));
    }

    private static List<Size> taps(Node node) {
        return node.operand(1).shape().subList(FIRST_SPATIAL, node.rank());
    }

    private static boolean isTransposed(List<ConvolutionAxis> axes) {
        return Lists.any(axes, axis -> axis.inputDilation() > 1);
    }
}
