package dev.weft.onnx.internal.ops;

import static dev.weft.onnx.internal.ops.Heads.HEADS;
import static dev.weft.onnx.internal.ops.Heads.LENGTH;
import static dev.weft.onnx.internal.ops.Heads.WIDTH;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;

/** Rotary position embeddings: ONNX's own, and the earlier one of ONNX Runtime. */
final class RotaryOps {
    private RotaryOps() {}

    /** The cosines and sines by which pairs turn, in tables of one shape. */
    record Angles(Node cos, Node sin) {
        /** Takes two operands that follow each other. */
        static Angles of(Call call, int position) {
            Node cos = call.input(position, 2);
            return new Angles(cos, call.input(position + 1, cos.shape()));
        }

        /** Looks up positions of the shape [batch, length]. */
        Angles at(Call call, Node positions) {
            return new Angles(
                    Indexing.take(call.builder(), call.operator(), cos, 0, positions),
                    Indexing.takeUnchecked(call.builder(), sin, 0, positions));
        }

        /** Turns so many pairs at the start of each head. */
        Node turn(Call call, Node x, Size pairCount, boolean interleaved) {
            GraphBuilder b = call.builder();
            NodeMath math = call.math();
            call.require(cos.rank() == 3, "the angles must come to [batch, length, width / 2]");
            Size turnedWidth = pairCount.times(2);
            List<Node> parts =
                    Slicing.split(b, x, WIDTH, List.of(turnedWidth, x.dim(WIDTH).minus(turnedWidth)));
            int pairAxis = interleaved ? WIDTH + 1 : WIDTH;
            List<Size> pairShape = interleaved ? List.of(pairCount, Size.of(2)) : List.of(Size.of(2), pairCount);
            Node pairs = Types.widen(b, b.reshape(parts.get(0), Axes.splice(x.shape(), WIDTH, pairShape)));
            Node real = Slicing.select(b, pairs, pairAxis, 0);
            Node imaginary = Slicing.select(b, pairs, pairAxis, 1);
            Node cosines = spread(call, cos, real);
            Node sines = spread(call, sin, real);
            List<Node> turned = List.of(
                    math.sub(math.mul(cosines, real), math.mul(sines, imaginary)),
                    math.add(math.mul(sines, real), math.mul(cosines, imaginary)));
            Node result =
                    b.cast(Reshaping.flatten(b, Reshaping.stack(b, turned, pairAxis), WIDTH, WIDTH + 1), x.dtype());
            return parts.get(1).dim(WIDTH).is(0) ? result : Reshaping.concat(b, List.of(result, parts.get(1)), WIDTH);
        }

        private static Node spread(Call call, Node table, Node halves) {
            GraphBuilder b = call.builder();
            Node used = Slicing.range(b, call.operator(), table, 2, Size.ZERO, halves.dim(WIDTH));
            return Broadcasting.to(
                    b, call.operator(), Reshaping.unsqueeze(b, Types.widen(b, used), HEADS), halves.shape());
        }
    }

    static void register(OperatorTable table) {
        table.add("RotaryEmbedding", call -> {
            Angles tables = Angles.of(call, 1);
            return embed(
                    call,
                    AttentionOps.heads(call, 0, "num_heads"),
                    call.optionalInput(3).map(ids -> tables.at(call, ids)).orElse(tables));
        });
    }

    static void registerMicrosoft(OperatorTable table) {
        table.add("RotaryEmbedding", RotaryOps::microsoft)
                .understands(4, "interleaved", "is_packed_batching", "num_heads", "rotary_embedding_dim", "scale");
    }

    private static Node microsoft(Call call) {
        call.refuseIf(call.real("scale", 1) != 1, "a 'scale' other than 1");
        Angles tables = Angles.of(call, 2);
        Node x = call.input(0, 3);
        if (x.rank() == 3) {
            x = Heads.split(call, x, call.flag("num_heads", false) ? call.positive("num_heads") : impliedHeads(call));
        }
        Node ids = call.input(1);
        Node positions = ids.rank() < 2
                ? call.math().add(call.math().along(call.builder().iota(x.dim(LENGTH)), 1, 2), call.scalarInput(1))
                : ids;
        return embed(call, x, tables.at(call, positions));
    }

    /** With no count of heads, each is turned whole, so the tables tell its width. */
    private static long impliedHeads(Call call) {
        Size heads = call.input(0).dim(2).floorDiv(call.input(2).dim(1).times(2));
        call.require(heads.isConstant() && !call.flag("rotary_embedding_dim", false), "needs 'num_heads'");
        return heads.constant();
    }

    private static Node embed(Call call, Node x, Angles angles) {
        long given = call.integer("rotary_embedding_dim", 0);
        Size turnedWidth = given == 0 ? x.dim(WIDTH) : Size.of(given);
        return AttentionOps.asGiven(
                call, angles.turn(call, x, turnedWidth.floorDiv(2), call.flag("interleaved", false)));
    }
}
