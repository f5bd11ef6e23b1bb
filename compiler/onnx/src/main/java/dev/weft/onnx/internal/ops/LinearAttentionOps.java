package dev.weft.onnx.internal.ops;

import static dev.weft.onnx.internal.ops.Heads.HEADS;
import static dev.weft.onnx.internal.ops.Heads.LENGTH;
import static dev.weft.onnx.internal.ops.Heads.WIDTH;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Creation;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * Linear attention, as a loop over the tokens in f32. Each head has a matrix for its state, which a token may decay, adds its key
 * times its value to, and reads with its queries. The delta rule first takes from the value what the state already gives for the key.
 */
final class LinearAttentionOps {
    private static final int PAST_STATE = 3;
    private static final int DECAY = 4;
    private static final int RATE = 5;

    private LinearAttentionOps() {}

    static void register(OperatorTable table) {
        table.addMultiple("LinearAttention", LinearAttentionOps::attend)
                .understands(6, "chunk_size", "kv_num_heads", "q_num_heads", "scale", "update_rule");
    }

    private static List<Node> attend(Call call) {
        GraphBuilder b = call.builder();
        requireInputsOfRule(call);
        long heads = call.positive("kv_num_heads");
        long group = call.positive("q_num_heads") / heads;
        call.require(group * heads == call.positive("q_num_heads"), "'kv_num_heads' must divide 'q_num_heads'");
        Node queries = byToken(call, 0, heads);
        Node keys = byToken(call, 1, heads);
        Node values = byToken(call, 2, heads);
        List<Size> shape = List.of(keys.dim(1), Size.of(heads), keys.dim(WIDTH), values.dim(WIDTH));
        Node past = call.hasInput(PAST_STATE)
                ? call.input(PAST_STATE, shape)
                : b.broadcast(call.math().number(call.input(0), 0), shape);
        List<Node> sequences = new ArrayList<>(List.of(
                Reshaping.reshape(
                        b, queries, Axes.splice(queries.shape(), WIDTH, List.of(Size.of(group), keys.dim(WIDTH)))),
                keys,
                values));
        call.optionalInput(DECAY)
                .ifPresent(any -> sequences.add(call.math().apply(Fn.EXP, byToken(call, DECAY, heads))));
        call.optionalInput(RATE)
                .ifPresent(
                        rates -> sequences.add(byToken(call, RATE, rates.dim(-1).is(1) ? 1 : heads)));
        Loop.Results results = new Loop(b, List.of(b.cast(past, DType.F32)))
                .atMost(queries.dim(0))
                .slicing(sequences)
                .record(round -> step(call, round));
        Node read = Reshaping.flatten(b, b.swapAxes(results.stacked().get(0), 0, 1), 2, 4);
        double scale = call.real("scale", 0);
        Node scaled = scale != 0
                ? call.math().mul(read, scale)
                : call.math().div(read, call.math().apply(Fn.SQRT, Creation.size(b, keys.dim(WIDTH), DType.F32)));
        return List.of(
                b.cast(scaled, call.input(0).dtype()), b.cast(results.carried().get(0), past.dtype()));
    }

    private static void requireInputsOfRule(Call call) {
        String rule = call.text("update_rule", "gated_delta");
        if (!List.of("linear", "gated", "delta", "gated_delta").contains(rule)) {
            throw call.unknownChoice("update_rule");
        }
        call.require(
                call.hasInput(DECAY) == rule.startsWith("gated") && call.hasInput(RATE) == rule.endsWith("delta"),
                "only a gated rule takes a decay and only a delta rule takes a beta, and each needs it. The rule is "
                        + rule);
    }

    private static Loop.Next step(Call call, Loop.Round round) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Iterator<Node> slices = round.slices().iterator();
        Node queries = slices.next();
        Node key = Reshaping.unsqueeze(b, slices.next(), WIDTH);
        Node value = slices.next();
        Node state = round.carried().get(0);
        if (call.hasInput(DECAY)) {
            state = math.mul(
                    state,
                    Broadcasting.to(b, call.operator(), Reshaping.unsqueeze(b, slices.next(), WIDTH), state.shape()));
        }
        if (call.hasInput(RATE)) {
            Node known = Reductions.sum(b, math.mul(state, key), List.of(2));
            value = math.mul(slices.next(), math.sub(value, known));
        }
        Node updated = math.add(state, math.mul(key, Reshaping.unsqueeze(b, value, 2)));
        return new Loop.Next(null, List.of(updated), List.of(MatrixProducts.matmul(b, queries, updated)));
    }

    /** Returns an operand as [length, batch, heads, width]. */
    private static Node byToken(Call call, int position, long heads) {
        GraphBuilder b = call.builder();
        Node split = Heads.split(call, b.cast(call.input(position), DType.F32), heads);
        return b.permute(split, List.of(LENGTH, 0, HEADS, WIDTH));
    }
}
