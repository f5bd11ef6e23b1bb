package dev.weft.text.internal.decoder;

import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares the weights in a model's files with those that its settings imply, before any is read. */
final class WeightCheck {
    private final String model;
    private final DecoderConfig config;
    private final Map<String, StoredWeight> unclaimed;

    private WeightCheck(String model, DecoderConfig config, Map<String, StoredWeight> weights) {
        this.model = model;
        this.config = config;
        this.unclaimed = new LinkedHashMap<>(weights);
    }

    /** Refuses a weight that is missing, that is misshapen, or that the decoder would leave out of its result. */
    static void verify(String model, DecoderConfig config, Map<String, StoredWeight> weights) {
        new WeightCheck(model, config, weights).verify();
    }

    private void verify() {
        DecoderSizes sizes = config.sizes();
        require("token_embd.weight", sizes.vocabulary(), sizes.width());
        if (config.family() == Family.GPT2) {
            require("position_embd.weight", sizes.context(), sizes.width());
        }
        for (int layer = 0; layer < sizes.layers(); layer++) {
            attention("blk." + layer + ".", sizes);
            feedForward("blk." + layer + ".", sizes);
        }
        norm("output_norm", sizes.width());
        if (!config.tied()) {
            linear("output", sizes.vocabulary(), sizes.width());
        }
        if (!unclaimed.isEmpty()) {
            throw new UnsupportedModelException(model + " has the weight '"
                    + unclaimed.values().iterator().next().name()
                    + "', for which its architecture has no place. Take a plain model that generates text.");
        }
    }

    private void attention(String layer, DecoderSizes sizes) {
        norm(layer + "attn_norm", sizes.width());
        if (unclaimed.containsKey(layer + "attn_qkv.weight")) {
            linear(layer + "attn_qkv", sizes.queryWidth() + 2 * sizes.keyWidth(), sizes.width());
        } else {
            linear(layer + "attn_q", sizes.queryWidth(), sizes.width());
            linear(layer + "attn_k", sizes.keyWidth(), sizes.width());
            linear(layer + "attn_v", sizes.keyWidth(), sizes.width());
        }
        if (config.family().normalisesHeads()) {
            norm(layer + "attn_q_norm", sizes.headWidth());
            norm(layer + "attn_k_norm", sizes.headWidth());
        }
        linear(layer + "attn_output", sizes.width(), sizes.queryWidth());
        if (config.family() == Family.GEMMA3) {
            norm(layer + "post_attention_norm", sizes.width());
        }
    }

    private void feedForward(String layer, DecoderSizes sizes) {
        norm(layer + "ffn_norm", sizes.width());
        if (config.family() != Family.GPT2) {
            linear(layer + "ffn_gate", sizes.hidden(), sizes.width());
        }
        linear(layer + "ffn_up", sizes.hidden(), sizes.width());
        linear(layer + "ffn_down", sizes.width(), sizes.hidden());
        if (config.family() == Family.GEMMA3) {
            norm(layer + "post_ffw_norm", sizes.width());
        }
    }

    private void norm(String module, long width) {
        require(module + ".weight", width);
        if (config.family() == Family.GPT2) {
            require(module + ".bias", width);
        }
    }

    private void linear(String module, long outputs, long inputs) {
        require(module + ".weight", outputs, inputs);
        if (unclaimed.containsKey(module + ".bias")) {
            require(module + ".bias", outputs);
        }
    }

    private void require(String name, long... lengths) {
        List<Long> shape = Arrays.stream(lengths).boxed().toList();
        StoredWeight weight = unclaimed.remove(name);
        if (weight == null) {
            throw new InvalidInputException(model + " lacks the weight '" + name + "' of shape " + shape
                    + ", which its settings imply. It is not a whole language model.");
        }
        if (!weight.shape().equals(shape)) {
            throw new InvalidInputException(model + ": the weight '" + weight.name() + "' has the shape "
                    + weight.shape() + ", but the model's settings imply " + shape + ". Download the model again.");
        }
    }
}
