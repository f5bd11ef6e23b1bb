package dev.weft.text;

import dev.weft.error.InvalidInputException;
import dev.weft.text.internal.generation.SamplingRules;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a language model writes: {@code GenerationOptions.defaults().temperature(0.7).maxTokens(200)}. Each method returns
 * a changed copy. A sampling setting that is not given is the one that the model's files recommend, or else is off.
 */
public final class GenerationOptions {
    /** A small model may repeat itself without end, and a context may have room for hours of that. */
    private static final int USUAL_MAX_TOKENS = 4096;

    private @Nullable Double temperature;
    private @Nullable Integer topK;
    private @Nullable Double topP;
    private @Nullable Double minP;
    private @Nullable Double repetitionPenalty;
    private double presencePenalty;
    private double frequencyPenalty;

    @Nullable
    Long seed;

    int maxTokens = USUAL_MAX_TOKENS;
    List<String> stops = List.of();
    BooleanSupplier cancelled = () -> false;

    @Nullable
    JsonSchema schema;

    private GenerationOptions() {}

    /** Returns the options under which a model writes as its files recommend, for at most 4,096 tokens. */
    public static GenerationOptions defaults() {
        return new GenerationOptions();
    }

    /** Divides the logits by a number. 0 always takes the likeliest token, and 1 draws as the model predicts. */
    public GenerationOptions temperature(double divisor) {
        return with(copy -> copy.temperature = divisor);
    }

    /** Draws only among this many of the likeliest tokens. 0 is no limit. */
    public GenerationOptions topK(int count) {
        return with(copy -> copy.topK = count);
    }

    /** Draws only among the fewest tokens whose probabilities add up to this. 1 is no limit. */
    public GenerationOptions topP(double probability) {
        return with(copy -> copy.topP = probability);
    }

    /** Draws only among tokens that have at least this share of the likeliest one's probability. 0 is no limit. */
    public GenerationOptions minP(double share) {
        return with(copy -> copy.minP = share);
    }

    /** Makes tokens of the prompt and the answer less likely to come again, by a factor on their logits. 1 is none. */
    public GenerationOptions repetitionPenalty(double factor) {
        return with(copy -> copy.repetitionPenalty = factor);
    }

    /** Subtracts from the logit of each token that the answer already has. */
    public GenerationOptions presencePenalty(double amount) {
        return with(copy -> copy.presencePenalty = amount);
    }

    /** Subtracts from the logit of a token for each time that the answer already has it. */
    public GenerationOptions frequencyPenalty(double amount) {
        return with(copy -> copy.frequencyPenalty = amount);
    }

    /** Makes the draws repeatable. Without a seed, each call draws anew. */
    public GenerationOptions seed(long value) {
        return with(copy -> copy.seed = value);
    }

    /** Limits the number of new tokens. */
    public GenerationOptions maxTokens(int count) {
        if (count < 0) {
            throw new InvalidInputException("the most new tokens must be 0 or more, not " + count);
        }
        return with(copy -> copy.maxTokens = count);
    }

    /** Ends the text before the first of these strings, in place of any that were set before. */
    public GenerationOptions stopAt(String... strings) {
        if (List.of(strings).contains("")) {
            throw new InvalidInputException("a stop string cannot be empty");
        }
        return with(copy -> copy.stops = List.of(strings));
    }

    /**
     * Makes the answer a JSON value that satisfies a schema. Where tokens run short, the value is closed in time, and
     * the reason for stopping says so. Stop strings do not apply to it, so only cancelling leaves it unfinished.
     */
    public GenerationOptions schema(JsonSchema wanted) {
        return with(copy -> copy.schema = Objects.requireNonNull(wanted));
    }

    /** Stops once this condition or an earlier one holds. The writing thread asks it before each new token and each part of the prompt. */
    public GenerationOptions cancelWhen(BooleanSupplier condition) {
        BooleanSupplier earlier = cancelled;
        return with(copy -> copy.cancelled = () -> earlier.getAsBoolean() || condition.getAsBoolean());
    }

    SamplingRules rules(SamplingRules recommended) {
        return new SamplingRules(
                Objects.requireNonNullElse(temperature, recommended.temperature()),
                Objects.requireNonNullElse(topK, recommended.topK()),
                Objects.requireNonNullElse(topP, recommended.topP()),
                Objects.requireNonNullElse(minP, recommended.minP()),
                Objects.requireNonNullElse(repetitionPenalty, recommended.repetitionPenalty()),
                presencePenalty,
                frequencyPenalty);
    }

    private GenerationOptions with(Consumer<GenerationOptions> change) {
        GenerationOptions copy = new GenerationOptions();
        copy.temperature = temperature;
        copy.topK = topK;
        copy.topP = topP;
        copy.minP = minP;
        copy.repetitionPenalty = repetitionPenalty;
        copy.presencePenalty = presencePenalty;
        copy.frequencyPenalty = frequencyPenalty;
        copy.seed = seed;
        copy.maxTokens = maxTokens;
        copy.stops = stops;
        copy.schema = schema;
        copy.cancelled = cancelled;
        change.accept(copy);
        // The rules refuse a value that is out of range, and should do so where it is given.
        copy.rules(SamplingRules.GREEDY);
        return copy;
    }
}
