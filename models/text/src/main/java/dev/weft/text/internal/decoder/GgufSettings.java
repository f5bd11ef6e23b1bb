package dev.weft.text.internal.decoder;

import dev.weft.text.internal.decoder.DecoderConfig.LayerAttention;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.gguf.GgufFile;
import dev.weft.text.internal.gguf.GgufTensor;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Reads a decoder's configuration from the metadata of a GGUF file. */
final class GgufSettings {
    /** A tensor that holds a factor for each rotary frequency, which is how the format spells Llama 3's scaling. */
    static final String FREQUENCY_FACTORS = "rope_freqs.weight";

    /** Keys that other architectures use, and that would change the result unless they are 0. */
    private static final List<String> UNIMPLEMENTED = List.of(
            "expert_count",
            "attention.clamp_kqv",
            "attention.max_alibi_bias",
            "attn_logit_softcapping",
            "embedding_scale",
            "residual_scale",
            "logit_scale",
            "rope.scaling.alpha",
            "rope.scaling.yarn_log_multiplier");

    private static final int GEMMA_27B_LAYERS = 62;

    private final GgufFile file;
    private final String architecture;
    private final Family family;

    private GgufSettings(GgufFile file) {
        Config name = file.settings().get("general.architecture");
        this.file = file;
        this.architecture = name.asString();
        this.family = switch (architecture) {
            case "llama", "qwen2" -> Family.LLAMA;
            case "qwen3" -> Family.QWEN3;
            case "gemma3" -> Family.GEMMA3;
            case "gpt2" -> Family.GPT2;
            default -> throw name.unsupported("It has llama, qwen2, qwen3, gemma3 and gpt2.");
        };
    }

    static DecoderConfig read(GgufFile file) throws IOException {
        return new GgufSettings(file).config();
    }

    private DecoderConfig config() throws IOException {
        DecoderSizes sizes = sizes();
        refuseWhatIsNotImplemented(sizes);
        Config epsilon =
                get(family == Family.GPT2 ? "attention.layer_norm_epsilon" : "attention.layer_norm_rms_epsilon");
        return new DecoderConfig(
                family,
                sizes,
                attention(sizes),
                FeedForwardActivation.of(get("hidden_activation"), family),
                Rotary.positive(epsilon, epsilon.asDouble()),
                get("final_logit_softcapping").asDouble(0),
                !file.tensors().containsKey("output.weight"),
                // The converter reorders the rows of the query and key weights for this architecture alone.
                architecture.equals("llama"));
    }

    private DecoderSizes sizes() {
        GgufTensor table = file.tensors().get("token_embd.weight");
        if (table == null) {
            throw file.settings().invalid("has no tensor 'token_embd.weight', so it is not a whole model");
        }
        int width = get("embedding_length").asCount();
        int heads = get("attention.head_count").asCount();
        return new DecoderSizes(
                        get("block_count").asCount(),
                        width,
                        get("feed_forward_length").asCount(),
                        heads,
                        get("attention.head_count_kv").asCount(heads),
                        get("attention.key_length").asCount(width / heads),
                        table.shape().get(0).intValue(),
                        get("context_length").asCount())
                .checked(file.settings());
    }

    private void refuseWhatIsNotImplemented(DecoderSizes sizes) {
        for (String key : UNIMPLEMENTED) {
            if (get(key).asDouble(0) != 0) {
                throw get(key).unsupported("Take a plain model of this architecture.");
            }
        }
        for (String key : List.of("attention.value_length", "rope.dimension_count")) {
            if (get(key).asInt(sizes.headWidth()) != sizes.headWidth()) {
                throw get(key).unsupported("It must be the width of a head's keys, " + sizes.headWidth() + ".");
            }
        }
        if (!get("attention.causal").asBoolean(true)) {
            throw get("attention.causal").unsupported("Such a model is an encoder, and generates no text.");
        }
    }

    private List<LayerAttention> attention(DecoderSizes sizes) throws IOException {
        // The format has no key for the one Gemma 3 whose scores are scaled by another width than that of its heads.
        boolean scaledApart = family == Family.GEMMA3 && sizes.layers() == GEMMA_27B_LAYERS;
        double usualScale = 1 / Math.sqrt(scaledApart ? sizes.width() / (double) sizes.heads() : sizes.headWidth());
        double scale = Rotary.positive(get("attention.scale"), usualScale);
        LayerAttention full = new LayerAttention(scale, 0, family == Family.GPT2 ? null : rotary(sizes));
        if (get("attention.sliding_window").asInt(0) == 0) {
            return Collections.nCopies(sizes.layers(), full);
        }
        LayerAttention sliding = new LayerAttention(
                scale,
                get("attention.sliding_window").asCount(),
                family == Family.GEMMA3 ? Rotary.of(sizes.headWidth(), get("rope.freq_base_swa"), 1e4) : full.rotary());
        return IntStream.range(0, sizes.layers())
                .mapToObj(layer -> slides(layer, sizes) ? sliding : full)
                .toList();
    }

    /** The pattern is a flag for each layer, or a period whose last layer sees all tokens, or 0 if none does. */
    private boolean slides(int layer, DecoderSizes sizes) {
        Config pattern = get("attention.sliding_window_pattern");
        if (!pattern.isList()) {
            int period = pattern.asInt(family == Family.GEMMA3 ? 6 : 0);
            return period == 0 || (layer + 1) % period != 0;
        }
        List<Config> flags = pattern.elements();
        if (flags.size() != sizes.layers()) {
            throw pattern.invalid("must have a flag for each of the " + sizes.layers() + " layers");
        }
        return flags.get(layer).asBoolean(false);
    }

    private Rotary rotary(DecoderSizes sizes) throws IOException {
        Rotary plain = withFrequencyFactors(Rotary.of(sizes.headWidth(), get("rope.freq_base"), 1e4))
                .amplified(Rotary.positive(get("rope.scaling.attn_factor"), 1));
        Config given = get("rope.scaling.factor").or(get("rope.scale_linear"));
        double factor = given.asDouble(0) == 0 ? 1 : Rotary.positive(given, 1);
        Config type = get("rope.scaling.type");
        return switch (type.asString("linear")) {
            case "none" -> plain;
            case "linear" -> plain.slowedBy(pair -> factor);
            case "yarn" ->
                plain.stretchedAsYarn(
                                factor,
                                get("rope.scaling.original_context_length").asCount(sizes.context()),
                                Rotary.positive(get("rope.scaling.yarn_beta_slow"), 1),
                                Rotary.positive(get("rope.scaling.yarn_beta_fast"), 32))
                        .amplified(Rotary.positive(get("rope.scaling.yarn_attn_factor"), Rotary.yarnAmplitude(factor)));
            default -> throw type.unsupported("It has none, linear and yarn.");
        };
    }

    private Rotary withFrequencyFactors(Rotary plain) throws IOException {
        GgufTensor tensor = file.tensors().get(FREQUENCY_FACTORS);
        if (tensor == null) {
            return plain;
        }
        if (tensor.type().blocks() != null || !tensor.shape().equals(List.of((long) plain.pairs()))) {
            throw file.settings().invalid("must have " + plain.pairs() + " floats in '" + FREQUENCY_FACTORS + "'");
        }
        return plain.slowedBy(tensor.readFloats()::getDouble);
    }

    private Config get(String key) {
        return file.settings().get(architecture + "." + key);
    }
}
