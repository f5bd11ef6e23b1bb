package dev.weft.text.internal.decoder;

import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;
import static dev.weft.shape.Axis.AXIS_2;
import static dev.weft.shape.Axis.AXIS_3;

import dev.weft.AbstractTensor;
import dev.weft.AttentionOptions;
import dev.weft.Tensor;
import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.Tensor4;
import dev.weft.shape.Dim;
import dev.weft.shape.Unnamed;
import dev.weft.text.internal.decoder.DecoderConfig.LayerAttention;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The decoder-only transformer, of which every family is a configuration. */
final class DecoderGraph {
    private interface Token {}

    private interface Model {}

    private interface Hidden {}

    private interface Word {}

    private interface Head {}

    private interface HeadWidth {}

    private interface AllHeads {}

    private interface Side {}

    private interface Pair {}

    private final DecoderConfig config;
    private final Map<String, Tensor> weights;
    private final DecoderPass pass;
    private final Dim<Token> tokens;
    private final Dim<Side> sides = Dim.of(2);
    private final Dim<Model> model;
    private final Dim<HeadWidth> headWidth;
    private final Dim<Pair> pairs;

    private DecoderGraph(DecoderConfig config, Map<String, Tensor> weights, DecoderPass pass) {
        this.config = config;
        this.weights = weights;
        this.pass = pass;
        this.tokens = pass.ids().shape().dim(0).times(1);
        this.model = Dim.of(config.sizes().width());
        this.headWidth = Dim.of(config.sizes().headWidth());
        this.pairs = headWidth.floorDiv(2);
    }

    /** Records the model in the graph that holds its weights, which {@link WeightCheck} has passed. */
    static Tensor logits(DecoderConfig config, Map<String, Tensor> weights, DecoderPass pass) {
        return new DecoderGraph(config, weights, pass).logits().untyped();
    }

    private Tensor2<Token, Word> logits() {
        Dim<Word> words = Dim.of(config.sizes().vocabulary());
        Tensor2<Token, Model> x = embed(pass.ids().as(tokens), words);
        x = x.withValue(pass.endEmbedding(x.untyped()));
        for (int layer = 0; layer < config.sizes().layers(); layer++) {
            String name = "blk." + layer + ".";
            Tensor2<Token, AllHeads> mixed = attend(layer, name, norm(name + "attn_norm", x));
            if (layer == config.sizes().layers() - 1) {
                // No later layer needs keys and values, so the rest is computed only where logits are wanted.
                x = wanted(x);
                mixed = wanted(mixed);
            }
            x = x.add(endBranch(name + "post_attention_norm", linear(name + "attn_output", mixed, model)));
            x = x.add(endBranch(name + "post_ffw_norm", feedForward(name, norm(name + "ffn_norm", x))));
        }
        Tensor2<Token, Word> logits = linear(config.tied() ? "token_embd" : "output", norm("output_norm", x), words);
        double cap = config.logitCap();
        return cap == 0 ? logits : logits.div(cap).tanh().mul(cap);
    }

    private <W> Tensor2<Token, W> wanted(Tensor2<Token, W> rows) {
        Tensor chosen = pass.wanted(rows.untyped());
        return chosen.as(chosen.shape().dim(0).times(1), rows.dim(AXIS_1));
    }

    private Tensor2<Token, Model> endBranch(String norm, Tensor2<Token, Model> x) {
        return x.withValue(pass.dropBranch(normIfAny(norm, x).untyped()));
    }

    private Tensor2<Token, Model> embed(Tensor1<Token> ids, Dim<Word> words) {
        Tensor2<Token, Model> x = weight("token_embd").as(words, model).gather(AXIS_0, ids);
        return switch (config.family()) {
            case GEMMA3 -> x.mul(Math.sqrt(config.sizes().width()));
            case GPT2 ->
                x.add(weight("position_embd")
                        .as(Dim.of(config.sizes().context()), model)
                        .gather(AXIS_0, pass.positions().as(tokens)));
            case LLAMA, QWEN3 -> x;
        };
    }

    private Tensor2<Token, AllHeads> attend(int layer, String name, Tensor2<Token, Model> x) {
        LayerAttention attention = config.attention().get(layer);
        List<Tensor3<Token, Head, HeadWidth>> projected = project(name, x);
        Tensor3<Token, Head, HeadWidth> queries = normIfAny(name + "attn_q_norm", projected.get(0));
        Tensor3<Token, Head, HeadWidth> keys = normIfAny(name + "attn_k_norm", projected.get(1));
        AttentionOptions options = AttentionOptions.defaults().scale(attention.scale());
        return pass.attend(
                        layer,
                        rotate(queries, attention.rotary()).swap(AXIS_0, AXIS_1).untyped(),
                        rotate(keys, attention.rotary()).swap(AXIS_0, AXIS_1).untyped(),
                        projected.get(2).swap(AXIS_0, AXIS_1).untyped(),
                        attention.window() == 0 ? options : options.window(attention.window()))
                .as(queries.dim(AXIS_1), tokens, headWidth)
                .swap(AXIS_0, AXIS_1)
                .mergeLast(Dim.of(config.sizes().queryWidth()));
    }

    /** Returns the queries, the keys and the values. */
    private List<Tensor3<Token, Head, HeadWidth>> project(String name, Tensor2<Token, Model> x) {
        int queries = config.sizes().heads();
        int keys = config.sizes().keyHeads();
        if (!weights.containsKey(name + "attn_qkv.weight")) {
            return List.of(
                    heads(name + "attn_q", x, queries),
                    heads(name + "attn_k", x, keys),
                    heads(name + "attn_v", x, keys));
        }
        Tensor3<Token, Head, HeadWidth> all = heads(name + "attn_qkv", x, queries + 2 * keys);
        return List.of(
                all.narrow(AXIS_1, 0, Dim.of(queries)),
                all.narrow(AXIS_1, queries, Dim.of(keys)),
                all.narrow(AXIS_1, (long) queries + keys, Dim.of(keys)));
    }

    private Tensor3<Token, Head, HeadWidth> heads(String module, Tensor2<Token, Model> x, int count) {
        return linear(module, x, headWidth.times(count)).splitLast(Dim.of(count), headWidth);
    }

    /** The result has all first sides before all second ones. Queries and keys agree in that, which is all that counts. */
    private Tensor3<Token, Head, HeadWidth> rotate(Tensor3<Token, Head, HeadWidth> x, @Nullable Rotary rotary) {
        if (rotary == null) {
            return x;
        }
        Tensor4<Unnamed, Token, Side, Pair> factors = pass.rotation(rotary).as(Dim.of(2), tokens, sides, pairs);
        Tensor4<Token, Head, Side, Pair> own = factors.select(AXIS_0, 0).broadcast(AXIS_1, x.dim(AXIS_1));
        Tensor4<Token, Head, Side, Pair> partners = factors.select(AXIS_0, 1).broadcast(AXIS_1, x.dim(AXIS_1));
        Tensor4<Token, Head, Side, Pair> paired =
                config.interleaved() ? x.splitLast(pairs, sides).swap(AXIS_2, AXIS_3) : x.splitLast(sides, pairs);
        return paired.mul(own).add(paired.flip(AXIS_2).mul(partners)).mergeLast(headWidth);
    }

    private Tensor2<Token, Model> feedForward(String name, Tensor2<Token, Model> x) {
        Dim<Hidden> hidden = Dim.of(config.sizes().hidden());
        Tensor2<Token, Hidden> up = linear(name + "ffn_up", x, hidden);
        Tensor2<Token, Hidden> active = config.family() == Family.GPT2
                ? config.activation().apply(up)
                : config.activation()
                        .apply(linear(name + "ffn_gate", x, hidden))
                        .mul(up);
        return linear(name + "ffn_down", active, model);
    }

    private <I, O> Tensor2<Token, O> linear(String module, Tensor2<Token, I> x, Dim<O> outputs) {
        Tensor2<Token, O> product =
                pass.project(module, x.untyped(), weight(module)).as(x.dim(AXIS_0), outputs);
        Tensor bias = weights.get(module + ".bias");
        return bias == null ? product : product.add(bias.as(outputs));
    }

    private <S extends AbstractTensor<S>> S normIfAny(String module, S x) {
        return weights.containsKey(module + ".weight") ? norm(module, x) : x;
    }

    /** Normalises the last axis: by a layer norm if the module has a bias, and otherwise by its root mean square. */
    private <S extends AbstractTensor<S>> S norm(String module, S input) {
        Tensor bias = weights.get(module + ".bias");
        Tensor x = bias == null
                ? input.untyped()
                : input.untyped().sub(input.untyped().mean(-1, true));
        Tensor scaled =
                x.mul(x.square().mean(-1, true).add(config.epsilon()).rsqrt()).mul(weight(module));
        return input.withValue(bias == null ? scaled : scaled.add(bias));
    }

    private Tensor weight(String module) {
        return Objects.requireNonNull(weights.get(module + ".weight"), module);
    }
}
