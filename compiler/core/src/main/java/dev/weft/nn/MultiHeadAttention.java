package dev.weft.nn;

import dev.weft.AbstractTensor;
import dev.weft.AttentionOptions;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.error.InvalidInputException;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Attention over [batch..., length, width] in several heads, as PyTorch's with {@code batch_first}. Its parameters are
 * {@code in_proj_weight} [3 * width, width], {@code in_proj_bias}, {@code out_proj.weight} and {@code out_proj.bias}.
 *
 * <p>A mask broadcasts to [batch..., heads, queries, keys], and is true where a query may see a key.
 */
public final class MultiHeadAttention extends Layer {
    private static final int PROJECTIONS = 3;

    private final long width;
    private final long heads;
    private final Parameter weights;
    private final State<Tensor> biases;
    private final Linear<?, ?> output;

    /** Queries, keys and values, each [batch..., heads, length, width / heads]. */
    public record Heads(Tensor queries, Tensor keys, Tensor values) {}

    /** Creates a layer, initialised as in PyTorch. */
    public MultiHeadAttention(long width, long heads, Initializer initializer) {
        if (heads < 1 || width % heads != 0) {
            throw new InvalidInputException("MultiHeadAttention: " + heads + " heads do not divide the width " + width);
        }
        this.width = width;
        this.heads = heads;
        this.weights = parameter(
                "in_proj_weight",
                Parameter.of(initializer.xavierUniform(PROJECTIONS * width, width))
                        .asMatrix(Parameter.Layout.OUT_IN));
        this.biases = parameter("in_proj_bias", initializer.zeros(PROJECTIONS * width));
        this.output = child("out_proj", new Linear<>(width, width, initializer));
        Objects.requireNonNull(output.parameters().get("bias")).set(initializer.zeros(width));
    }

    /** Lets a sequence attend to itself. */
    public <S extends AbstractTensor<S>> S forward(S x, AttentionOptions options) {
        return forward(x, x, x, options);
    }

    /** Lets the queries attend to another sequence. */
    public <S extends AbstractTensor<S>> S forward(
            S queries, AbstractTensor<?> keys, AbstractTensor<?> values, AttentionOptions options) {
        return queries.withValue(attend(project(queries, keys, values), options));
    }

    /** The first half of {@code forward}. A key-value cache goes between this and {@link #attend}. */
    public Heads project(AbstractTensor<?> queries, AbstractTensor<?> keys, AbstractTensor<?> values) {
        if (queries != keys || keys != values) {
            return new Heads(
                    inHeads(project(queries.untyped(), 0, 1)),
                    inHeads(project(keys.untyped(), 1, 2)),
                    inHeads(project(values.untyped(), 2, PROJECTIONS)));
        }
        // One wide product is faster than three, and so is each of its gradients.
        List<Tensor> parts = project(queries.untyped(), 0, PROJECTIONS).split(-1, PROJECTIONS);
        return new Heads(inHeads(parts.get(0)), inHeads(parts.get(1)), inHeads(parts.get(2)));
    }

    /** The second half of {@code forward}: attends in each head, joins the heads and projects them. */
    public Tensor attend(Heads projected, AttentionOptions options) {
        Tensor attended = projected.queries().attention(projected.keys(), projected.values(), options);
        return output.forward(attended.transpose(-3, -2).flatten(-2, -1));
    }

    private Tensor project(Tensor x, int from, int to) {
        if (x.rank() < 2) {
            throw new InvalidInputException(
                    "MultiHeadAttention: needs [batch..., length, " + width + "], not " + x.shape());
        }
        return weights.project(x, from * width, to * width).add(read(biases, x).slice(0, from * width, to * width));
    }

    private Tensor inHeads(Tensor x) {
        List<Dim<?>> split = new ArrayList<>(x.shape().dims().subList(0, x.rank() - 1));
        split.add(Dim.of(heads));
        split.add(Dim.of(width / heads));
        return x.reshape(Shape.of(split)).transpose(-3, -2);
    }
}
