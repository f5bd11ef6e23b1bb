package dev.weft.text.internal.generation;

import dev.weft.error.InvalidInputException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** Chooses the tokens of one answer. Its steps are in transformers' order: penalties, temperature, top-k, top-p, min-p. */
public final class TokenSampler {
    /** A token this far below the best, after the temperature, is less likely than it by a factor of 10^13. */
    private static final float NEGLIGIBLE_GAP = 30;

    private final SamplingRules rules;
    private final SplittableRandom random;
    private final BitSet seen = new BitSet();
    private final Map<Integer, Integer> timesChosen = new HashMap<>();

    /** Each has the bits of its gap to the best token above its number, so the likelier of two is the smaller. */
    private long[] candidates = {};

    public TokenSampler(SamplingRules rules, int[] prompt, SplittableRandom random) {
        this.rules = rules;
        this.random = random;
        for (int id : prompt) {
            seen.set(id);
        }
    }

    /** Returns the first of the largest logits. */
    public static int likeliest(float[] logits) {
        int best = 0;
        float largest = Float.NEGATIVE_INFINITY;
        for (int id = 0; id < logits.length; id++) {
            // Written so that a NaN enters too.
            if (!(logits[id] <= largest)) {
                best = id;
                largest = logits[id];
                if (Float.isNaN(largest)) {
                    break;
                }
            }
        }
        if (!Float.isFinite(largest)) {
            throw new InvalidInputException("the model's best logit is " + largest
                    + ", so it has no next token. Its weights are damaged, or too large for an f16 cache.");
        }
        return best;
    }

    /** Chooses a token, and may overwrite the logits. */
    public int choose(float[] logits) {
        penalise(logits);
        int best = likeliest(logits);
        int id = rules.temperature() == 0 ? best : draw(logits, logits[best]);
        seen.set(id);
        timesChosen.merge(id, 1, Integer::sum);
        return id;
    }

    /** Repetition counts the prompt too, as in transformers. The other two count the answer alone, as OpenAI's do. */
    private void penalise(float[] logits) {
        float repetition = (float) rules.repetitionPenalty();
        if (repetition != 1) {
            seen.stream()
                    .forEach(id -> logits[id] = logits[id] < 0 ? logits[id] * repetition : logits[id] / repetition);
        }
        if (rules.presencePenalty() != 0 || rules.frequencyPenalty() != 0) {
            timesChosen.forEach(
                    (id, times) -> logits[id] -= (float) (rules.presencePenalty() + times * rules.frequencyPenalty()));
        }
    }

    private int draw(float[] logits, float best) {
        int count = collect(logits, best);
        if (rules.topK() > 0 && rules.topK() < count) {
            count = keepLikeliest(count, rules.topK(), Double.POSITIVE_INFINITY);
        }
        if (rules.topP() < 1) {
            count = keepLikeliest(count, count, rules.topP() * totalWeight(count));
        }
        if (rules.minP() > 0) {
            count = keepAtLeast(count, rules.minP());
        }
        double rest = random.nextDouble() * totalWeight(count);
        for (int i = 0; i < count - 1; i++) {
            rest -= weight(candidates[i]);
            if (rest < 0) {
                return (int) candidates[i];
            }
        }
        return (int) candidates[count - 1];
    }

    private int collect(float[] logits, float best) {
        if (candidates.length < logits.length) {
            candidates = new long[logits.length];
        }
        int count = 0;
        for (int id = 0; id < logits.length; id++) {
            float gap = Math.abs((float) ((best - logits[id]) / rules.temperature()));
            if (gap < NEGLIGIBLE_GAP) {
                candidates[count++] = (long) Float.floatToRawIntBits(gap) << Integer.SIZE | id;
            }
        }
        return count;
    }

    /** Takes from a heap until it has enough tokens or weight. Sorting a whole vocabulary would cost a third of a step. */
    private int keepLikeliest(int count, int enoughTokens, double enoughWeight) {
        for (int parent = count / 2 - 1; parent >= 0; parent--) {
            sink(parent, count);
        }
        int left = count;
        double weight = 0;
        do {
            long likeliest = candidates[0];
            candidates[0] = candidates[--left];
            candidates[left] = likeliest;
            sink(0, left);
            weight += weight(likeliest);
        } while (count - left < enoughTokens && weight < enoughWeight);
        System.arraycopy(candidates, left, candidates, 0, count - left);
        return count - left;
    }

    private void sink(int start, int heapSize) {
        long sinking = candidates[start];
        int place = start;
        for (int child = 2 * place + 1; child < heapSize; child = 2 * place + 1) {
            int smaller = child + 1 < heapSize && candidates[child + 1] < candidates[child] ? child + 1 : child;
            if (candidates[smaller] > sinking) {
                break;
            }
            candidates[place] = candidates[smaller];
            place = smaller;
        }
        candidates[place] = sinking;
    }

    private int keepAtLeast(int count, double leastWeight) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            if (weight(candidates[i]) >= leastWeight) {
                candidates[kept++] = candidates[i];
            }
        }
        return kept;
    }

    private double totalWeight(int count) {
        double total = 0;
        for (int i = 0; i < count; i++) {
            total += weight(candidates[i]);
        }
        return total;
    }

    /** Returns a candidate's probability over the best token's. */
    private static double weight(long candidate) {
        return Math.exp(-Float.intBitsToFloat((int) (candidate >> Integer.SIZE)));
    }
}
