package dev.weft.io;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.io.AtomicFile;
import dev.weft.internal.io.ByteSource;
import dev.weft.internal.io.Json;
import dev.weft.internal.io.JsonValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A LoRA adapter as PEFT lays it out: a folder with {@code adapter_config.json} and {@code adapter_model.safetensors}.
 *
 * @param alpha what, over the rank, scales the updates
 * @param dropout the share of their inputs that the updates drop in training
 * @param targets the products that are wrapped
 * @param wholeModules the modules that were trained whole
 * @param rowPerInput whether the model's own matrices have a row for each input
 * @param weights by their names in the model, as in {@code query.lora_A.weight}
 */
public record PeftAdapter(
        int rank,
        double alpha,
        double dropout,
        List<String> targets,
        List<String> wholeModules,
        boolean rowPerInput,
        Map<String, NdArray> weights) {
    private static final String CONFIG = "adapter_config.json";
    private static final String WEIGHTS = "adapter_model.safetensors";
    private static final String PREFIX = "base_model.model.";
    private static final String FIRST_FACTOR = ".lora_A.weight";

    /** With any of these set, the weights mean something other than a plain update at one scale. */
    private static final List<String> VARIANTS = List.of(
            "use_dora", "use_qalora", "rank_pattern", "alpha_pattern", "alora_invocation_tokens", "layer_replication");

    /** Reads a folder. A variant of LoRA that computes something else is refused by name. */
    public static PeftAdapter read(Path folder) throws IOException {
        Map<String, NdArray> weights = new LinkedHashMap<>();
        Safetensors.read(folder.resolve(WEIGHTS))
                .arrays()
                .forEach((name, value) ->
                        weights.put(name.startsWith(PREFIX) ? name.substring(PREFIX.length()) : name, value));
        return ByteSource.read(
                folder.resolve(CONFIG), source -> of(Json.parse(source.stream().readAllBytes(), "the file"), weights));
    }

    private static PeftAdapter of(JsonValue config, Map<String, NdArray> weights) {
        String type = config.get("peft_type").asString();
        if (!type.equals("LORA")) {
            throw new UnsupportedModelException("the adapter is of the type " + type + ", and Weft has only LORA");
        }
        for (String variant : VARIANTS) {
            if (isSet(config, variant)) {
                throw new UnsupportedModelException(
                        "the adapter sets " + variant + ", which Weft lacks. Merge it into its model with PEFT.");
            }
        }
        int rank = config.get("r").asInt();
        List<String> targets = weights.keySet().stream()
                .filter(name -> name.endsWith(FIRST_FACTOR))
                .map(name -> name.substring(0, name.length() - FIRST_FACTOR.length()))
                .toList();
        for (String target : targets) {
            NdArray factor = weights.get(target + FIRST_FACTOR);
            if (factor == null || factor.rank() != 2 || factor.dim(0) != rank || rank < 1) {
                throw new InvalidInputException(
                        "the rank is " + rank + ", which the weights of '" + target + "' do not have");
            }
        }
        // Rank-stabilised LoRA divides by the root of the rank, which is the same as a larger alpha.
        double alpha = config.get("lora_alpha").asDouble() * (isSet(config, "use_rslora") ? Math.sqrt(rank) : 1);
        List<String> whole =
                config.has("modules_to_save") ? config.get("modules_to_save").list(JsonValue::asString) : List.of();
        double dropout = config.has("lora_dropout") ? config.get("lora_dropout").asDouble() : 0;
        return new PeftAdapter(rank, alpha, dropout, targets, whole, isSet(config, "fan_in_fan_out"), weights);
    }

    private static boolean isSet(JsonValue config, String key) {
        return config.has(key)
                && !List.of(false, Map.of(), List.of()).contains(config.get(key).value());
    }

    /** Writes the two files, each atomically, and makes the folder if need be. */
    public void write(Path folder) throws IOException {
        Map<String, Object> config = new LinkedHashMap<>();
        config.put("peft_type", "LORA");
        config.put("r", rank);
        config.put("lora_alpha", alpha);
        config.put("lora_dropout", dropout);
        config.put("target_modules", targets);
        config.put("fan_in_fan_out", rowPerInput);
        if (!wholeModules.isEmpty()) {
            config.put("modules_to_save", wholeModules);
        }
        Map<String, NdArray> named = new LinkedHashMap<>();
        weights.forEach((name, value) -> named.put(PREFIX + name, value));
        Files.createDirectories(folder);
        Safetensors.write(folder.resolve(WEIGHTS), named, Map.of("format", "pt"));
        AtomicFile.write(folder.resolve(CONFIG), out -> out.write(Json.outline(config)));
    }
}
