package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Creation;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * ONNX Runtime's operators on block-quantised weights, spelled out. Nearly all such nodes have been replaced before they get here,
 * by {@code BlockWeights}. These are the others, whose operands are not constants or whose blocks are scattered.
 */
final class BlockOps {
    private static final long LOOKUP_BLOCK = 128;

    private BlockOps() {}

    static void register(OperatorTable table) {
        table.add("MatMulNBits", BlockOps::product).understands(6, "K", "N", "accuracy_level", "bits", "block_size");
        table.add("GatherBlockQuantized", BlockOps::lookup)
                .understands(4, "bits", "block_size", "data_dtype", "gather_axis", "quantize_axis");
    }

    private static Node product(Call call) {
        GraphBuilder b = call.builder();
        Size rows = Size.of(call.positive("N"));
        Size depth = Size.of(call.positive("K"));
        long blockLength = call.positive("block_size");
        Size blocks = depth.ceilDiv(blockLength);
        Node codes = unpacked(call, asRows(call, 1, rows), depth);
        Node scales = Reshaping.reshape(b, call.input(2), List.of(rows, blocks));
        Optional<Node> zeros = call.optionalInput(3)
                .map(given -> given.dtype().isFloat()
                        ? Reshaping.reshape(b, given, scales.shape())
                        : unpacked(call, asRows(call, 3, rows), blocks));
        Node blockOfEach = call.hasInput(4)
                ? Slicing.range(b, call.operator(), call.input(4, 1), 0, Size.ZERO, depth)
                : call.math().apply(Fn.FLOOR_DIV, b.iota(depth), (double) blockLength);
        Node weights = values(call, codes, scales, zeros.orElse(middle(call, codes)), 1, blockOfEach);
        return FusedOps.plus(call, MatrixProducts.matmul(b, call.input(0), b.swapAxes(weights, 0, 1)), 5);
    }

    /** The attribute {@code data_dtype} is Weft's own, and says that the data has 4-bit integers, not bytes that hold several. */
    private static Node lookup(Call call) {
        GraphBuilder b = call.builder();
        Node data = call.input(0, 1);
        Node scales = call.input(2, data.rank());
        int axis = call.resolveAxis(call.integer("quantize_axis", 1), data.rank());
        long blockLength = call.has("block_size") ? call.positive("block_size") : LOOKUP_BLOCK;
        Node codes = data;
        Node zeros = call.optionalInput(3).orElse(call.math().number(data, 0));
        if (!call.has("data_dtype")) {
            call.require(axis == data.rank() - 1, "codes that share bytes must be quantised along the last axis");
            codes = unpacked(call, data, data.dim(axis).times(Byte.SIZE / bits(call)));
            zeros = call.hasInput(3) ? unpacked(call, zeros, scales.dim(axis)) : middle(call, data);
        }
        Node blockOfEach = call.math().apply(Fn.FLOOR_DIV, b.iota(codes.dim(axis)), (double) blockLength);
        return Indexing.take(
                b,
                call.operator(),
                values(call, codes, scales, zeros, axis, blockOfEach),
                call.resolveAxis(call.integer("gather_axis", 0), data.rank()),
                call.input(1));
    }

    private static Node values(Call call, Node codes, Node scales, Node zeros, int axis, Node blockOfEach) {
        GraphBuilder b = call.builder();
        UnaryOperator<Node> spread = parameter -> {
            Node perBlock = Broadcasting.to(b, call.operator(), b.cast(parameter, DType.F32), scales.shape());
            return Broadcasting.to(
                    b, call.operator(), Indexing.take(b, call.operator(), perBlock, axis, blockOfEach), codes.shape());
        };
        Node counts = call.math().sub(b.cast(codes, DType.F32), spread.apply(zeros));
        return b.cast(call.math().mul(counts, spread.apply(scales)), scales.dtype());
    }

    /** Returns the first so many codes of the bytes along the last axis, lowest bits first. */
    private static Node unpacked(Call call, Node bytes, Size count) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        call.require(bytes.dtype() == DType.U8, "packed codes must be u8");
        int bits = bits(call);
        int last = bytes.rank() - 1;
        Node shifts = b.cast(Creation.arange(b, 0, Byte.SIZE, bits), DType.U8);
        Node codes = math.apply(
                Fn.AND, math.apply(Fn.SHIFT_RIGHT, Reshaping.unsqueeze(b, bytes, last + 1), shifts), (1 << bits) - 1);
        return Slicing.range(b, call.operator(), Reshaping.flatten(b, codes, last, last + 1), last, Size.ZERO, count);
    }

    private static Node asRows(Call call, int position, Size rows) {
        return Reshaping.reshape(call.builder(), call.input(position), List.of(rows, Size.of(-1)));
    }

    private static Node middle(Call call, Node codes) {
        return call.math().number(codes, 1 << (bits(call) - 1));
    }

    private static int bits(Call call) {
        long bits = call.integer("bits", 4);
        call.refuseIf(bits != 2 && bits != 4 && bits != Byte.SIZE, "codes of " + bits + " bits");
        return (int) bits;
    }
}
