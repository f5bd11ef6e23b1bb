package dev.weft.onnx.internal.ops;

import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Convolutions, plain and transposed. */
final class ConvolutionOps {
    private ConvolutionOps() {}

    static void register(OperatorTable table) {
        table.add("Conv", call -> withBias(call, convolve(call, call.input(0, 3), call.input(1, 3))));
        table.add("ConvTranspose", call -> withBias(call, transposed(call)));
    }

    static Node convolve(Call call, Node x, Node weights) {
        List<ConvolutionAxis> axes = WindowAxis.over(call, x, spatial(weights)).stream()
                .map(axis -> new ConvolutionAxis(axis.stride(), axis.before(), axis.after(), axis.dilation(), 1))
                .toList();
        return apply(call, x, weights, axes);
    }

    /** It is a convolution of the spread input with the mirrored kernel, where the model's pads crop. */
    private static Node transposed(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0, 3);
        Node kernel = Convolutions.swapChannels(b, call.input(1, 3), groups(call));
        call.require(x.rank() == kernel.rank(), "the input and the weights differ in rank");
        List<WindowAxis> windows = WindowAxis.explicit(call, spatial(kernel));
        List<Long> extra = WindowAxis.perAxis(call, "output_padding", windows.size(), 0);
        List<ConvolutionAxis> axes = new ArrayList<>();
        for (int i = 0; i < windows.size(); i++) {
            WindowAxis axis = withCrop(call, windows.get(i), i - windows.size(), extra.get(i));
            Size margin = axis.span().minus(1);
            axes.add(new ConvolutionAxis(
                    1,
                    margin.minus(axis.before()),
                    margin.minus(axis.after()).plus(extra.get(i)),
                    axis.dilation(),
                    axis.stride()));
            kernel = b.flip(kernel, WindowAxis.FIRST_SPATIAL + i);
        }
        return apply(call, x, kernel, axes);
    }

    /** Works out the pads from the output's length, where that is given or implied. The axis counts from the end. */
    private static WindowAxis withCrop(Call call, WindowAxis window, int axis, long extra) {
        Size length = call.input(0).dim(axis);
        String mode = WindowAxis.autoPad(call);
        Optional<Size> wanted = call.integers("output_shape")
                .filter(shape -> !shape.isEmpty())
                .map(shape -> Size.of(shape.get(shape.size() + axis)))
                .or(() -> Optional.of(length.times(window.stride())).filter(size -> mode.startsWith("SAME")));
        if (wanted.isEmpty()) {
            return mode.equals("VALID") ? window.padded(Size.ZERO, true) : window;
        }
        Size excess = window.covered(length).plus(extra).minus(wanted.get());
        WindowAxis cropped = window.padded(excess.max(Size.ZERO), mode.equals("SAME_UPPER"));
        // An output longer than the kernel can fill grows at its end.
        Size after = cropped.after().plus(excess.min(Size.ZERO));
        return new WindowAxis(window.taps(), window.stride(), window.dilation(), cropped.before(), after);
    }

    private static Node apply(Call call, Node x, Node weights, List<ConvolutionAxis> axes) {
        GraphBuilder b = call.builder();
        int groups = groups(call);
        Supplier<String> context = () -> call.operator() + ": the channels of the input " + x.shape()
                + " do not fit the weights " + weights.shape() + " in " + groups + " groups";
        return b.add(
                new Op.Convolve(axes, groups),
                b.coerce(x, 1, weights.dim(1).times(groups), context),
                b.coerce(weights, 0, weights.dim(0).floorDiv(groups).times(groups), context));
    }

    private static Node withBias(Call call, Node result) {
        return call.optionalInput(2)
                .map(bias -> Convolutions.addBias(
                        call.builder(), call.operator(), result, trimmed(call, bias, result.dim(1))))
                .orElse(result);
    }

    /**
     * Some releases of PyTorch's exporter give two convolutions of one input the same bias, as in ResNet-50. ONNX
     * Runtime runs such a model with the first values, and so does Weft, with a warning.
     */
    private static Node trimmed(Call call, Node bias, Size channels) {
        if (bias.rank() != 1 || !channels.plus(1).isAtMost(bias.dim(0))) {
            return bias;
        }
        call.warn("the bias has " + bias.dim(0) + " values for " + channels + " channels, so the first ones are used."
                + " The exporter may have mixed up two biases: compare the results with the original model's.");
        return call.builder().slice(bias, 0, Size.ZERO, 1, channels);
    }

    private static int groups(Call call) {
        return call.has("group") ? (int) call.positive("group") : 1;
    }

    private static List<Size> spatial(Node x) {
        return x.shape().subList(WindowAxis.FIRST_SPATIAL, x.rank());
    }
}
