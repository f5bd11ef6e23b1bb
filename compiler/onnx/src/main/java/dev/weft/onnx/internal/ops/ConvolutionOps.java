package dev.weft.onnx.internal.ops;

import static dev.weft.internal.ops.Convolutions.FIRST_SPATIAL;

import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.WindowAxis;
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
        table.add("Conv", ConvolutionOps::plain);
        table.add("ConvTranspose", call -> withBias(call, transposed(call)));
        table.addMultiple("CausalConvWithState", ConvolutionOps::causal);
    }

    private static Node plain(Call call) {
        Node x = call.input(0, 3);
        Node weights = call.input(1, 3);
        return QuantisedProducts.ofDequantised(
                        call,
                        0,
                        1,
                        counts -> withBias(counts, QuantisedProducts.convolve(call, counts.input(0), counts.input(1))))
                .orElseGet(() -> withBias(call, convolve(call, x, weights, false)));
    }

    /** Follows the node's attributes. The flag is that of {@link Op.Convolve}. */
    static Node convolve(Call call, Node x, Node weights, boolean termByTerm) {
        List<ConvolutionAxis> axes = new ArrayList<>();
        for (WindowAxis window : WindowAttributes.over(call, x, spatial(weights))) {
            window.requireFit(call.builder(), call.operator(), x, FIRST_SPATIAL + axes.size());
            axes.add(window.convolution());
        }
        return apply(call, x, weights, new Op.Convolve(axes, groups(call), termByTerm));
    }

    /** Filters each channel by itself, after the samples that the last call left, and returns those for the next too. */
    private static List<Node> causal(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        Node weights = call.input(1);
        call.require(
                x.rank() == 3 && weights.rank() == 3 && weights.dim(0).isConstant(),
                "needs [n, channels, length], and [channels, 1, taps] with fixed channels");
        WindowAxis window = new WindowAxis(
                weights.dim(2), 1, call.has("dilation") ? call.positive("dilation") : 1, Size.ZERO, Size.ZERO);
        List<Size> state = Axes.with(x.shape(), 2, window.span().minus(1));
        Node past = call.hasInput(3)
                ? call.input(3, state)
                : b.broadcast(call.math().number(x, 0), state);
        Node samples = Reshaping.concat(b, List.of(past, x), 2);
        Op.Convolve depthwise = new Op.Convolve(
                List.of(window.convolution()), Math.toIntExact(weights.dim(0).constant()));
        Node result = withBias(
                call,
                Convolutions.apply(
                        b,
                        depthwise,
                        samples,
                        weights,
                        () -> call.operator() + ": each channel of " + x.shape()
                                + " needs one filter, but the weights are " + weights.shape()));
        Node activated = switch (call.text("activation", "none")) {
            case "none" -> result;
            case "silu", "swish" -> Activations.silu(b, result);
            default -> throw call.unknownChoice("activation");
        };
        return List.of(activated, b.slice(samples, 2, x.dim(2), 1, state.get(2)));
    }

    /** It is a convolution of the spread input with the mirrored kernel, where the model's pads crop. */
    private static Node transposed(Call call) {
        Node x = call.input(0, 3);
        Node kernel = Convolutions.mirrored(call.builder(), call.input(1, 3), groups(call));
        call.require(x.rank() == kernel.rank(), "the input and the weights differ in rank");
        List<WindowAxis> windows = WindowAttributes.explicit(call, spatial(kernel));
        List<Long> extra = WindowAttributes.perAxis(call, "output_padding", windows.size(), 0);
        List<ConvolutionAxis> axes = new ArrayList<>();
        for (int i = 0; i < windows.size(); i++) {
            WindowAxis axis = withCrop(call, windows.get(i), i - windows.size(), extra.get(i));
            axis.requireRemainder(call.builder(), call.operator(), x, FIRST_SPATIAL + i, extra.get(i));
            axes.add(axis.transposedConvolution(extra.get(i)));
        }
        return apply(call, x, kernel, new Op.Convolve(axes, groups(call)));
    }

    /** Works out the pads from the output's length, where that is given or implied. The axis counts from the end. */
    private static WindowAxis withCrop(Call call, WindowAxis window, int axis, long extra) {
        Size length = call.input(0).dim(axis);
        String mode = WindowAttributes.autoPad(call);
        Optional<Size> wanted = call.integers("output_shape")
                .filter(shape -> !shape.isEmpty())
                .map(shape -> Size.of(shape.get(shape.size() + axis)))
                .or(() -> Optional.of(length.times(window.stride())).filter(size -> mode.startsWith("SAME")));
        if (wanted.isEmpty()) {
            return mode.equals("VALID") ? window.withPadding(Size.ZERO, Size.ZERO) : window;
        }
        Size excess = window.covered(length).plus(extra).minus(wanted.get());
        WindowAxis cropped = WindowAttributes.padded(window, excess.max(Size.ZERO), mode.equals("SAME_UPPER"));
        // An output longer than the kernel can fill grows at its end.
        return window.withPadding(cropped.before(), cropped.after().plus(excess.min(Size.ZERO)));
    }

    private static Node apply(Call call, Node x, Node weights, Op.Convolve op) {
        Supplier<String> context = () -> call.operator() + ": the channels of the input " + x.shape()
                + " do not fit the weights " + weights.shape() + " in " + op.groups() + " groups";
        return Convolutions.apply(call.builder(), op, x, weights, context);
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

    static int groups(Call call) {
        return call.has("group") ? (int) call.positive("group") : 1;
    }

    private static List<Size> spatial(Node x) {
        return x.shape().subList(FIRST_SPATIAL, x.rank());
    }
}
