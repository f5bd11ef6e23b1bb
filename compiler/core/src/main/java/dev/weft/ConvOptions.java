package dev.weft;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.ops.Sliding;
import java.util.List;

/**
 * How a convolution slides: {@code ConvOptions.defaults().stride(2).padding(1)}. Each method returns a changed copy,
 * and takes one value for each spatial axis or one for all.
 */
public final class ConvOptions {
    private final PerAxis stride;
    private final PerAxis padding;
    private final PerAxis dilation;
    private final PerAxis outputPadding;
    private final int groups;

    private ConvOptions(PerAxis stride, PerAxis padding, PerAxis dilation, PerAxis outputPadding, int groups) {
        this.stride = stride;
        this.padding = padding;
        this.dilation = dilation;
        this.outputPadding = outputPadding;
        this.groups = groups;
    }

    /** Returns a stride and a dilation of 1, no padding, and one group. */
    public static ConvOptions defaults() {
        return new ConvOptions(PerAxis.ONE, PerAxis.ZERO, PerAxis.ONE, PerAxis.ZERO, 1);
    }

    /** Sets the distance between neighbouring windows. */
    public ConvOptions stride(long... values) {
        return new ConvOptions(PerAxis.atLeast(1, "stride", values), padding, dilation, outputPadding, groups);
    }

    /** Sets the zeros at both ends. A transposed convolution crops as much from its result instead. */
    public ConvOptions padding(long... values) {
        return new ConvOptions(stride, PerAxis.atLeast(0, "padding", values), dilation, outputPadding, groups);
    }

    /** Sets the distance between the kernel's taps. */
    public ConvOptions dilation(long... values) {
        return new ConvOptions(stride, padding, PerAxis.atLeast(1, "dilation", values), outputPadding, groups);
    }

    /** Lengthens a transposed convolution's result at its end, by less than the stride or the dilation. */
    public ConvOptions outputPadding(long... values) {
        return new ConvOptions(stride, padding, dilation, PerAxis.atLeast(0, "outputPadding", values), groups);
    }

    /** Returns the number of groups. */
    public int groups() {
        return groups;
    }

    /** Splits the channels into groups that do not mix. One group per channel is a depthwise convolution. */
    public ConvOptions groups(int count) {
        if (count < 1) {
            throw new InvalidInputException("groups: needs 1 or more, not " + count);
        }
        return new ConvOptions(stride, padding, dilation, outputPadding, count);
    }

    Node convolve(GraphBuilder builder, Node x, Node weights) {
        if (outputPadding.valuesFor("conv", x).stream().anyMatch(extra -> extra > 0)) {
            throw new InvalidInputException("conv: only convTranspose takes an output padding");
        }
        return Convolutions.convolve(
                builder, x, weights, PerAxis.slidings("conv", x, stride, padding, dilation), groups);
    }

    Node transposed(GraphBuilder builder, Node x, Node weights) {
        List<Sliding> slidings = PerAxis.slidings("convTranspose", x, stride, padding, dilation);
        return Convolutions.transposed(
                builder, x, weights, slidings, outputPadding.valuesFor("convTranspose", x), groups);
    }
}
