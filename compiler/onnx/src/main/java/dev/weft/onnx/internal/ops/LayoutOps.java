package dev.weft.onnx.internal.ops;

import dev.weft.array.NdArray;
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
import dev.weft.onnx.internal.model.ModelLimits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Operators that rearrange, repeat or join whole tensors. */
final class LayoutOps {
    private LayoutOps() {}

    static void register(OperatorTable table) {
        table.addValue("Identity", call -> call.value(0));
        table.add("Reshape", ReshapeTarget::apply);
        table.add("Flatten", LayoutOps::flatten);
        table.add("Squeeze", LayoutOps::squeeze).withStaticInputs(1);
        table.add("Unsqueeze", LayoutOps::unsqueeze).withStaticInputs(1);
        table.add("Transpose", LayoutOps::transpose);
        table.add("Expand", LayoutOps::expand);
        table.add("Tile", LayoutOps::tile);
        table.add("Concat", LayoutOps::concat);
        table.add("DepthToSpace", LayoutOps::depthToSpace);
        table.add("SpaceToDepth", LayoutOps::spaceToDepth);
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
                .filter(axis -> isSingle(call, x.dim(axis)))
                .toList();
        return Reshaping.squeeze(b, x, single);
    }

    private static boolean isSingle(Call call, Size size) {
        GraphBuilder b = call.builder();
        Size single = Sizes.equal(size, Size.ONE);
        if (!b.isSizeFromData(single)) {
            return call.statics().fix(single, "the result's rank") != 0;
        }
        return call.guesses()
                .outcome(
                        b.guards(),
                        single,
                        /* likely= */ false,
                        "whether " + size + " is 1",
                        "Name the axes in the model.");
    }

    private static Node unsqueeze(Call call) {
        Node x = call.input(0);
        List<Long> axes = call.integers("axes", 1).orElseThrow(() -> call.invalid("the axes are missing"));
        ModelLimits.require(axes.size(), ModelLimits.RANK, "axes");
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
        GraphBuilder b = call.builder();
        // The shape broadcasts too, as if it were that of a second operand.
        Node other = b.broadcast(b.constant(NdArray.scalar(true)), call.shape(1));
        return Broadcasting.together(b, "Expand", List.of(call.input(0), other)).get(0);
    }

    private static Node tile(Call call) {
        Node x = call.input(0);
        List<Size> repeats = call.shape(1);
        call.require(repeats.size() == x.rank(), "there must be one repeat count for each axis");
        for (int axis = 0; axis < repeats.size(); axis++) {
            x = call.dataSizes().withShortSizes(Reshaping.tile(call.builder(), x, axis, repeats.get(axis)));
        }
        return x;
    }

    private static Node concat(Call call) {
        // Exporters write an absent piece, such as the first step's cache, as an empty vector whatever the rank.
        List<Node> pieces = call.inputs().stream()
                .filter(piece -> !piece.shape().equals(List.of(Size.ZERO)))
                .toList();
        if (pieces.isEmpty()) {
            return call.input(0);
        }
        int axis = call.axis(pieces.get(0), 1);
        // ONNX Runtime does not look at the other sizes of a piece that adds nothing to one with elements.
        List<Node> adding = pieces.stream()
                .filter(piece ->
                        piece.rank() != pieces.get(0).rank() || !piece.dim(axis).is(0))
                .toList();
        if (adding.isEmpty()) {
            return pieces.get(0);
        }
        return Reshaping.concat(call.builder(), adding.get(0).type().count().is(0) ? pieces : adding, axis);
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
