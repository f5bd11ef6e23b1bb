package dev.weft.text.internal.encoder;

import dev.weft.text.internal.folder.Config;

/** How a row of logits becomes scores. */
public enum ScoreFunction {
    /** The labels exclude each other. */
    SOFTMAX,
    /** Each label applies or not. */
    SIGMOID,
    /** The logits are the scores. */
    IDENTITY;

    /** Returns the function that transformers' pipeline applies for a classifier of texts. */
    public static ScoreFunction ofClassifier(Config config, int labels) {
        return switch (config.get("problem_type").asString("")) {
            case "regression" -> IDENTITY;
            case "multi_label_classification" -> SIGMOID;
            default -> labels == 1 ? SIGMOID : SOFTMAX;
        };
    }

    /** Returns the function that a cross-encoder's settings name, which is the sigmoid if they name none. */
    public static ScoreFunction ofReranker(Config activation) {
        return switch (NamedActivation.of(activation, NamedActivation.SIGMOID)) {
            case IDENTITY -> IDENTITY;
            case SIGMOID -> SIGMOID;
            default -> throw activation.unsupported("A reranker's score is its logit, or the sigmoid of that.");
        };
    }

    public float[] apply(float[] logits) {
        double largest = Double.NEGATIVE_INFINITY;
        for (float logit : logits) {
            largest = Math.max(largest, logit);
        }
        double total = 0;
        for (float logit : logits) {
            total += Math.exp(logit - largest);
        }
        float[] scores = new float[logits.length];
        for (int i = 0; i < logits.length; i++) {
            scores[i] = switch (this) {
                case SOFTMAX -> (float) (Math.exp(logits[i] - largest) / total);
                case SIGMOID -> (float) (1 / (1 + Math.exp(-logits[i])));
                case IDENTITY -> logits[i];
            };
        }
        return scores;
    }
}
