package dev.weft.conformance.training;

import dev.weft.AttentionOptions;
import dev.weft.ConvOptions;
import dev.weft.PoolOptions;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.nn.BatchNorm;
import dev.weft.nn.Conv;
import dev.weft.nn.Embedding;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.LayerNorm;
import dev.weft.nn.Linear;
import dev.weft.nn.Mode;
import dev.weft.nn.MultiHeadAttention;
import dev.weft.nn.RMSNorm;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;

/** The models of {@code tests/fixtures/training.py}. */
final class Models {
    private Models() {}

    abstract static class Model extends Layer {
        abstract Tensor logits(Tensor x, Mode mode);
    }

    static final class Perceptron extends Model {
        private final Linear<?, ?> layer;

        Perceptron(Initializer init) {
            layer = child("layer", new Linear<>(4, 3, init));
        }

        @Override
        Tensor logits(Tensor x, Mode mode) {
            return layer.forward(x);
        }
    }

    static final class Cnn extends Model {
        private final Conv<?, ?> first;
        private final BatchNorm norm;
        private final Conv<?, ?> second;
        private final Linear<?, ?> head;

        Cnn(Initializer init) {
            ConvOptions padded = ConvOptions.defaults().padding(1);
            first = child("first", new Conv<>(Dim.of(1), Dim.of(4), Shape.of(3, 3), padded, false, init));
            norm = child("norm", new BatchNorm(4, init));
            second = child(
                    "second", new Conv<>(4, 6, Shape.of(3, 3), padded.stride(2).groups(2), init));
            head = child("head", new Linear<>(24, 3, init));
        }

        @Override
        Tensor logits(Tensor x, Mode mode) {
            Tensor features = norm.forward(first.forward(x), mode).relu().maxPool(PoolOptions.window(2, 2));
            Tensor pooled = second.forward(features)
                    .silu()
                    .avgPool(PoolOptions.window(2, 2).stride(1));
            return head.forward(pooled.flatten(1, -1));
        }
    }

    static final class Transformer extends Model {
        private final Embedding<?> tokens;
        private final State<Tensor> positions;
        private final LayerNorm firstNorm;
        private final MultiHeadAttention attention;
        private final RMSNorm secondNorm;
        private final Linear<?, ?> up;
        private final Linear<?, ?> down;
        private final Linear<?, ?> head;

        Transformer(Initializer init) {
            tokens = child("tokens", new Embedding<>(7, 8, init));
            positions = parameter("positions", init.zeros(5, 8));
            firstNorm = child("first_norm", new LayerNorm(8, init));
            attention = child("attention", new MultiHeadAttention(8, 2, init));
            secondNorm = child("second_norm", new RMSNorm(8, init));
            up = child("up", new Linear<>(8, 16, init));
            down = child("down", new Linear<>(16, 8, init));
            head = child("head", new Linear<>(Dim.of(8), Dim.of(7), false, init));
        }

        @Override
        Tensor logits(Tensor ids, Mode mode) {
            Tensor x = tokens.forward(ids).add(ids.graph().read(positions));
            x = x.add(attention.forward(
                    firstNorm.forward(x), AttentionOptions.defaults().causal()));
            return head.forward(
                    x.add(down.forward(up.forward(secondNorm.forward(x)).gelu())));
        }
    }
}
