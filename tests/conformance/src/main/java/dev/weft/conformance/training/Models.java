package dev.weft.conformance.training;

import dev.weft.AttentionOptions;
import dev.weft.ConvOptions;
import dev.weft.PoolOptions;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.nn.BatchNorm;
import dev.weft.nn.Conv;
import dev.weft.nn.Embedding;
import dev.weft.nn.GRU;
import dev.weft.nn.Initializer;
import dev.weft.nn.LSTM;
import dev.weft.nn.Layer;
import dev.weft.nn.LayerNorm;
import dev.weft.nn.Linear;
import dev.weft.nn.Mode;
import dev.weft.nn.MultiHeadAttention;
import dev.weft.nn.RMSNorm;
import dev.weft.nn.RecurrentOptions;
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

    /** Looks up both ids of a pair in one table. */
    static final class Pairs extends Layer {
        private final Embedding<?> table;
        private final BatchNorm norm;
        private final Linear<?, ?> head;

        Pairs(Initializer init) {
            table = child("table", new Embedding<>(12, 3, init));
            norm = child("norm", new BatchNorm(3, init));
            head = child("head", new Linear<>(3, 12, init));
        }

        Tensor logits(Tensor ids, boolean normalised, boolean tied) {
            Tensor left = table.forward(ids.select(1, 0));
            Tensor right = table.forward(ids.select(1, 1));
            Tensor logits = head.forward(
                    normalised
                            ? norm.forward(left, Mode.TRAINING).mul(norm.forward(right, Mode.TRAINING))
                            : left.mul(right));
            return tied ? logits.add(table.weight().project(left)) : logits;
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

    static final class Recurrent extends Model {
        private final Embedding<?> tokens;
        private final LSTM lstm;
        private final GRU gru;
        private final GRU last;

        Recurrent(Initializer init) {
            RecurrentOptions both = RecurrentOptions.defaults().bidirectional();
            tokens = child("tokens", new Embedding<>(7, 3, init));
            lstm = child("lstm", new LSTM(3, 2, both.layers(2), init));
            gru = child("gru", new GRU(4, 2, both, init));
            last = child("last", new GRU(4, 7, RecurrentOptions.defaults().withoutBias(), init));
        }

        @Override
        Tensor logits(Tensor ids, Mode mode) {
            Tensor lengths = ids.gt(0).cast(DType.I64).sum(1);
            LSTM.Result first = lstm.forward(tokens.forward(ids), lengths);
            Tensor start = first.memory()
                    .hidden()
                    .slice(0, 0, 2)
                    .add(first.memory().cell().slice(0, 2, 4));
            GRU.Result result = last.forward(
                    gru.forward(first.outputs(), lengths, start, mode).outputs());
            return result.outputs().add(result.hidden().transpose(0, 1));
        }
    }
}
