package dev.weft.internal.reference;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Op;
import dev.weft.internal.reference.Layout.Around;
import java.util.Arrays;
import java.util.List;

/** The primitives that move elements by position alone. */
final class Views {
    private Views() {}

    static NdArray permute(NdArray x, List<Integer> axes, long[] shape) {
        long[] strides = Layout.strides(x);
        return strided(x, shape, axes.stream().mapToLong(axis -> strides[axis]).toArray(), 0);
    }

    static NdArray expand(NdArray x, long[] shape) {
        long[] strides = Layout.strides(x);
        Arrays.setAll(strides, axis -> x.dim(axis) == 1 ? 0 : strides[axis]);
        return strided(x, shape, strides, 0);
    }

    static NdArray slice(NdArray x, Op.Slice slice, long[] shape, Environment environment) {
        long[] strides = Layout.strides(x);
        long offset = environment.evaluate(slice.start()) * strides[slice.axis()];
        strides[slice.axis()] *= slice.step();
        return strided(x, shape, strides, offset);
    }

    static NdArray window(NdArray x, Op.Window window, long[] shape) {
        long[] strides = Arrays.copyOf(Layout.strides(x), shape.length);
        strides[shape.length - 1] = strides[window.axis()] * window.dilation();
        strides[window.axis()] *= window.stride();
        return strided(x, shape, strides, 0);
    }

    static NdArray pad(NdArray x, NdArray fill, Op.Pad pad, long[] shape, Environment environment) {
        NdArray result = strided(fill, shape, new long[shape.length], 0);
        place(x, result, pad.axis(), environment.evaluate(pad.before()));
        return result;
    }

    static NdArray concat(List<NdArray> pieces, int axis, long[] shape) {
        NdArray result = NdArray.zeros(pieces.get(0).dtype(), shape);
        long start = 0;
        for (NdArray piece : pieces) {
            place(piece, result, axis, start);
            start += piece.dim(axis);
        }
        return result;
    }

    private static void place(NdArray piece, NdArray whole, int axis, long start) {
        Around from = Around.axis(piece.shape(), axis);
        Around to = Around.axis(whole.shape(), axis);
        for (int i = 0; i < from.outer(); i++) {
            Storage.copy(
                    piece, from.position(i, 0, 0), whole, to.position(i, (int) start, 0), from.length() * from.inner());
        }
    }

    private static NdArray strided(NdArray x, long[] shape, long[] strides, long offset) {
        return Storage.take(x, Layout.positions(shape, strides, offset), shape);
    }
}
