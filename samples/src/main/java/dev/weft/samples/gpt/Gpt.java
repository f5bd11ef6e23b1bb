package dev.weft.samples.gpt;

import dev.weft.AttentionOptions;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.nn.Embedding;
import dev.weft.nn.Initializer;
import dev.weft.nn.Layer;
import dev.weft.nn.LayerNorm;
import dev.weft.nn.Linear;
import dev.weft.nn.MultiHeadAttention;
import dev.weft.nn.MultiHeadAttention.Heads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A decoder-only transformer with learned positions, which normalises before each branch. */
public final class Gpt extends Layer {
    /** The most tokens in a sequence. */
    public static final int CONTEXT = 64;

    static final int WIDTH = 96;
    static final int HEADS = 3;
    static final int BLOCKS = 2;

    private final Embedding<?> tokens;
    private final Embedding<?> positions;
    private final List<Block> blocks = new ArrayList<>();
    private final LayerNorm norm;
    private final Linear<?, ?> head;

    /** Puts the keys and values of earlier tokens in the place of a block's own. */
    interface Memory {
        Heads recall(int block, Heads latest);
    }

    /** Creates the model with random weights. */
    public Gpt(int vocabularySize, Initializer init) {
        tokens = child("tokens", new Embedding<>(vocabularySize, WIDTH, init));
        positions = child("positions", new Embedding<>(CONTEXT, WIDTH, init));
        // Standard normal embeddings would drown what the blocks add to them early in training.
        tokens.load(Map.of("weight", init.normal(0.1, vocabularySize, WIDTH)));
        positions.load(Map.of("weight", init.normal(0.1, CONTEXT, WIDTH)));
        for (int i = 0; i < BLOCKS; i++) {
            blocks.add(child("blocks." + i, new Block(init)));
        }
        norm = child("norm", new LayerNorm(WIDTH, init));
        head = child("head", new Linear<>(WIDTH, vocabularySize, init));
    }

    /** Maps whole sequences of tokens [batch, length] to the logits of each one's successor. */
    public Tensor logits(Tensor ids, DType precision) {
        Tensor places = ids.graph().arange(ids.dim(1)).untyped();
        return logits(
                ids,
                places,
                precision,
                (block, latest) -> latest,
                AttentionOptions.defaults().causal());
    }

    Tensor logits(Tensor ids, Tensor places, DType precision, Memory memory, AttentionOptions visible) {
        Tensor x = tokens.forward(ids).add(positions.forward(places)).cast(precision);
        for (int i = 0; i < blocks.size(); i++) {
            int block = i;
            x = blocks.get(i).forward(x, latest -> memory.recall(block, latest), visible);
        }
        return head.forward(norm.forward(x));
    }

    private static final class Block extends Layer {
        private final LayerNorm attentionNorm;
        private final MultiHeadAttention attention;
        private final LayerNorm feedForwardNorm;
        private final Linear<?, ?> up;
        private final Linear<?, ?> down;

        Block(Initializer init) {
            attentionNorm = child("attention_norm", new LayerNorm(WIDTH, init));
            attention = child("attention", new MultiHeadAttention(WIDTH, HEADS, init));
            feedForwardNorm = child("feed_forward_norm", new LayerNorm(WIDTH, init));
            up = child("up", new Linear<>(WIDTH, 4 * WIDTH, init));
            down = child("down", new Linear<>(4 * WIDTH, WIDTH, init));
        }

        Tensor forward(Tensor x, UnaryOperator<Heads> recall, AttentionOptions visible) {
            Tensor normal = attentionNorm.forward(x);
            Tensor mixed = x.add(attention.attend(recall.apply(attention.project(normal, normal, normal)), visible));
            return mixed.add(
                    down.forward(up.forward(feedForwardNorm.forward(mixed)).gelu()));
        }
    }
}
