package dev.weft.internal.ops;

import dev.weft.internal.size.Size;

/** How a kernel or a pooling window slides along one spatial axis, which is padded alike at both ends. */
public record Sliding(long stride, long padding, long dilation) {
    WindowAxis withTaps(Size taps) {
        return new WindowAxis(taps, stride, dilation, Size.of(padding), Size.of(padding));
    }
}
