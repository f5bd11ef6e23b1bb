package dev.weft.onnx.internal.ops;

import static dev.weft.onnx.internal.ops.Heads.LENGTH;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Attention;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** ONNX's own attention. */
final class AttentionOps {
    private static final int MASK_INPUT = 3;
    private static final int PAST_KEYS_INPUT = 4;
    private static final int PAST_VALUES_INPUT = 5;
    private static final int KEY_COUNTS_INPUT = 6;
    private static final int SCORES_OUTPUT = 3;

    private AttentionOps() {}

    static void register(OperatorTable table) {
        table.addMultiple("Attention", AttentionOps::attention);
    }

    private static List<Node> attention(Call call) {
        GraphBuilder b = call.builder();
        Node queries = heads(call, 0, "q_num_heads");
        Node keys = Heads.afterPast(b, call.optionalInput(PAST_KEYS_INPUT), heads(call, 1, "kv_num_heads"));
        Node values = Heads.afterPast(b, call.optionalInput(PAST_VALUES_INPUT), heads(call, 2, "kv_num_heads"));
        Double scale = call.has("scale") ? call.real("scale", 1) : null;
        boolean spelledOut = call.wantsOutput(SCORES_OUTPUT)
                || call.real("softcap", 0) > 0
                || call.type("softmax_precision", queries.dtype()).bits()
                        > Types.wide(queries.dtype()).bits();
        // The primitive's causal mask starts at the first key, which is right only if none is from the past.
        boolean causal = call.flag("is_causal", false);
        boolean builtInCausal =
                causal && !spelledOut && !call.hasInput(PAST_KEYS_INPUT) && !call.hasInput(KEY_COUNTS_INPUT);
        Optional<Node> bias = bias(call, queries, keys, causal && !builtInCausal);
        if (spelledOut) {
            ScoreStages scores = ScoreStages.of(call, queries, keys, scale, bias, Optional.empty());
            List<Node> stages = List.of(scores.scaled(), scores.capped(), scores.biased(), scores.shares());
            long stage = call.integer("qk_matmul_output_mode", 0);
            call.require(stage >= 0 && stage < stages.size(), "qk_matmul_output_mode is " + stage);
            return List.of(
                    asGiven(call, b.cast(scores.mix(b, values), queries.dtype())),
                    keys,
                    values,
                    b.cast(stages.get((int) stage), queries.dtype()));
        }
        Node result = Attention.attend(
                b,
                queries,
                Heads.shared(b, keys, queries),
                Heads.shared(b, b.cast(values, queries.dtype()), queries),
                new Attention.Visibility(bias.orElse(null), builtInCausal, null),
                scale);
        return List.of(asGiven(call, result), keys, values);
    }

    /** Returns what the mask, causality and the count of real keys add to the scores. */
    private static Optional<Node> bias(Call call, Node queries, Node keys, boolean causal) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Size keyCount = keys.dim(LENGTH);
        Node hidden = math.number(queries, Double.NEGATIVE_INFINITY);
        UnaryOperator<Node> additive = visible -> math.where(visible, math.number(queries, 0), hidden);
        List<Node> addends = new ArrayList<>();
        if (call.hasInput(MASK_INPUT)) {
            Node given = call.input(MASK_INPUT, 1);
            Node mask = given.dtype() == DType.BOOL ? additive.apply(given) : b.cast(given, queries.dtype());
            // From opset 24 a mask may stop short, and hides the keys beyond it.
            addends.add(
                    call.opset() < 24
                            ? mask
                            : b.coerce(
                                    b.pad(mask, mask.rank() - 1, Size.ZERO, keyCount.minus(mask.dim(-1)), hidden),
                                    mask.rank() - 1,
                                    keyCount,
                                    () -> "Attention: the mask is too long"));
        }
        if (causal) {
            Node lastSeen = math.add(math.along(b.iota(queries.dim(LENGTH)), 0, 2), keysBefore(call, queries));
            addends.add(additive.apply(math.apply(Fn.LE, b.iota(keyCount), lastSeen)));
        }
        call.optionalInput(KEY_COUNTS_INPUT)
                .ifPresent(counts ->
                        addends.add(additive.apply(math.apply(Fn.LT, b.iota(keyCount), math.along(counts, 0, 4)))));
        return addends.stream().reduce(math::add);
    }

    /** Returns how many keys come before the first query's own: the past ones, or in a padded cache all but the newest. */
    private static Node keysBefore(Call call, Node queries) {
        if (call.hasInput(PAST_KEYS_INPUT)) {
            return call.builder().size(call.input(PAST_KEYS_INPUT).dim(LENGTH));
        }
        return call.optionalInput(KEY_COUNTS_INPUT)
                .map(counts -> call.math().apply(Fn.SUB, call.math().along(counts, 0, 4), queries.dim(LENGTH)))
                .orElseGet(() -> call.builder().size(Size.ZERO));
    }

    /** Returns an operand that has its heads apart already, or as many side by side as an attribute says. */
    static Node heads(Call call, int position, String headCount) {
        Node x = call.input(position);
        return x.rank() == 4 ? x : Heads.split(call, x, call.positive(headCount));
    }

    /** Gives a result the rank of the first operand. */
    static Node asGiven(Call call, Node result) {
        return call.input(0).rank() == 4 ? result : Heads.merge(call.builder(), result);
    }
}
