package dev.weft.optim;

import dev.weft.State;
import dev.weft.error.InvalidInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The settings that all optimisers have. Each method changes this builder and returns it; an optimiser that is already
 * built keeps its settings.
 *
 * @param <B> the builder's own class
 */
public abstract sealed class OptimizerBuilder<B extends OptimizerBuilder<B>> permits Sgd, Adam, RmsProp {
    private final double learningRate;
    private final List<ParameterGroup> groups = new ArrayList<>();
    private WeightDecay decay = WeightDecay.NONE;
    private Predicate<String> decays = name -> true;
    private LearningRateSchedule schedule = LearningRateSchedule.warmUp(0);
    private double maxNorm = Double.POSITIVE_INFINITY;
    private long runsPerUpdate = 1;
    private NonFinite nonFinite = NonFinite.FAIL;
    private LossScale.@Nullable Policy scaling;

    OptimizerBuilder(double learningRate) {
        this.learningRate = nonNegative("the learning rate", learningRate);
    }

    /** Adds {@code factor * parameter} to each gradient: an L2 penalty, which is PyTorch's {@code weight_decay}. */
    public final B weightDecay(double factor) {
        decay = new WeightDecay(factor, false);
        return self();
    }

    /** Instead shrinks each parameter by {@code learningRate * factor} of itself before the update, as AdamW does. */
    public final B decoupledWeightDecay(double factor) {
        decay = new WeightDecay(factor, true);
        return self();
    }

    /** Limits weight decay, that of groups too, to the parameters whose names pass the test. */
    public final B decayOnly(Predicate<String> names) {
        decays = names;
        return self();
    }

    /** Adds a group of parameters with settings of their own. A parameter belongs to the first group that admits it. */
    public final B group(ParameterGroup group) {
        if (groups.stream().anyMatch(other -> other.name().equals(group.name()))) {
            throw new InvalidInputException("there are two groups called '" + group.name() + "'. Rename one.");
        }
        groups.add(group);
        return self();
    }

    /** Updates the parameters only in the last of every so many runs, along the mean of their gradients. */
    public final B accumulate(long runs) {
        if (runs < 1) {
            throw new InvalidInputException("accumulate: needs 1 run or more for each update, not " + runs);
        }
        runsPerUpdate = runs;
        return self();
    }

    /** Chooses what becomes of a step whose gradients are not finite. Loss scaling skips them whatever this says. */
    public final B onNonFinite(NonFinite policy) {
        nonFinite = policy;
        return self();
    }

    /** Multiplies the learning rate by a factor that follows the count of updates. */
    public final B schedule(LearningRateSchedule factor) {
        schedule = factor;
        return self();
    }

    /** Scales all gradients alike so that, as one vector, their length is at most this. */
    public final B clipGlobalNorm(double limit) {
        if (!(limit > 0)) {
            throw new InvalidInputException("the limit of the global norm must be above 0, not " + limit);
        }
        maxNorm = limit;
        return self();
    }

    /** As {@link #lossScaling(double, long)}, from 65,536 and with 2,000 steps, as in PyTorch. */
    public final B lossScaling() {
        return lossScaling(65_536, 2_000);
    }

    /**
     * Keeps small f16 gradients from vanishing: the loss is multiplied by a scale, and the gradients divided by it. A
     * step whose gradients are not finite is skipped and halves the scale; so many good steps in a row double it.
     */
    public final B lossScaling(double initialScale, long growthInterval) {
        scaling = new LossScale.Policy(initialScale, growthInterval);
        return self();
    }

    /** Returns an optimiser, with fresh moments, for f32 or f64 parameters by name. */
    public final Optimizer build(Map<String, ? extends State<?>> parameters) {
        return new Optimizer(
                parameters,
                new Settings(
                        rule(),
                        learningRate,
                        schedule,
                        decay,
                        decays,
                        List.copyOf(groups),
                        maxNorm,
                        runsPerUpdate,
                        nonFinite,
                        scaling));
    }

    final boolean accumulates() {
        return runsPerUpdate > 1;
    }

    abstract B self();

    abstract UpdateRule rule();

    static double nonNegative(String what, double value) {
        if (!(value >= 0) || Double.isInfinite(value)) {
            throw new InvalidInputException(what + " must be finite and 0 or more, not " + value);
        }
        return value;
    }

    static double belowOne(String what, double value) {
        if (!(value >= 0 && value < 1)) {
            throw new InvalidInputException(what + " must be at least 0 and below 1, not " + value);
        }
        return value;
    }
}
