package dev.weft.optim;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Some parameters with settings of their own: {@code ParameterGroup.of("head", name -> name.startsWith("head.")).learningRate(1e-3)}.
 * What it does not set is the optimiser's. Each method returns a changed copy.
 */
public final class ParameterGroup {
    private final String name;
    private final Predicate<String> members;
    private final OptionalDouble learningRate;
    private final @Nullable WeightDecay decay;

    private ParameterGroup(
            String name, Predicate<String> members, OptionalDouble learningRate, @Nullable WeightDecay decay) {
        this.name = name;
        this.members = members;
        this.learningRate = learningRate;
        this.decay = decay;
    }

    /** Returns a group of the parameters whose names pass the test. Its own name appears in messages and checkpoints. */
    public static ParameterGroup of(String name, Predicate<String> members) {
        return new ParameterGroup(name, members, OptionalDouble.empty(), null);
    }

    /** Gives the group its own learning rate. A schedule multiplies it as it does the optimiser's. */
    public ParameterGroup learningRate(double value) {
        return new ParameterGroup(
                name, members, OptionalDouble.of(OptimizerBuilder.nonNegative("the learning rate", value)), decay);
    }

    /** Gives the group its own {@link OptimizerBuilder#weightDecay}. */
    public ParameterGroup weightDecay(double factor) {
        return new ParameterGroup(name, members, learningRate, new WeightDecay(factor, false));
    }

    /** Gives the group its own {@link OptimizerBuilder#decoupledWeightDecay}. */
    public ParameterGroup decoupledWeightDecay(double factor) {
        return new ParameterGroup(name, members, learningRate, new WeightDecay(factor, true));
    }

    String name() {
        return name;
    }

    boolean admits(String parameter) {
        return members.test(parameter);
    }

    OptionalDouble ownLearningRate() {
        return learningRate;
    }

    Optional<WeightDecay> ownDecay() {
        return Optional.ofNullable(decay);
    }
}
