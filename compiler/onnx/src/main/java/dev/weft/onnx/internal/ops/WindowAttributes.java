package dev.weft.onnx.internal.ops;

import static dev.weft.internal.ops.Convolutions.FIRST_SPATIAL;

import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.WindowAxis;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Reads the attributes that convolutions and pooling share. */
final class WindowAttributes {
    private WindowAttributes() {}

    /** Reads each axis with the padding that is written out, ignoring {@code auto_pad}. */
    static List<WindowAxis> explicit(Call call, List<Size> kernel) {
        int rank = kernel.size();
        List<Long> strides = perAxis(call, "strides", rank, 1);
        List<Long> dilations = perAxis(call, "dilations", rank, 1);
        List<Long> pads = perAxis(call, "pads", 2 * rank, 0);
        return IntStream.range(0, rank)
                .mapToObj(i -> new WindowAxis(
                        kernel.get(i),
                        strides.get(i),
                        dilations.get(i),
                        Size.of(pads.get(i)),
                        Size.of(pads.get(rank + i))))
                .toList();
    }

    /** Reads each axis for a window that slides over the tensor. */
    static List<WindowAxis> over(Call call, Node x, List<Size> kernel) {
        call.require(x.rank() == FIRST_SPATIAL + kernel.size(), "the window " + kernel + " does not fit the rank");
        List<WindowAxis> axes = new ArrayList<>();
        for (WindowAxis axis : explicit(call, kernel)) {
            Size length = x.dim(FIRST_SPATIAL + axes.size());
            axes.add(
                    switch (autoPad(call)) {
                        case "NOTSET" -> axis;
                        case "VALID" -> axis.withPadding(Size.ZERO, Size.ZERO);
                        default -> {
                            Size shortfall =
                                    axis.covered(length.ceilDiv(axis.stride())).minus(length);
                            yield padded(
                                    axis,
                                    shortfall.max(Size.ZERO),
                                    autoPad(call).equals("SAME_UPPER"));
                        }
                    });
        }
        return axes;
    }

    static String autoPad(Call call) {
        String mode = call.text("auto_pad", "NOTSET");
        return switch (mode) {
            case "" -> "NOTSET";
            case "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER" -> mode;
            default -> throw call.unknownChoice("auto_pad");
        };
    }

    /** Returns an attribute with so many values, none below the default. */
    static List<Long> perAxis(Call call, String name, int count, long least) {
        List<Long> values =
                call.integers(name).filter(given -> !given.isEmpty()).orElse(Collections.nCopies(count, least));
        call.require(
                values.size() == count
                        && values.stream().allMatch(value -> value >= least && value <= Integer.MAX_VALUE),
                "attribute '" + name + "' must hold " + count + " values from " + least + " up");
        return values;
    }

    /** Shares the padding between the ends, and says which gets the odd one. */
    static WindowAxis padded(WindowAxis axis, Size total, boolean moreAfter) {
        Size half = total.floorDiv(2);
        Size rest = total.minus(half);
        return moreAfter ? axis.withPadding(half, rest) : axis.withPadding(rest, half);
    }
}
