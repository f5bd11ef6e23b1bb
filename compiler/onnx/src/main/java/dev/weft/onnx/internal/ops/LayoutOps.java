package dev.weft.onnx.internal.ops;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.lower.Sizes;
import dev.weft.onnx.internal.model.Limits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Operators that rearrange, repeat or join whole tensors. */
final class LayoutOps {
    private LayoutOps() {}

    static void register(OperatorTable table) {
        table.addValue("Identity", call -> call.value(0));
        table.add("Reshape", LayoutOps::reshape).withStaticInputs(1);
        table.add("Flatten", LayoutOps::flatten);
        table.add("Squeeze", LayoutOps::squeeze).withStaticInputs(1);
        table.add("Unsqueeze", LayoutOps::unsqueeze).withStaticInputs(1);
        table.add("Transpose", LayoutOps::transpose);
        table.add("Expand", LayoutOps::expand).withStaticInputs(1);
        table.add("Tile", LayoutOps::tile).withStaticInputs(1);
        table.add("Concat", LayoutOps::concat);
        table.add("DepthToSpace", LayoutOps::depthToSpace);
        table.add("SpaceToDepth", LayoutOps::spaceToDepth);
    }

    private static Node reshape(Call call) {
        Node x = call.input(0);
        List<Size> shape = new ArrayList<>(call.has("shape") ? call.sizes("shape", 1) : call.shape(1));
        for (int axis = 0; axis < shape.size(); axis++) {
            if (shape.get(axis).is(0) && !call.flag("allowzero", false)) {
                call.require(axis < x.rank(), "the 0 in " + shape + " has no size to copy");
                shape.set(axis, x.dim(axis));
            }
        }
        return Reshaping.reshape(call.builder(), x, shape);
    }

    private static Node flatten(Call call) {
        Node x = call.input(0);
        int axis = call.integer("axis", 1) == x.rank() ? x.rank() : call.axis(x, 1);
        Size rows = Size.product(x.shape().subList(0, axis));
        return call.builder().reshape(x, List.of(rows, Size.product(x.shape().subList(axis, x.rank()))));
    }

    private static Node squeeze(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        List<Long> named = call.integers("axes", 1).orElse(List.of());
        if (!named.isEmpty()) {
            return Reshaping.squeeze(b, x, call.resolveAxes(named, x.rank()));
        }
        List<Integer> single = GraphBuilder.allAxes(x).stream()
                .filter(axis -> call.statics().decide(Sizes.equal(x.dim(axis), Size.ONE), "the result's rank"))
                .toList();
        return Reshaping.squeeze(b, x, single);
    }

    private static Node unsqueeze(Call call) {
        Node x = call.input(0);
        List<Long> axes = call.integers("axes", 1).orElseThrow(() -> call.invalid("the axes are missing"));
        Limits.require(axes.size(), Limits.RANK, "axes");
        return Reductions.keepDims(call.builder(), x, call.resolveAxes(axes, x.rank() + axes.size()));
    }

    private static Node transpose(Call call) {
        Node x = call.input(0);
        List<Integer> reversed = new ArrayList<>(GraphBuilder.allAxes(x));
        Collections.reverse(reversed);
        return call.builder()
                .permute(
                        x,
                        call.integers("perm")
                                .map(axes -> call.resolveAxes(axes, x.rank()))
                                .orElse(reversed));
    }

    private static Node expand(Call call) {
        Node x = call.input(0);
        return Broadcasting.to(call.builder(), "Expand", x, Broadcasting.common(List.of(x.shape(), call.shape(1))));
    }

    private static Node tile(Call call) {
        Node x = call.input(0);
        List<Size> repeats = call.shape(1);
        call.require(repeats.size() == x.rank(), "there must be one repeat count for each axis");
        for (int axis = 0; axis < repeats.size(); axis++) {
            x = Reshaping.tile(call.builder(), x, axis, repeats.get(axis));
            Sizes.requireManageable(x.shape());
        }
        return x;
    }

    private static Node concat(Call call) {
        // Exporters write an absent piece, such as the first step's cache, as an empty vector whatever the rank.
        List<Node> pieces = call.inputs().stream()
                .filter(piece -> !piece.shape().equals(List.of(Size.ZERO)))
                .toList();
        return pieces.isEmpty() ? call.input(0) : Reshaping.concat(call.builder(), pieces, call.axis(pieces.get(0), 1));
    }

    private static Node depthToSpace(Call call) {
        GraphBuilder b = call.builder();
        Node x = image(call);
        Size block = Size.of(call.positive("blocksize"));
        Size channels = x.dim(1).floorDiv(block.times(block));
        Node spread = switch (call.text("mode", "DCR")) {
            case "DCR" ->
                b.permute(
                        b.reshape(x, Axes.splice(x.shape(), 1, List.of(block, block, channels))),
                        List.of(0, 3, 4, 1, 5, 2));
            case "CRD" ->
                b.permute(
                        b.reshape(x, Axes.splice(x.shape(), 1, List.of(channels, block, block))),
                        List.of(0, 1, 4, 2, 5, 3));
            default -> throw call.unknownChoice("mode");
        };
        return b.reshape(
                spread,
                List.of(x.dim(0), channels, x.dim(2).times(block), x.dim(3).times(block)));
    }

    private static Node spaceToDepth(Call call) {
        GraphBuilder b = call.builder();
        Node x = image(call);
        Size block = Size.of(call.positive("blocksize"));
        Node blocks = b.reshape(
                x,
                List.of(
                        x.dim(0),
                        x.dim(1),
                        x.dim(2).floorDiv(block),
                        block,
                        x.dim(3).floorDiv(block),
                        block));
        return Reshaping.flatten(b, b.permute(blocks, List.of(0, 3, 5, 1, 2, 4)), 1, 3);
    }

    private static Node image(Call call) {
        call.require(call.input(0).rank() == 4, "the input needs rank 4");
        return call.input(0);
    }
}
