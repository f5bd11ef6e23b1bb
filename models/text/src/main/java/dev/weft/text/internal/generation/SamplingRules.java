package dev.weft.text.internal.generation;

import dev.weft.error.InvalidInputException;

/** How a token is chosen from logits. Each setting has a value that switches it off: 0, or 1 for top-p and repetition. */
public record SamplingRules(
        double temperature,
        int topK,
        double topP,
        double minP,
        double repetitionPenalty,
        double presencePenalty,
        double frequencyPenalty) {
    public static final SamplingRules GREEDY = new SamplingRules(0, 0, 1, 0, 1, 0, 0);

    public SamplingRules {
        require(temperature >= 0 && Double.isFinite(temperature), "temperature", temperature, "0 or more");
        require(topK >= 0, "top-k", topK, "0 or more");
        require(topP >= 0 && topP <= 1, "top-p", topP, "from 0 to 1");
        require(minP >= 0 && minP <= 1, "min-p", minP, "from 0 to 1");
        require(
                repetitionPenalty > 0 && Double.isFinite(repetitionPenalty),
                "repetition penalty",
                repetitionPenalty,
                "above 0");
        require(Double.isFinite(presencePenalty), "presence penalty", presencePenalty, "finite");
        require(Double.isFinite(frequencyPenalty), "frequency penalty", frequencyPenalty, "finite");
    }

    private static void require(boolean valid, String setting, Number value, String range) {
        if (!valid) {
            throw new InvalidInputException("the " + setting + " must be " + range + ", not " + value);
        }
    }
}
