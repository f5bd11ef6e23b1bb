package dev.weft.springai;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.model.tool.DefaultToolCallingChatOptions;
import org.springframework.ai.model.tool.StructuredOutputChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;

/**
 * Options with room for a schema and for tools. A chat client drops what a model's options have no room for, so its
 * tools would never reach the model that must refuse them.
 */
final class WeftChatOptions extends DefaultToolCallingChatOptions implements StructuredOutputChatOptions {
    private final @Nullable String outputSchema;

    private WeftChatOptions(ToolCallingChatOptions rest, @Nullable String outputSchema) {
        super(
                rest.getToolCallbacks(),
                rest.getToolContext(),
                rest.getModel(),
                rest.getFrequencyPenalty(),
                rest.getMaxTokens(),
                rest.getPresencePenalty(),
                rest.getStopSequences(),
                rest.getTemperature(),
                rest.getTopK(),
                rest.getTopP());
        this.outputSchema = outputSchema;
    }

    static WeftChatOptions of(String model) {
        return new OptionsBuilder().model(model).build();
    }

    @Override
    public @Nullable String getOutputSchema() {
        return outputSchema;
    }

    @Override
    public OptionsBuilder mutate() {
        return new OptionsBuilder().combineWith(super.mutate()).outputSchema(outputSchema);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WeftChatOptions options
                && super.equals(options)
                && Objects.equals(outputSchema, options.outputSchema);
    }

    @Override
    public int hashCode() {
        return Objects.hash(super.hashCode(), outputSchema);
    }

    static final class OptionsBuilder extends DefaultToolCallingChatOptions.Builder<OptionsBuilder>
            implements StructuredOutputChatOptions.Builder<OptionsBuilder> {
        private @Nullable String outputSchema;

        @Override
        public OptionsBuilder outputSchema(@Nullable String schema) {
            this.outputSchema = schema;
            return this;
        }

        @Override
        public OptionsBuilder combineWith(ChatOptions.Builder<?> other) {
            if (other.build() instanceof StructuredOutputChatOptions given && given.getOutputSchema() != null) {
                this.outputSchema = given.getOutputSchema();
            }
            return super.combineWith(other);
        }

        @Override
        public WeftChatOptions build() {
            return new WeftChatOptions(super.build(), outputSchema);
        }
    }
}
