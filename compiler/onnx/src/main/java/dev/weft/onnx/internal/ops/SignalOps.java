package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Spectra;
import dev.weft.internal.ops.Spectra.Signal;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;

/** Fourier transforms, windows and mel filters. A signal's last axis holds one real number, or the two parts of a complex one. */
final class SignalOps {
    /** From this opset on, the axis of a DFT is an operand, with another default. */
    private static final int AXIS_AS_OPERAND = 20;

    /** The mel scale is proportional to {@code log(1 + hertz / MEL_CORNER)}. */
    private static final double MEL_CORNER = 700;

    private SignalOps() {}

    static void register(OperatorTable table) {
        table.add("DFT", SignalOps::transform).withStaticInputs(2);
        table.add("STFT", SignalOps::transformFrames).withStaticInputs(1);
        table.add("HannWindow", call -> cosineWindow(call, 0.5, -0.5));
        table.add("HammingWindow", call -> cosineWindow(call, 25.0 / 46, -21.0 / 46));
        table.add("BlackmanWindow", call -> cosineWindow(call, 0.42, -0.5, 0.08));
        table.add("MelWeightMatrix", SignalOps::melFilters);
    }

    private static Node transform(Call call) {
        Node x = call.input(0, 2);
        int axis = call.hasInput(2)
                ? call.resolveAxis(call.constantScalar(2).getLong(0), x.rank())
                : call.axis(x, call.opset() < AXIS_AS_OPERAND ? 1 : -2);
        call.require(axis < x.rank() - 1, "the last axis holds the parts of a number, and cannot be transformed");
        boolean inverse = call.flag("inverse", false);
        boolean oneSided = call.flag("onesided", false);
        Size usual = inverse && oneSided ? x.dim(axis).minus(1).times(2) : x.dim(axis);
        Size length = call.hasInput(1) ? call.size(call.scalarInput(1), "dft_length") : usual;
        Spectra spectra = new Spectra(call.builder(), call.operator(), axis, length);
        Signal signal = parts(call, x);
        if (inverse && oneSided) {
            return joined(call, List.of(spectra.inverseOfOneSided(signal)));
        }
        return joined(call, inverse ? spectra.inverse(signal) : forward(spectra, signal, x, oneSided));
    }

    /** PyTorch's older exporter leaves out the last axis of a real signal. */
    private static Node transformFrames(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0).rank() == 2 ? Reshaping.unsqueeze(b, call.input(0), 2) : call.input(0);
        call.require(x.rank() == 3, "the signal must be [batch, length, 1 or 2]");
        long step = call.constantScalar(1).getLong(0);
        call.require(step > 0, "frame_step is " + step);
        Size length = call.hasInput(3)
                ? call.size(call.scalarInput(3), "frame_length")
                : call.hasInput(2) ? call.input(2, 1).dim(0) : x.dim(1);
        Spectra spectra = new Spectra(b, call.operator(), 2, length);
        b.guards()
                .requireAtMost(
                        length,
                        x.dim(1),
                        () -> "STFT: the signal " + x.shape() + " is shorter than a frame of " + length + ". Pad it.");
        Signal frames = parts(call, x).map(part -> b.add(new Op.Window(1, length, step, 1), part));
        if (call.hasInput(2)) {
            Node window = Types.widen(b, call.input(2, List.of(length)));
            frames = frames.map(part -> call.math().mul(part, window));
        }
        return joined(call, forward(spectra, frames, x, call.flag("onesided", true)));
    }

    /** As in ONNX Runtime, a complex signal's spectrum can be cut to one side too. */
    private static Signal forward(Spectra spectra, Signal signal, Node input, boolean oneSided) {
        if (oneSided && input.dim(input.rank() - 1).is(1)) {
            return spectra.oneSided(signal.re());
        }
        Size kept = oneSided ? spectra.frequencies() : spectra.length();
        return spectra.forward(signal).map(part -> spectra.b().slice(part, spectra.axis(), Size.ZERO, 1, kept));
    }

    /** The last axis may be dynamic. Where it is not, the choice between a part and zero is folded away. */
    private static Signal parts(Call call, Node x) {
        GraphBuilder b = call.builder();
        Types.requireFloat(call.operator(), x);
        int last = x.rank() - 1;
        for (Size excess : List.of(x.dim(last).minus(2), Size.ONE.minus(x.dim(last)))) {
            b.guards()
                    .requireAtMost(
                            excess,
                            Size.ZERO,
                            () -> call.operator() + ": the last axis of " + x.shape() + " must have 1 or 2 elements");
        }
        Node wide = Types.widen(b, x);
        Node re = Slicing.select(b, wide, last, 0);
        Node im = Slicing.select(b, wide, last, -1);
        Node isComplex = b.cast(b.size(x.dim(last).minus(1)), DType.BOOL);
        return new Signal(re, call.math().where(isComplex, im, 0));
    }

    private static Node joined(Call call, Signal signal) {
        return joined(call, List.of(signal.re(), signal.im()));
    }

    private static Node joined(Call call, List<Node> parts) {
        Node stacked = Reshaping.stack(call.builder(), parts, parts.get(0).rank());
        return call.builder().cast(stacked, call.input(0).dtype());
    }

    /** The k-th weight is that of the cosine with k periods in the window. */
    private static Node cosineWindow(Call call, double... weights) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Size length = call.size(call.scalarInput(0), "the size");
        Size period = call.flag("periodic", true) ? length : length.minus(1);
        Node turns = math.apply(Fn.DIV, b.cast(b.iota(length), DType.F64), period);
        Node window = b.filledLike(turns, weights[0]);
        for (int k = 1; k < weights.length; k++) {
            window = math.add(window, math.mul(math.apply(Fn.COS, math.mul(turns, 2 * Math.PI * k)), weights[k]));
        }
        return b.cast(window, call.type("output_datatype", DType.F32));
    }

    /** Each filter is a triangle over three neighbouring points, which are evenly spaced in mels and rounded down to bins. */
    private static Node melFilters(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Size filters = call.size(call.scalarInput(0), "num_mel_bins");
        Size length = call.size(call.scalarInput(1), "dft_length");
        Node lowest = math.apply(Fn.LOG1P, math.div(real(call, 3), MEL_CORNER));
        Node highest = math.apply(Fn.LOG1P, math.div(real(call, 4), MEL_CORNER));
        // ONNX divides by the number of points and not of steps, so the last point lies a step below the upper edge.
        Node step = math.apply(Fn.DIV, math.sub(highest, lowest), filters.plus(2));
        Node mels = math.add(math.mul(b.cast(b.iota(filters.plus(2)), DType.F64), step), lowest);
        Node hertz = math.mul(math.apply(Fn.EXPM1, mels), MEL_CORNER);
        Node points = math.apply(Fn.FLOOR, math.div(math.apply(Fn.MUL, hertz, length.plus(1)), real(call, 2)));

        Node bin = math.along(b.cast(b.iota(length.floorDiv(2).plus(1)), DType.F64), 0, 2);
        Node peak = b.slice(points, 0, Size.ONE, 1, filters);
        Node foot = math.where(
                math.apply(Fn.LT, bin, peak),
                b.slice(points, 0, Size.ZERO, 1, filters),
                b.slice(points, 0, Size.of(2), 1, filters));
        Node side = math.div(math.sub(bin, foot), math.sub(peak, foot));
        Node weights = math.where(math.apply(Fn.NE, peak, foot), math.apply(Fn.MAX, side, 0), 0);
        return b.cast(math.where(math.apply(Fn.NE, bin, peak), weights, 1), call.type("output_datatype", DType.F32));
    }

    private static Node real(Call call, int position) {
        return call.builder().cast(call.scalarInput(position), DType.F64);
    }
}
