package dev.weft.optim;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What an {@link OptimizerBuilder} held when it built an optimiser. */
record Settings(
        UpdateRule rule,
        double learningRate,
        LearningRateSchedule schedule,
        WeightDecay decay,
        Predicate<String> decayed,
        List<ParameterGroup> groups,
        double maxNorm,
        long runsPerUpdate,
        NonFinite nonFinite,
        LossScale.@Nullable Policy scaling) {}
