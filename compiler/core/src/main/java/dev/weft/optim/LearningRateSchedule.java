package dev.weft.optim;

import dev.weft.Tensor;
import dev.weft.error.InvalidInputException;
import java.util.function.UnaryOperator;

/**
 * A factor on the learning rate that follows the count of an optimiser's updates. It is computed within the step, and so
 * resumes from a checkpoint with that count. The shapes are those of transformers' schedules.
 */
@FunctionalInterface
public interface LearningRateSchedule {
    /** Records the factor, given how many updates came before this one. Both are f64 scalars. */
    Tensor factor(Tensor updates);

    /** Rises evenly from 0 to 1 over so many updates, and stays there. */
    static LearningRateSchedule warmUp(long steps) {
        if (steps < 0) {
            throw new InvalidInputException("warmUp: the number of steps must be 0 or more, not " + steps);
        }
        return updates ->
                steps == 0 ? updates.onesLike() : updates.div((double) steps).minimum(1);
    }

    /** Warms up, and then falls evenly, to be 0 once the total number of updates is done. */
    static LearningRateSchedule linear(long warmUpSteps, long totalSteps) {
        return falling("linear", warmUpSteps, totalSteps, progress -> progress.rsub(1));
    }

    /** Warms up, and then falls along half a cosine, to be 0 once the total number of updates is done. */
    static LearningRateSchedule cosine(long warmUpSteps, long totalSteps) {
        return falling(
                "cosine",
                warmUpSteps,
                totalSteps,
                progress -> progress.mul(Math.PI).cos().add(1).mul(0.5));
    }

    private static LearningRateSchedule falling(String name, long warmUp, long total, UnaryOperator<Tensor> curve) {
        if (warmUp < 0 || total < Math.max(1, warmUp)) {
            throw new InvalidInputException(name + ": needs a total of 1 step or more, and a warm-up from 0 to that"
                    + " total, not a warm-up of " + warmUp + " and a total of " + total);
        }
        return updates -> {
            Tensor progress = updates.sub(warmUp).div((double) Math.max(1, total - warmUp));
            Tensor fall = updates.lt(total).choose(curve.apply(progress), 0);
            return updates.lt(warmUp).choose(warmUp(warmUp).factor(updates), fall);
        };
    }
}
