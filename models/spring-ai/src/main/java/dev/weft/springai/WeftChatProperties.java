package dev.weft.springai;

import dev.weft.array.BlockFormat;
import dev.weft.text.GenerationOptions;
import dev.weft.text.LanguageModelOptions;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The settings under {@code spring.ai.weft.chat}. Sampling is by default as the model's files recommend.
 *
 * @param model A GGUF file, a model's folder, or its name in the local cache of the Hugging Face hub.
 * @param quantise The format to which weights of floats are rounded as they load.
 * @param contextLength The most tokens of a prompt and its answer. By default, the model's own limit.
 * @param temperature What divides the logits. 0 always takes the likeliest token.
 * @param topK How many of the likeliest tokens are drawn from.
 * @param topP The probability that the tokens which are drawn from add up to.
 * @param maxTokens The most tokens of an answer. By default, 4,096.
 */
@ConfigurationProperties(WeftChatProperties.PREFIX)
public record WeftChatProperties(
        String model,
        @Nullable BlockFormat quantise,
        @Nullable Integer contextLength,
        @Nullable Double temperature,
        @Nullable Integer topK,
        @Nullable Double topP,
        @Nullable Integer maxTokens) {
    static final String PREFIX = "spring.ai.weft.chat";

    LanguageModelOptions loading() {
        LanguageModelOptions options = LanguageModelOptions.defaults();
        options = quantise == null ? options : options.quantise(quantise);
        return contextLength == null ? options : options.contextLength(contextLength);
    }

    GenerationOptions writing() {
        GenerationOptions options = GenerationOptions.defaults();
        options = temperature == null ? options : options.temperature(temperature);
        options = topK == null ? options : options.topK(topK);
        options = topP == null ? options : options.topP(topP);
        return maxTokens == null ? options : options.maxTokens(maxTokens);
    }
}
