package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.lower.ScaledCounts;
import dev.weft.onnx.internal.lower.WholeFloats;
import java.util.List;
import java.util.Optional;

/** Linear quantisation to integers, and exact products of quantised tensors. */
final class QuantisationOps {
    private static final int U8_MAX = 255;

    private QuantisationOps() {}

    static void register(OperatorTable table) {
        table.add("QuantizeLinear", QuantisationOps::quantize);
        table.add("DequantizeLinear", QuantisationOps::dequantize);
        table.addMultiple("DynamicQuantizeLinear", call -> {
            Quantised x = dynamic(call);
            return List.of(x.codes(), x.scale(), x.zero().orElseThrow());
        });
        table.add("MatMulInteger", ByteProducts::matmul);
        table.add("ConvInteger", ByteProducts::convolve);
    }

    /** These gave models of early opsets the integers of 4 and 16 bits. */
    static void registerMicrosoft(OperatorTable table) {
        table.add("QuantizeLinear", QuantisationOps::quantize).understands(3, "axis", "output_dtype");
        table.add("DequantizeLinear", QuantisationOps::dequantize).understands(3, "axis");
    }

    private static Node quantize(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        DType target = call.optionalInput(2).map(Node::dtype).orElseGet(() -> call.type("output_dtype", DType.U8));
        call.require(target.isInteger(), "cannot quantise to " + target);
        DType precision = call.type(
                "precision", call.input(1).dtype().isFloat() ? call.input(1).dtype() : DType.F32);
        Node scale = spread(call, b.cast(call.input(1), precision), x);
        Node steps = call.wholeFloats()
                .summed(x)
                .filter(sums -> precision == DType.F32)
                .map(sums -> sums.in(call, scale))
                .orElseGet(() -> b.cast(call.math().div(b.cast(x, precision), scale), Types.wide(precision)));
        Node zero = call.hasInput(2)
                ? spread(call, b.cast(call.input(2), steps.dtype()), x)
                : call.math().number(steps, 0);
        return CodeRange.of(target, call.integer("output_dtype", 0))
                .quantise(call, steps, zero, !call.wholeFloats().comesFromCodes(x));
    }

    private static Node dequantize(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        Optional<Node> zero = call.optionalInput(2)
                .map(given -> spread(call, call.wholeFloats().toFloat(given), x));
        ScaledCounts codes =
                new ScaledCounts(Quantised.centred(call, x, zero), spread(call, b.cast(call.input(1), DType.F32), x));
        Node values = x.dtype().isInteger() ? call.wholeFloats().ofCodes(call, codes) : codes.values(call);
        return b.cast(values, call.type("output_dtype", call.input(1).dtype()));
    }

    /** Makes a scale or zero point broadcast over the data, whether it is one value, one per position or per block. */
    private static Node spread(Call call, Node parameter, Node x) {
        GraphBuilder b = call.builder();
        long named = call.integer("axis", 1);
        // Where the data lacks the axis, a parameter of dynamic length can only be one value.
        if (parameter.type().count().is(1)
                || (named >= x.rank() && !parameter.type().isStatic())) {
            return b.reshape(parameter, List.of());
        }
        int axis = call.axis(x, 1);
        if (call.integer("block_size", 0) == 0) {
            Node vector = b.reshape(parameter, List.of(parameter.type().count()));
            return call.math().along(Broadcasting.to(b, call.operator(), vector, List.of(x.dim(axis))), axis, x.rank());
        }
        call.require(parameter.rank() == x.rank(), "blocked scales need the data's rank");
        Node repeated = Reshaping.repeatEach(b, parameter, axis, Size.of(call.positive("block_size")));
        return b.slice(repeated, axis, Size.ZERO, 1, x.dim(axis));
    }

    /** Quantises the first operand to bytes, by its own extremes. */
    static Quantised dynamic(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = call.input(0);
        Types.requireFloat(call.operator(), x);
        // Rows come first, so that the kernel which computes them finds their extremes on the way, on all threads.
        List<Integer> row = x.rank() == 0 ? List.of() : List.of(x.rank() - 1);
        Node lows = b.reduce(Combiner.MIN, x, row);
        // No element is below its row's minimum, but asking for that puts both reductions in one kernel.
        Node highs = b.reduce(Combiner.MAX, math.apply(Fn.MAX, x, b.unreduce(lows, row, x.shape())), row);
        Node low = math.apply(Fn.MIN, b.reduce(Combiner.MIN, lows, GraphBuilder.allAxes(lows)), 0);
        Node range = math.sub(math.apply(Fn.MAX, b.reduce(Combiner.MAX, highs, GraphBuilder.allAxes(highs)), 0), low);
        Node scale = math.where(math.apply(Fn.NE, range, 0), math.div(range, U8_MAX), 1);
        Node zero = math.apply(Fn.ROUND, math.clamp(math.apply(Fn.NEG, math.div(low, scale)), 0, U8_MAX));
        Node quantised = math.clamp(math.add(math.apply(Fn.ROUND, math.div(x, scale)), zero), 0, U8_MAX);
        // A NaN among them comes with a scale that is not finite, which spoils all that follows anyway.
        WholeFloats wholes = call.wholeFloats();
        return new Quantised(
                wholes.toInteger(quantised, DType.U8), scale, Optional.of(wholes.toInteger(zero, DType.U8)));
    }
}
