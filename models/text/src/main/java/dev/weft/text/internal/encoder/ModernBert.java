package dev.weft.text.internal.encoder;

import static dev.weft.array.DType.F32;
import static dev.weft.shape.Axis.AXIS_1;
import static dev.weft.shape.Axis.AXIS_2;

import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.array.NdArray;
import dev.weft.shape.Dim;
import dev.weft.text.internal.encoder.EncoderAxes.Head;
import dev.weft.text.internal.encoder.EncoderAxes.HeadWidth;
import dev.weft.text.internal.encoder.EncoderAxes.Hidden;
import dev.weft.text.internal.encoder.EncoderAxes.Inner;
import dev.weft.text.internal.encoder.EncoderAxes.Label;
import dev.weft.text.internal.encoder.EncoderAxes.Text;
import dev.weft.text.internal.encoder.EncoderAxes.Token;
import dev.weft.text.internal.folder.Config;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * ModernBERT: layers that normalise first, turn queries and keys by their positions, and gate their feed-forward block.
 * Most of them attend only to nearby tokens.
 */
final class ModernBert implements EncoderArchitecture {
    private final Config config;
    private final AttentionHeads heads;
    private final Dim<Hidden> hidden;
    private final Dim<Inner> inner;
    private final NamedActivation activation;
    private final List<Boolean> isGlobal;
    private final double globalBase;
    private final double localBase;

    ModernBert(Config config) {
        this.config = config;
        this.heads = AttentionHeads.of(config.get("hidden_size"), config.get("num_attention_heads"));
        this.hidden = heads.hidden();
        this.inner = Dim.of(config.get("intermediate_size").asCount());
        this.activation = NamedActivation.of(config.get("hidden_activation"), NamedActivation.GELU);
        this.isGlobal = globalLayers(config);
        this.globalBase = rotaryBase(config, "full_attention", "global_rope_theta", 160_000);
        this.localBase = rotaryBase(config, "sliding_attention", "local_rope_theta", 10_000);
        if (flag("causal_mask") || flag("is_causal")) {
            throw config.get("is_causal").or(config.get("causal_mask")).unsupported(USE_ONNX);
        }
    }

    private static List<Boolean> globalLayers(Config config) {
        int layers = config.get("num_hidden_layers").asCount();
        Config types = config.get("layer_types");
        if (!types.isPresent()) {
            int period = config.get("global_attn_every_n_layers").asCount(3);
            return IntStream.range(0, layers).mapToObj(i -> i % period == 0).toList();
        }
        if (types.elements().size() != layers) {
            throw types.invalid("must list " + layers + " layers");
        }
        return types.elements().stream()
                .map(type -> type.asString().equals("full_attention"))
                .toList();
    }

    private static double rotaryBase(Config config, String layerType, String olderKey, double fallback) {
        Config parameters = config.get("rope_parameters").get(layerType);
        Config scaling = config.get("rope_scaling");
        Config type = scaling.get("rope_type").or(scaling.get("type")).or(parameters.get("rope_type"));
        if (!type.asString("default").equals("default")) {
            throw type.unsupported(USE_ONNX);
        }
        return parameters.get("rope_theta").or(config.get(olderKey)).asDouble(fallback);
    }

    @Override
    public String prefix() {
        return "model";
    }

    @Override
    public int positions() {
        return config.get("max_position_embeddings").asCount(8192);
    }

    @Override
    public <R> Tensor2<R, Hidden> states(WeightScope encoder, EncoderBatch texts, WantedRows<R> wanted) {
        int words = config.get("vocab_size").asCount();
        Tensor2<Token, Hidden> x = encoder.at("embeddings.tok_embeddings").lookUp(texts.ids(), words, hidden);
        x = texts.dropout(norm(encoder.at("embeddings.norm"), x), share("embedding_dropout"));
        int last = isGlobal.size() - 1;
        for (int index = 0; index < last; index++) {
            x = layer(encoder, index, x, texts, texts.everyToken());
        }
        return norm(encoder.at("final_norm"), layer(encoder, last, x, texts, wanted));
    }

    @Override
    public Tensor2<Text, Label> textLogits(
            WeightScope model, WeightScope encoder, EncoderBatch texts, Dim<Label> labels) {
        Config pooling = config.get("classifier_pooling");
        Tensor2<Text, Hidden> pooled = switch (pooling.asString("cls")) {
            case "cls" -> states(encoder, texts, texts.firstOfEachText());
            case "mean" -> texts.meanOfEachText(states(encoder, texts, texts.everyToken()));
            default -> throw pooling.invalid("must be cls or mean");
        };
        return classify(model, texts, pooled, labels);
    }

    @Override
    public Tensor2<Token, Label> tokenLogits(
            WeightScope model, WeightScope encoder, EncoderBatch texts, Dim<Label> labels) {
        return classify(model, texts, states(encoder, texts, texts.everyToken()), labels);
    }

    private <R> Tensor2<R, Label> classify(
            WeightScope model, EncoderBatch texts, Tensor2<R, Hidden> states, Dim<Label> labels) {
        NamedActivation function = NamedActivation.of(config.get("classifier_activation"), NamedActivation.GELU);
        var features = function.apply(model.at("head.dense").linear(states, hidden, flag("classifier_bias")));
        return model.at("classifier")
                .linear(texts.dropout(norm(model.at("head.norm"), features), share("classifier_dropout")), labels);
    }

    private <R> Tensor2<R, Hidden> layer(
            WeightScope encoder, int index, Tensor2<Token, Hidden> x, EncoderBatch texts, WantedRows<R> wanted) {
        WeightScope layer = encoder.at("layers." + index);
        // The embeddings have just been normalised.
        Tensor2<Token, Hidden> normed = index == 0 ? x : norm(layer.at("attn_norm"), x);
        var attended = wanted.of(x).add(attend(layer.at("attn"), isGlobal.get(index), normed, texts, wanted));
        return attended.add(feedForward(layer.at("mlp"), texts, norm(layer.at("mlp_norm"), attended)));
    }

    private <R> Tensor2<R, Hidden> attend(
            WeightScope attention, boolean global, Tensor2<Token, Hidden> x, EncoderBatch texts, WantedRows<R> wanted) {
        boolean bias = flag("attention_bias");
        double base = global ? globalBase : localBase;
        WeightScope projection = attention.at("Wqkv");
        var queries = heads.split(projection.linearPart(wanted.of(x), hidden, bias, 0, 3));
        var keys = heads.split(projection.linearPart(x, hidden, bias, 1, 3));
        var values = heads.split(projection.linearPart(x, hidden, bias, 2, 3));
        OptionalInt reach = global
                ? OptionalInt.empty()
                : OptionalInt.of(config.get("local_attention").asCount(128) / 2);
        double dropout = share("attention_dropout");
        var mixed = texts.attend(
                turn(queries, wanted.of(texts.positions()), base),
                turn(keys, texts.positions(), base),
                values,
                wanted,
                new EncoderBatch.Sight(reach, null, dropout));
        return texts.dropout(attention.at("Wo").linear(heads.merge(mixed), hidden, bias), dropout);
    }

    /** Turns each pair of elements, one from either half of a head, by an angle in proportion to the position. */
    private <R> Tensor3<Head, R, HeadWidth> turn(Tensor3<Head, R, HeadWidth> x, Tensor1<R> positions, double base) {
        int half = (int) heads.width().length() / 2;
        // With the first half's angles negated, one formula serves both halves.
        float[] frequencies = new float[2 * half];
        for (int i = 0; i < half; i++) {
            frequencies[half + i] = 1 / (float) Math.pow(base, (float) i / half);
            frequencies[i] = -frequencies[half + i];
        }
        Tensor2<R, HeadWidth> angles = positions
                .cast(F32)
                .broadcast(AXIS_1, heads.width())
                .mul(x.graph()
                        .constant(NdArray.of(frequencies, frequencies.length))
                        .as(heads.width()));
        Tensor3<Head, R, HeadWidth> partners =
                x.splitLast(Dim.of(2), Dim.of(half)).flip(AXIS_2).mergeLast(heads.width());
        return x.mul(angles.cos()).add(partners.mul(angles.sin()));
    }

    private <R> Tensor2<R, Hidden> feedForward(WeightScope block, EncoderBatch texts, Tensor2<R, Hidden> x) {
        boolean bias = flag("mlp_bias");
        var input = block.at("Wi").linearPart(x, inner, bias, 0, 2);
        var gate = block.at("Wi").linearPart(x, inner, bias, 1, 2);
        return block.at("Wo")
                .linear(texts.dropout(activation.apply(input).mul(gate), share("mlp_dropout")), hidden, bias);
    }

    private <R> Tensor2<R, Hidden> norm(WeightScope norm, Tensor2<R, Hidden> x) {
        return norm.layerNorm(x, config.get("norm_eps").asDouble(1e-5), flag("norm_bias"));
    }

    private double share(String dropout) {
        return config.get(dropout).asDouble(0);
    }

    private boolean flag(String key) {
        return config.get(key).asBoolean(false);
    }
}
