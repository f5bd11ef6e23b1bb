package dev.weft;

import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Attention;
import org.jspecify.annotations.Nullable;

/**
 * The mask and scale of attention: {@code AttentionOptions.defaults().causal().mask(present)}. Each method returns a
 * changed copy.
 */
public final class AttentionOptions {
    private final @Nullable Tensor mask;
    private final boolean causal;
    private final @Nullable Double scale;

    private AttentionOptions(@Nullable Tensor mask, boolean causal, @Nullable Double scale) {
        this.mask = mask;
        this.causal = causal;
        this.scale = scale;
    }

    /** Returns no mask, and a scale of one over the root of the width of a query. */
    public static AttentionOptions defaults() {
        return new AttentionOptions(null, false, null);
    }

    /** Sets a mask that broadcasts to the scores: true where a query may see a key, or floats to add. */
    public AttentionOptions mask(AbstractTensor<?> values) {
        return new AttentionOptions(values.untyped(), causal, scale);
    }

    /** Lets query i see only the keys 0 to i. A mask applies as well. */
    public AttentionOptions causal() {
        return new AttentionOptions(mask, true, scale);
    }

    /** Sets the factor on the scores. */
    public AttentionOptions scale(double factor) {
        return new AttentionOptions(mask, causal, factor);
    }

    Node attend(Graph graph, Node queries, Node keys, Node values) {
        Node maskNode = mask == null ? null : graph.nodeOf("attention", mask);
        return Attention.attend(graph.builder(), queries, keys, values, maskNode, causal, scale);
    }
}
