package dev.weft.text.internal.decoder;

import dev.weft.text.internal.decoder.DecoderConfig.LayerAttention;
import dev.weft.text.internal.folder.Config;
import java.util.List;
import java.util.stream.IntStream;

/** Reads a decoder's configuration from {@code config.json}. What that leaves out has transformers' default. */
final class HubSettings {
    private final Config config;
    private final String type;
    private final Family family;

    private HubSettings(Config root) {
        Config name = root.get("model_type");
        this.type = name.asString();
        // The larger Gemmas also see images, and keep their language model's settings apart.
        this.config = type.equals("gemma3") ? root.get("text_config").or(root) : root;
        this.family = switch (type) {
            case "llama", "mistral", "qwen2" -> Family.LLAMA;
            case "qwen3" -> Family.QWEN3;
            case "gemma3", "gemma3_text" -> Family.GEMMA3;
            case "gpt2" -> Family.GPT2;
            default -> throw name.unsupported("Its language models are llama, mistral, qwen2, qwen3, gemma3 and gpt2.");
        };
    }

    static DecoderConfig read(Config root) {
        HubSettings settings = new HubSettings(root);
        if (root.get("quantization_config").isPresent()) {
            Config method = root.get("quantization_config").get("quant_method");
            throw method.or(root.get("quantization_config"))
                    .unsupported("Take the original model, which Weft can quantise as it loads, or a GGUF file.");
        }
        for (String key : List.of("add_cross_attention", "use_bidirectional_attention")) {
            if (settings.config.get(key).asBoolean(false)) {
                throw settings.config.get(key).unsupported("It generates text with plain decoders.");
            }
        }
        return settings.family == Family.GPT2 ? settings.gpt2() : settings.rotaryModel();
    }

    private DecoderConfig gpt2() {
        int width = config.get("n_embd").asCount(768);
        int heads = config.get("n_head").asCount(12);
        DecoderSizes sizes = new DecoderSizes(
                        config.get("n_layer").asCount(12),
                        width,
                        config.get("n_inner").asCount(4 * width),
                        heads,
                        heads,
                        width / heads,
                        config.get("vocab_size").asCount(50_257),
                        config.get("n_positions").asCount(1024))
                .checked(config);
        double scale = config.get("scale_attn_weights").asBoolean(true) ? 1 / Math.sqrt(sizes.headWidth()) : 1;
        boolean byDepth = config.get("scale_attn_by_inverse_layer_idx").asBoolean(false);
        return new DecoderConfig(
                family,
                sizes,
                IntStream.range(0, sizes.layers())
                        .mapToObj(layer -> new LayerAttention(byDepth ? scale / (layer + 1) : scale, 0, null))
                        .toList(),
                FeedForwardActivation.of(config.get("activation_function"), family),
                Rotary.positive(config.get("layer_norm_epsilon"), 1e-5),
                0,
                config.get("tie_word_embeddings").asBoolean(true),
                false);
    }

    private DecoderConfig rotaryModel() {
        boolean gemma = family == Family.GEMMA3;
        if (gemma && config.get("attn_logit_softcapping").isPresent()) {
            throw config.get("attn_logit_softcapping").unsupported("Gemma 3 was trained without it.");
        }
        DecoderSizes sizes = sizes();
        return new DecoderConfig(
                family,
                sizes,
                attention(sizes),
                FeedForwardActivation.of(config.get(gemma ? "hidden_activation" : "hidden_act"), family),
                Rotary.positive(config.get("rms_norm_eps"), 1e-6),
                gemma ? config.get("final_logit_softcapping").asDouble(0) : 0,
                config.get("tie_word_embeddings").asBoolean(gemma),
                false);
    }

    /** Gemma's published files leave out the sizes that equal its defaults. The others' files state theirs. */
    private DecoderSizes sizes() {
        boolean gemma = family == Family.GEMMA3;
        int width = size("hidden_size", 2304);
        int heads = size("num_attention_heads", 8);
        return new DecoderSizes(
                        size("num_hidden_layers", 26),
                        width,
                        size("intermediate_size", 9216),
                        heads,
                        config.get("num_key_value_heads").asCount(gemma ? 4 : heads),
                        config.get("head_dim").asCount(gemma ? 256 : family == Family.QWEN3 ? 128 : width / heads),
                        size("vocab_size", 262_208),
                        context())
                .checked(config);
    }

    private int size(String key, int gemmasDefault) {
        return family == Family.GEMMA3
                ? config.get(key).asCount(gemmasDefault)
                : config.get(key).asCount();
    }

    /** Qwen's users switch YaRN on to lengthen the context, and leave the stated length as it is. */
    private int context() {
        int stated = config.get("max_position_embeddings").asCount(type.equals("llama") ? 2048 : 131_072);
        Config rope = ropeParameters();
        return ropeType(rope).asString("").equals("yarn")
                ? Math.max(stated, (int) (rope.get("factor").asDouble() * originalContext(rope)))
                : stated;
    }

    private List<LayerAttention> attention(DecoderSizes sizes) {
        boolean gemma = family == Family.GEMMA3;
        double scale =
                1 / Math.sqrt(gemma ? Rotary.positive(config.get("query_pre_attn_scalar"), 256) : sizes.headWidth());
        Rotary far = rotary(sizes, ropeParameters(), config.get("rope_theta"), gemma ? 1e6 : 1e4);
        Config nearParameters = config.get("rope_parameters").get("sliding_attention");
        Rotary near = gemma ? rotary(sizes, nearParameters, config.get("rope_local_base_freq"), 1e4) : far;
        int window = window();
        return IntStream.range(0, sizes.layers())
                .mapToObj(layer -> slides(layer, sizes)
                        ? new LayerAttention(scale, window, near)
                        : new LayerAttention(scale, 0, far))
                .toList();
    }

    /** A window of null is none, where one that is left out has the default. */
    private int window() {
        boolean used =
                type.startsWith("qwen") ? config.get("use_sliding_window").asBoolean(false) : !type.equals("llama");
        return used
                ? config.get("sliding_window").asCount(config.members().containsKey("sliding_window") ? 0 : 4096)
                : 0;
    }

    private boolean slides(int layer, DecoderSizes sizes) {
        Config listed = config.get("layer_types");
        if (type.equals("llama") || (type.equals("mistral") && !listed.isPresent())) {
            return true;
        }
        if (!listed.isPresent()) {
            return family == Family.GEMMA3
                    ? (layer + 1) % config.get("sliding_window_pattern").asCount(6) != 0
                    : layer >= config.get("max_window_layers").asInt(28);
        }
        List<Config> kinds = listed.elements();
        if (kinds.size() != sizes.layers()) {
            throw listed.invalid("must have an entry for each of the " + sizes.layers() + " layers");
        }
        return switch (kinds.get(layer).asString()) {
            case "sliding_attention" -> true;
            case "full_attention" -> false;
            default -> throw kinds.get(layer).unsupported("It has full_attention and sliding_attention.");
        };
    }

    /** Version 4 of transformers wrote {@code rope_scaling}, and version 5 writes {@code rope_parameters}. */
    private Config ropeParameters() {
        Config parameters = config.get("rope_parameters");
        return config.get("rope_scaling").or(parameters.get("full_attention")).or(parameters);
    }

    private Rotary rotary(DecoderSizes sizes, Config rope, Config base, double usualBase) {
        for (Config share : List.of(rope.get("partial_rotary_factor"), config.get("partial_rotary_factor"))) {
            if (share.asDouble(1) != 1) {
                throw share.unsupported("It rotates whole heads.");
            }
        }
        Rotary plain = Rotary.of(sizes.headWidth(), rope.get("rope_theta").or(base), usualBase);
        return switch (ropeType(rope).asString("default")) {
            // Dynamic scaling begins only beyond the stated context, where generation has stopped.
            case "default", "dynamic" -> plain;
            case "linear" -> plain.slowedBy(pair -> factor(rope));
            case "llama3" ->
                plain.stretchedAsLlama3(
                        factor(rope),
                        originalContext(rope),
                        rope.get("low_freq_factor").asDouble(),
                        rope.get("high_freq_factor").asDouble());
            case "yarn" -> yarn(plain, rope);
            default -> throw ropeType(rope).unsupported("It has default, linear, dynamic, llama3 and yarn.");
        };
    }

    private Rotary yarn(Rotary plain, Config rope) {
        if (!rope.get("truncate").asBoolean(true)) {
            throw rope.get("truncate").unsupported("It has YaRN as Qwen uses it.");
        }
        if (rope.get("mscale").asDouble(0) != 0 && rope.get("mscale_all_dim").asDouble(0) != 0) {
            throw rope.get("mscale").unsupported("It has YaRN as Qwen uses it.");
        }
        return plain.stretchedAsYarn(
                        factor(rope),
                        originalContext(rope),
                        Rotary.positive(rope.get("beta_slow"), 1),
                        Rotary.positive(rope.get("beta_fast"), 32))
                .amplified(Rotary.positive(rope.get("attention_factor"), Rotary.yarnAmplitude(factor(rope))));
    }

    private int originalContext(Config rope) {
        return config.get("original_max_position_embeddings")
                .or(rope.get("original_max_position_embeddings"))
                .or(config.get("max_position_embeddings"))
                .asCount();
    }

    private static double factor(Config rope) {
        return Rotary.positive(rope.get("factor"), rope.get("factor").asDouble());
    }

    private static Config ropeType(Config rope) {
        return rope.get("rope_type").or(rope.get("type"));
    }
}
