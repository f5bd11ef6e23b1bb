package dev.weft.springai;

import dev.weft.Device;
import dev.weft.text.Embedder;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.model.SpringAIModelProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/**
 * Gives an application an embedding model once {@code spring.ai.weft.embedding.model} names one. It runs on the
 * application's {@link Device} bean, or else on the CPU.
 */
@AutoConfiguration
@ConditionalOnClass(EmbeddingModel.class)
@ConditionalOnProperty(prefix = WeftEmbeddingProperties.PREFIX, name = "model")
@ConditionalOnProperty(name = SpringAIModelProperties.EMBEDDING_MODEL, havingValue = "weft", matchIfMissing = true)
@EnableConfigurationProperties(WeftEmbeddingProperties.class)
public final class WeftEmbeddingAutoConfiguration {
    WeftEmbeddingAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    Embedder weftEmbedder(WeftEmbeddingProperties properties, ObjectProvider<Device> device) throws IOException {
        Embedder loaded = Embedder.load(Path.of(properties.model()), device.getIfAvailable(Device::cpu));
        Embedder cut = loaded.withMaxTokens(Objects.requireNonNullElse(properties.maxTokens(), loaded.maxTokens()));
        return cut.withPrompts(
                Objects.requireNonNullElse(
                        properties.queryPrompt(), cut.forQueries().prompt()),
                Objects.requireNonNullElse(
                        properties.documentPrompt(), cut.forDocuments().prompt()));
    }

    @Bean
    @ConditionalOnMissingBean
    WeftSpringEmbeddingModel weftEmbeddingModel(Embedder embedder, ObjectProvider<ObservationRegistry> observations) {
        return new WeftSpringEmbeddingModel(embedder, observations.getIfUnique(() -> ObservationRegistry.NOOP));
    }
}
