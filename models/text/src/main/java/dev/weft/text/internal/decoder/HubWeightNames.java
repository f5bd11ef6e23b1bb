package dev.weft.text.internal.decoder;

import dev.weft.text.internal.folder.ModelWeights;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives the weights of a folder the names that GGUF has for them, which are those that the decoder uses. */
final class HubWeightNames {
    /** Whatever wraps the decoder, then the number of a layer, the module, and which of its parameters. */
    private static final Pattern NAME = Pattern.compile(
            "(?:(?:model|language_model|transformer)\\.)*(?:(?:layers|h)\\.(\\d+)\\.)?(.+)(\\.weight|\\.bias)");

    /** Buffers that follow from the settings, and the parts of a model that see images. */
    private static final Pattern UNUSED = Pattern.compile(
            ".*\\.attn\\.(masked_)?bias|.*\\.inv_freq|(model\\.)?(vision_tower|multi_modal_projector)\\..*");

    private static final Map<String, String> MODULES = Map.ofEntries(
            Map.entry("embed_tokens", "token_embd"),
            Map.entry("norm", "output_norm"),
            Map.entry("lm_head", "output"),
            Map.entry("input_layernorm", "attn_norm"),
            Map.entry("self_attn.q_proj", "attn_q"),
            Map.entry("self_attn.k_proj", "attn_k"),
            Map.entry("self_attn.v_proj", "attn_v"),
            Map.entry("self_attn.q_norm", "attn_q_norm"),
            Map.entry("self_attn.k_norm", "attn_k_norm"),
            Map.entry("self_attn.o_proj", "attn_output"),
            Map.entry("post_attention_layernorm", "ffn_norm"),
            Map.entry("pre_feedforward_layernorm", "ffn_norm"),
            Map.entry("post_feedforward_layernorm", "post_ffw_norm"),
            Map.entry("mlp.gate_proj", "ffn_gate"),
            Map.entry("mlp.up_proj", "ffn_up"),
            Map.entry("mlp.down_proj", "ffn_down"),
            Map.entry("wte", "token_embd"),
            Map.entry("wpe", "position_embd"),
            Map.entry("ln_f", "output_norm"),
            Map.entry("ln_1", "attn_norm"),
            Map.entry("attn.c_attn", "attn_qkv"),
            Map.entry("attn.c_proj", "attn_output"),
            Map.entry("ln_2", "ffn_norm"),
            Map.entry("mlp.c_fc", "ffn_up"),
            Map.entry("mlp.c_proj", "ffn_down"));

    private HubWeightNames() {}

    /** Returns the weights by the decoder's names. One that it does not know keeps its own, to be refused by it. */
    static Map<String, StoredWeight> translate(ModelWeights files, DecoderConfig config) throws IOException {
        Map<String, StoredWeight> weights = new LinkedHashMap<>();
        boolean gemma = config.family() == Family.GEMMA3;
        for (String name : files.names()) {
            if (UNUSED.matcher(name).matches()) {
                continue;
            }
            Matcher parts = NAME.matcher(name);
            if (!parts.matches() || !MODULES.containsKey(parts.group(2))) {
                weights.put(name, new HubWeight(files, name, false, 0));
                continue;
            }
            // In Gemma this norm follows the attention's branch. In the others it opens the next branch.
            String module = gemma && parts.group(2).equals("post_attention_layernorm")
                    ? "post_attention_norm"
                    : Objects.requireNonNull(MODULES.get(parts.group(2)));
            String layer = parts.group(1) == null ? "" : "blk." + parts.group(1) + ".";
            boolean transposed = config.family() == Family.GPT2 && !layer.isEmpty() && files.shape(name).length == 2;
            float offset = gemma && module.endsWith("norm") ? 1 : 0;
            weights.put(layer + module + parts.group(3), new HubWeight(files, name, transposed, offset));
        }
        // Tuning can part the two tables and leave the settings as they were. Then both count, as in transformers.
        StoredWeight head = weights.get("output.weight");
        if (config.tied() && head != null) {
            StoredWeight table = weights.putIfAbsent("token_embd.weight", head);
            if (table == null || files.areIdentical(table.name(), head.name())) {
                weights.remove("output.weight");
            }
        }
        return weights;
    }
}
