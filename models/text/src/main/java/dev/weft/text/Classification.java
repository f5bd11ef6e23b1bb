package dev.weft.text;

import dev.weft.text.internal.encoder.ScoreFunction;
import java.util.List;

/**
 * What a classifier makes of a text or a token. The arrays follow {@link TextClassifier#labels()}.
 *
 * @param label the label with the highest score
 * @param score that label's score
 * @param scores the score of each label: the softmax of the logits, or their sigmoids where several labels may apply
 * @param logits the model's output
 */
public record Classification(String label, float score, float[] scores, float[] logits) {
    static Classification of(float[] logits, ScoreFunction function, List<String> labels) {
        int best = 0;
        for (int i = 1; i < logits.length; i++) {
            best = logits[i] > logits[best] ? i : best;
        }
        float[] scores = function.apply(logits);
        return new Classification(labels.get(best), scores[best], scores, logits);
    }

    @Override
    public String toString() {
        return label + " " + score;
    }
}
