package dev.weft.onnx.internal.ops;

import static dev.weft.onnx.internal.ops.Heads.LENGTH;
import static dev.weft.onnx.internal.ops.Heads.WIDTH;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Creation;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Types;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Attention's scores after the product, the cap, the bias and the softmax. They are spelled out for a node that gives them as an
 * output, or that changes them in a way that the attention primitive cannot.
 */
record ScoreStages(Node scaled, Node capped, Node biased, Node shares) {
    private static final List<Integer> ROW = List.of(WIDTH);

    /**
     * Follows the node's {@code softcap} and {@code softmax_precision}.
     *
     * @param scale null for {@code 1 / sqrt(width)}
     * @param sink the score of one more key, whose share is lost
     */
    static ScoreStages of(
            Call call, Node queries, Node keys, @Nullable Double scale, Optional<Node> bias, Optional<Node> sink) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node transposed = b.swapAxes(Types.widen(b, Heads.shared(b, keys, queries)), LENGTH, WIDTH);
        Node product = MatrixProducts.matmul(b, Types.widen(b, queries), transposed);
        Node scaled = scale != null
                ? math.mul(product, scale)
                : math.div(product, math.apply(Fn.SQRT, Creation.size(b, queries.dim(WIDTH), product.dtype())));
        double cap = call.real("softcap", 0);
        Node capped = cap > 0 ? math.mul(math.apply(Fn.TANH, math.div(scaled, cap)), cap) : scaled;
        Node biased = bias.map(addend ->
                        math.add(capped, Broadcasting.to(b, call.operator(), Types.widen(b, addend), capped.shape())))
                .orElse(capped);
        Node precise = b.cast(biased, Types.wide(call.type("softmax_precision", biased.dtype())));
        Node peak = Reductions.keepDims(b, b.reduce(Combiner.MAX, precise, ROW), ROW);
        Node shares = sink.isPresent()
                ? sharesBeside(call, precise, peak, b.cast(sink.get(), precise.dtype()))
                : Activations.softmax(b, precise, ROW);
        return new ScoreStages(
                scaled, capped, biased, math.where(math.apply(Fn.NE, peak, Double.NEGATIVE_INFINITY), shares, 0));
    }

    /** Returns the sum of the values by their shares, in at least 32 bits. */
    Node mix(GraphBuilder b, Node values) {
        Node wide = Types.widen(b, Heads.shared(b, values, shares));
        return MatrixProducts.matmul(b, b.cast(shares, wide.dtype()), wide);
    }

    private static Node sharesBeside(Call call, Node scores, Node peak, Node sink) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node weights = math.apply(Fn.EXP, math.sub(scores, peak));
        Node total = Reductions.keepDims(b, Reductions.sum(b, weights, ROW), ROW);
        return math.div(weights, math.add(total, math.apply(Fn.EXP, math.sub(sink, peak))));
    }
}
