package dev.weft.internal.graph;

import dev.weft.internal.size.Size;

/**
 * How a convolution walks one spatial axis.
 *
 * @param padBefore zeros before the spread input; a negative count crops
 * @param padAfter zeros after it; a negative count crops
 * @param dilation the distance between the kernel's taps
 * @param inputDilation the distance to which the input's elements are spread, with zeros between. Above 1 it makes
 *     a transposed convolution.
 */
public record ConvolutionAxis(long stride, Size padBefore, Size padAfter, long dilation, long inputDilation) {
    /** Returns the input's length once it is spread and padded. */
    public Size paddedLength(Size input) {
        Size spread = inputDilation == 1
                ? input
                : input.times(inputDilation).minus(inputDilation - 1).max(Size.ZERO);
        return spread.plus(padBefore).plus(padAfter);
    }

    public boolean isPadded() {
        return !padBefore.is(0) || !padAfter.is(0);
    }
}
