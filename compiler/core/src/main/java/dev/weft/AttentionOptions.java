package dev.weft;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.AttentionOperands.KeyRange;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Attention;
import dev.weft.internal.ops.KeyRanges;
import dev.weft.internal.ops.Randoms;
import dev.weft.internal.pass.AttentionLowering;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Which keys each query sees, and the scale of attention: {@code AttentionOptions.defaults().causal().mask(present)}. A query
 * sees the keys that every option allows. Each method returns a changed copy.
 *
 * <p>A mask hides scores that are still computed. The other options leave out the work too.
 */
public final class AttentionOptions {
    private static final String OPERATION = "attention";

    /** Where the first causal query stands among the keys: at a number, or where a tensor says. */
    private record Offset(long fixed, @Nullable Tensor computed) {
        boolean isZero() {
            return fixed == 0 && computed == null;
        }
    }

    private final @Nullable Tensor mask;
    private final @Nullable Offset causal;
    private final OptionalLong window;
    private final @Nullable KeyRange<Tensor> range;
    private final @Nullable Double scale;
    private final double dropout;

    private AttentionOptions(
            @Nullable Tensor mask,
            @Nullable Offset causal,
            OptionalLong window,
            @Nullable KeyRange<Tensor> range,
            @Nullable Double scale,
            double dropout) {
        this.mask = mask;
        this.causal = causal;
        this.window = window;
        this.range = range;
        this.scale = scale;
        this.dropout = dropout;
    }

    /** Returns no mask, and a scale of one over the root of the width of a query. */
    public static AttentionOptions defaults() {
        return new AttentionOptions(null, null, OptionalLong.empty(), null, null, 0);
    }

    /** Sets a mask that broadcasts to the scores: true where a query may see a key, or floats to add. */
    public AttentionOptions mask(AbstractTensor<?> values) {
        return new AttentionOptions(values.untyped(), causal, window, range, scale, dropout);
    }

    /** Lets query i see only the keys 0 to i. */
    public AttentionOptions causal() {
        return causal(0);
    }

    /** Lets query i see only the keys 0 to {@code offset + i}, as when so many keys come from earlier tokens. */
    public AttentionOptions causal(long offset) {
        return new AttentionOptions(
                mask, new Offset(Math.min(offset, Integer.MAX_VALUE), null), window, range, scale, dropout);
    }

    /** As {@link #causal(long)}, with integers that broadcast to the queries' [..., heads, lq]: usually one. */
    public AttentionOptions causal(AbstractTensor<?> offset) {
        return new AttentionOptions(mask, new Offset(0, offset.untyped()), window, range, scale, dropout);
    }

    /** Lets a causal query see only its last so many keys, its own among them. */
    public AttentionOptions window(long keys) {
        if (keys < 1) {
            throw new InvalidInputException("attention: a window holds at least one key, not " + keys);
        }
        return new AttentionOptions(mask, causal, OptionalLong.of(keys), range, scale, dropout);
    }

    /**
     * Lets each query see only the keys from its {@code first} up to, and without, its {@code end}, as those of its own text where
     * several lie end to end. Both are integers that broadcast to the queries' [..., heads, lq], and may lie outside the keys.
     */
    public AttentionOptions keyRange(AbstractTensor<?> first, AbstractTensor<?> end) {
        return new AttentionOptions(
                mask, causal, window, new KeyRange<>(first.untyped(), end.untyped()), scale, dropout);
    }

    /** Sets the factor on the scores. */
    public AttentionOptions scale(double factor) {
        return new AttentionOptions(mask, causal, window, range, factor, dropout);
    }

    /** Drops each weight with this probability, as {@code dropout} does after the softmax. Then the scores are stored. */
    public AttentionOptions dropout(double probability) {
        return new AttentionOptions(mask, causal, window, range, scale, probability);
    }

    Node attend(Graph graph, Node queries, Node keys, Node values) {
        if (causal == null && window.isPresent()) {
            throw new InvalidInputException("attention: a window looks back from a causal query. Add causal(), or give"
                    + " a window on both sides with keyRange.");
        }
        // Attention refuses queries of a lower rank, with a message that has all the shapes.
        boolean shifted =
                causal != null && queries.rank() >= 2 && (!causal.isZero() || window.isPresent() || range != null);
        if (causal == null || !shifted) {
            return attend(graph, List.of(queries, keys, values), causal != null, ownRange(graph));
        }
        GraphBuilder b = graph.builder();
        Node offset =
                causal.computed == null ? b.size(Size.of(causal.fixed)) : graph.nodeOf(OPERATION, causal.computed);
        return attendUpTo(graph, List.of(queries, keys, values), KeyRanges.positions(b, queries.dim(-2), offset));
    }

    boolean hasOffset() {
        return causal != null && !causal.isZero();
    }

    /** Attends causally with queries, keys and values, where each query has an i64 position among the keys. */
    Node attendUpTo(Graph graph, List<Node> matrices, Node positions) {
        KeyRange<Node> earlier = KeyRanges.upTo(graph.builder(), positions, window);
        KeyRange<Node> own = ownRange(graph);
        return attend(
                graph, matrices, false, own == null ? earlier : KeyRanges.intersection(graph.builder(), earlier, own));
    }

    private @Nullable KeyRange<Node> ownRange(Graph graph) {
        return range == null
                ? null
                : KeyRanges.of(
                        graph.builder(), graph.nodeOf(OPERATION, range.first()), graph.nodeOf(OPERATION, range.end()));
    }

    private Node attend(Graph graph, List<Node> matrices, boolean triangular, @Nullable KeyRange<Node> keys) {
        Attention.Visibility visible =
                new Attention.Visibility(mask == null ? null : graph.nodeOf(OPERATION, mask), triangular, keys);
        GraphBuilder b = graph.builder();
        UnaryOperator<Node> drop =
                weights -> Randoms.dropout(b, graph.recording().newStream(), weights, dropout);
        return Attention.attend(
                b,
                matrices,
                visible,
                scale,
                dropout == 0 ? b::add : (op, operands) -> AttentionLowering.withWeights(b, op, operands, drop));
    }
}
