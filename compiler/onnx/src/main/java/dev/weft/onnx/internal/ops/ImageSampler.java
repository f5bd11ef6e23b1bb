package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import java.util.ArrayList;
import java.util.List;

/** Reads images [n, channels, spatial...] between their pixels, at points that a run decides. */
final class ImageSampler {
    /** Each further axis multiplies the pixels that are read for a point. */
    private static final int MOST_AXES = 3;

    private static final double CUBIC_A = -0.75;

    /**
     * One of the positions along an axis that contribute to each point. All three broadcast over the points.
     *
     * @param position whole numbers, as floats
     * @param counts false where the tap contributes nothing, whatever lies at its position
     */
    record Tap(Node position, Node weight, Node counts) {
        Tap at(Node otherPosition) {
            return new Tap(otherPosition, weight, counts);
        }

        Tap onlyWhere(Node condition) {
            return new Tap(position, weight, condition);
        }
    }

    private final GraphBuilder b;
    private final NodeMath math;
    private final List<Size> extent;

    /** A row of channels for each pixel, so that one position serves them all. */
    private final Node pixels;

    private final Node always;

    ImageSampler(Call call, Node images) {
        this.b = call.builder();
        this.math = call.math();
        this.extent = images.shape().subList(2, images.rank());
        if (extent.size() > MOST_AXES) {
            throw new UnsupportedModelException("unsupported: sampling along more than " + MOST_AXES + " axes");
        }
        Node channelsLast =
                b.permute(images, Axes.append(Axes.without(GraphBuilder.allAxes(images), List.of(1)), List.of(1)));
        this.pixels = Reshaping.flatten(b, channelsLast, 0, extent.size());
        this.always = b.constant(NdArray.scalar(true));
    }

    List<Tap> nearest(Node coordinate) {
        return List.of(new Tap(math.apply(Fn.ROUND, coordinate), math.number(coordinate, 1), always));
    }

    List<Tap> linear(Node coordinate) {
        Node below = math.apply(Fn.FLOOR, coordinate);
        Node fraction = math.sub(coordinate, below);
        return List.of(
                new Tap(below, math.sub(math.number(fraction, 1), fraction), always),
                new Tap(math.add(below, 1), fraction, always));
    }

    List<Tap> cubic(Node coordinate) {
        Node below = math.apply(Fn.FLOOR, coordinate);
        Node fraction = math.sub(coordinate, below);
        List<Tap> taps = new ArrayList<>();
        for (int offset = -1; offset <= 2; offset++) {
            Node d = math.apply(Fn.ABS, math.add(fraction, -offset));
            Node weight = offset == 0 || offset == 1
                    ? math.add(math.mul(math.add(math.mul(d, CUBIC_A + 2), -CUBIC_A - 3), math.mul(d, d)), 1)
                    : math.mul(math.add(math.mul(math.add(math.mul(math.add(d, -5), d), 8), d), -4), CUBIC_A);
            taps.add(new Tap(math.add(below, offset), weight, always));
        }
        return taps;
    }

    /** Makes a tap count only where it lies in the image. */
    Tap within(Tap tap, int axis) {
        return tap.onlyWhere(math.apply(Fn.EQ, tap.position(), clamped(tap.position(), axis)));
    }

    Node clamped(Node coordinate, int axis) {
        return math.apply(
                Fn.MIN, math.apply(Fn.MAX, coordinate, 0), extent.get(axis).minus(1));
    }

    /**
     * Combines the weighted pixels of each point, and returns [points..., channels]. A tap outside the image reads its edge.
     *
     * @param image which image each point lies in
     * @param taps those of each spatial axis
     */
    Node sample(Node image, List<List<Tap>> taps, Fn combine) {
        List<Tap> corners = List.of(new Tap(b.cast(image, DType.I32), math.number(pixels, 1), always));
        for (int axis = 0; axis < extent.size(); axis++) {
            List<Tap> extended = new ArrayList<>();
            for (Tap corner : corners) {
                for (Tap tap : taps.get(axis)) {
                    extended.add(extend(corner, tap, axis));
                }
            }
            corners = extended;
        }
        return corners.stream()
                .map(this::weighted)
                .reduce((x, y) -> math.apply(combine, x, y))
                .orElseThrow();
    }

    /** A corner's position is the number of a row of pixels. */
    private Tap extend(Tap corner, Tap tap, int axis) {
        Node position = b.cast(clamped(tap.position(), axis), DType.I32);
        return new Tap(
                math.add(math.apply(Fn.MUL, corner.position(), extent.get(axis)), position),
                math.mul(corner.weight(), tap.weight()),
                math.apply(Fn.AND, corner.counts(), tap.counts()));
    }

    private Node weighted(Tap corner) {
        Node values = Indexing.takeUnchecked(b, pixels, 0, corner.position());
        return math.where(overChannels(corner.counts()), math.mul(values, overChannels(corner.weight())), 0);
    }

    private Node overChannels(Node x) {
        return Reshaping.unsqueeze(b, x, x.rank());
    }
}
