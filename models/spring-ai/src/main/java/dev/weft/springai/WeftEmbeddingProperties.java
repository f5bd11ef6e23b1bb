package dev.weft.springai;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The settings under {@code spring.ai.weft.embedding}.
 *
 * @param model A model's folder, or its name in the local cache of the Hugging Face hub.
 * @param maxTokens Where to cut long texts. By default, where the model specifies.
 * @param queryPrompt What to put before each query. By default, what the model specifies.
 * @param documentPrompt What to put before each document. By default, what the model specifies.
 */
@ConfigurationProperties(WeftEmbeddingProperties.PREFIX)
public record WeftEmbeddingProperties(
        String model,
        @Nullable Integer maxTokens,
        @Nullable String queryPrompt,
        @Nullable String documentPrompt) {
    static final String PREFIX = "spring.ai.weft.embedding";
}
