package dev.weft.springai;

import dev.weft.Device;
import dev.weft.text.LanguageModel;
import io.micrometer.observation.ObservationRegistry;
import java.io.IOException;
import java.nio.file.Path;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.model.SpringAIModelProperties;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/**
 * Gives an application a chat model once {@code spring.ai.weft.chat.model} names one. It runs on the application's
 * {@link Device} bean, or else on the CPU.
 */
@AutoConfiguration
@ConditionalOnClass(ChatModel.class)
@ConditionalOnProperty(prefix = WeftChatProperties.PREFIX, name = "model")
@ConditionalOnProperty(name = SpringAIModelProperties.CHAT_MODEL, havingValue = "weft", matchIfMissing = true)
@EnableConfigurationProperties(WeftChatProperties.class)
public final class WeftChatAutoConfiguration {
    WeftChatAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    LanguageModel weftLanguageModel(WeftChatProperties properties, ObjectProvider<Device> device) throws IOException {
        return LanguageModel.load(
                Path.of(properties.model()), properties.loading().device(device.getIfAvailable(Device::cpu)));
    }

    @Bean
    @ConditionalOnMissingBean
    WeftSpringChatModel weftChatModel(
            LanguageModel model, WeftChatProperties properties, ObjectProvider<ObservationRegistry> observations) {
        return new WeftSpringChatModel(
                model, properties.writing(), observations.getIfUnique(() -> ObservationRegistry.NOOP));
    }
}
