package dev.weft.text.internal.generation;

import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a model's files say about generating with it: how to sample, and which tokens end an answer. */
public record GenerationAdvice(SamplingRules rules, Set<Integer> endTokens) {
    /** GGUF has room for too few end tokens, and converters often leave out the one that ends a turn. */
    public static final List<String> USUAL_END_TOKENS =
            List.of("<|endoftext|>", "<|end_of_text|>", "<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<end_of_turn>");

    /** transformers keeps this many candidates unless a model says otherwise. */
    private static final int USUAL_TOP_K = 50;

    public static GenerationAdvice of(ModelFolder folder) throws IOException {
        Config model = folder.config();
        Config advice = folder.optionalConfig("generation_config.json").orElse(model);
        boolean samples = advice.get("do_sample").asBoolean(false);
        SamplingRules rules = new SamplingRules(
                samples ? advice.get("temperature").asDouble(1) : 0,
                advice.get("top_k").asInt(samples ? USUAL_TOP_K : 0),
                advice.get("top_p").asDouble(1),
                advice.get("min_p").asDouble(0),
                advice.get("repetition_penalty").asDouble(1),
                0,
                0);
        Config ends = advice.get("eos_token_id")
                .or(model.get("eos_token_id"))
                .or(model.get("text_config").get("eos_token_id"));
        return new GenerationAdvice(rules, ids(ends.isList() ? ends.elements().stream() : Stream.of(ends)));
    }

    public static GenerationAdvice ofGguf(Config metadata) {
        SamplingRules rules = new SamplingRules(
                metadata.get("general.sampling.temp").asDouble(0),
                metadata.get("general.sampling.top_k").asInt(0),
                metadata.get("general.sampling.top_p").asDouble(1),
                metadata.get("general.sampling.min_p").asDouble(0),
                metadata.get("general.sampling.penalty_repeat").asDouble(1),
                0,
                0);
        return new GenerationAdvice(
                rules,
                ids(Stream.of("eos", "eot", "eom").map(end -> metadata.get("tokenizer.ggml." + end + "_token_id"))));
    }

    private static Set<Integer> ids(Stream<Config> values) {
        return values.filter(Config::isPresent).map(Config::asInt).collect(Collectors.toUnmodifiableSet());
    }
}
