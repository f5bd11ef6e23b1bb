package dev.weft.optim;

import dev.weft.AbstractTensor;
import dev.weft.Graph;
import dev.weft.Losses;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Records the update of parameters into a graph, so that each run of its program is one training step. {@link Sgd},
 * {@link Adam} and {@link RmsProp} build one.
 *
 * <p>Everything that changes is {@link State}: a step that fails changes nothing, and several programs may share one
 * optimiser.
 */
public final class Optimizer {
    /** PyTorch adds this to the norm that it divides by. */
    private static final double CLIP_EPSILON = 1e-6;

    /** Sorted, because the order of the global norm's sum must not change with a map's order from JVM to JVM. */
    private final Map<String, State<Tensor>> parameters = new TreeMap<>();

    private final Map<String, TrainedParameter> trained = new TreeMap<>();
    private final Map<String, State<Tensor>> states = new LinkedHashMap<>();
    private final State<Tensor> steps = State.of("optimizer.step", NdArray.scalar(0L));
    private final Settings settings;
    private final Groups groups;
    private final GradientGuard guard;
    private final @Nullable LossScale lossScale;
    private final @Nullable Accumulator accumulator;

    Optimizer(Map<String, ? extends State<?>> given, Settings settings) {
        if (given.isEmpty()) {
            throw new InvalidInputException("an optimiser needs at least one parameter");
        }
        given.forEach((name, parameter) -> parameters.put(name, parameter.untyped()));
        this.settings = settings;
        this.groups = new Groups(settings, parameters.keySet());
        boolean overflowsOnPurpose = settings.scaling() != null && settings.nonFinite() == NonFinite.FAIL;
        this.guard = new GradientGuard(overflowsOnPurpose ? NonFinite.APPLY : settings.nonFinite());
        this.lossScale = settings.scaling() == null ? null : new LossScale(settings.scaling());
        this.accumulator = settings.runsPerUpdate() == 1 ? null : new Accumulator(settings.runsPerUpdate(), parameters);
        parameters.forEach((name, state) -> trained.put(
                name, new TrainedParameter(name, state, settings.rule(), groups.rateOf(name), groups.decayOf(name))));
        keep(groups.states());
        keep(List.of(steps));
        keep(guard.states());
        keep(lossScale == null ? List.of() : lossScale.states());
        keep(accumulator == null ? List.of() : accumulator.states());
        trained.values().forEach(parameter -> keep(parameter.moments()));
    }

    /**
     * Records one step that lowers a loss of one element: {@code apply(gradients(loss))}. Where gradients accumulate, a run's
     * weight is {@link Losses#labelsCounted}, if the loss has such a count.
     */
    public void minimize(AbstractTensor<?> loss) {
        Map<String, Tensor> gradients = gradients(loss);
        Losses.labelsCounted(loss).ifPresentOrElse(count -> apply(gradients, count), () -> apply(gradients));
    }

    /** Returns the loss's gradient for each parameter, by name. Loss scaling is applied and undone within. */
    public Map<String, Tensor> gradients(AbstractTensor<?> loss) {
        Tensor objective = lossScale == null ? loss.untyped() : lossScale.scale(loss.untyped());
        List<Tensor> found = differentiate(objective);
        Map<String, Tensor> gradients = new LinkedHashMap<>();
        for (String name : parameters.keySet()) {
            Tensor gradient = found.get(gradients.size());
            gradients.put(name, lossScale == null ? gradient : lossScale.unscale(gradient));
        }
        return gradients;
    }

    /** Records one step from a gradient for each parameter, wherever those came from. */
    public void apply(Map<String, ? extends AbstractTensor<?>> gradients) {
        requireAll(gradients);
        apply(gradients, gradients.values().iterator().next().graph().constant(NdArray.scalar(1.0)));
    }

    /**
     * As {@link #apply(Map)}, with a scalar for how much this run counts among those whose gradients {@linkplain
     * OptimizerBuilder#accumulate accumulate}, such as the size of its batch.
     */
    public void apply(Map<String, ? extends AbstractTensor<?>> gradients, AbstractTensor<?> weight) {
        requireAll(gradients);
        if (weight.rank() > 0) {
            throw new InvalidInputException("apply: a run's weight must be a scalar, not " + weight);
        }
        Graph g = weight.graph();
        Tensor runWeight = weight.untyped().cast(DType.F64);
        Map<String, Gradient> used = new TreeMap<>();
        Map<String, Tensor> squaredNorms = new TreeMap<>();
        trained.forEach((name, parameter) -> {
            Tensor given = Objects.requireNonNull(gradients.get(name)).untyped();
            parameter.requireFit(given);
            Gradient gradient = accumulator == null
                    ? parameter.narrow(given)
                    : new Gradient.Dense(accumulator.mean(name, given, runWeight));
            used.put(name, gradient);
            squaredNorms.put(name, gradient.squaredNorm());
        });
        Tensor norm =
                squaredNorms.values().stream().reduce(Tensor::add).orElseThrow().sqrt();
        Condition admitted = guard.admit(squaredNorms, norm);
        Condition counts = lossScale == null ? admitted : lossScale.admit(norm);
        Condition happens = accumulator == null ? counts : accumulator.keep(used, runWeight, counts);
        Tensor number = g.read(steps).add(1);
        happens.assign(steps, number);
        TrainedParameter.Update update =
                new TrainedParameter.Update(number.cast(DType.F64), rateFactor(g), clipping(norm), happens);
        trained.forEach((name, parameter) -> parameter.update(Objects.requireNonNull(used.get(name)), update));
    }

    /** Records the f64 learning rate that a run of the graph uses, with the schedule's factor. */
    public Tensor learningRate(Graph g) {
        return g.read(groups.commonRate()).mul(rateFactor(g));
    }

    /** Returns the learning rate, without the schedule's factor. */
    public double learningRate() {
        return groups.commonRate().snapshot().getDouble(0);
    }

    /** Returns the learning rate of a {@link ParameterGroup} that has its own. */
    public double learningRate(String group) {
        return groups.ownRate(group).snapshot().getDouble(0);
    }

    /** Sets the learning rate of the following steps, but not those of groups with their own. No program needs recompiling. */
    public void setLearningRate(double value) {
        set(groups.commonRate(), value);
    }

    /** Sets the learning rate of a {@link ParameterGroup} that has its own. */
    public void setLearningRate(String group, double value) {
        set(groups.ownRate(group), value);
    }

    /** Returns how many steps have updated the parameters. Runs that were skipped, or only accumulated, do not count. */
    public long steps() {
        return steps.snapshot().getLong(0);
    }

    /** Returns how many runs {@link NonFinite#SKIP} has left out. */
    public long skippedSteps() {
        return guard.skippedSteps();
    }

    /** Returns how many runs' gradients have accumulated since the last update. */
    public long accumulatedRuns() {
        return accumulator == null ? 0 : accumulator.runs();
    }

    /** Makes the next run update the parameters however few have accumulated, as the last of an epoch should. */
    public void updateInNextRun() {
        if (accumulator != null) {
            accumulator.updateInNextRun();
        }
    }

    /** Returns all that a checkpoint must hold of this optimiser, under names that begin with {@code optimizer.}. */
    public Map<String, State<Tensor>> states() {
        return Collections.unmodifiableMap(states);
    }

    private List<Tensor> differentiate(Tensor loss) {
        Graph g = loss.graph();
        try {
            return g.grad(loss, parameters.values().stream().map(g::read).toList());
        } catch (InvalidInputException e) {
            // A state knows only the last part of its name, so ask again for each: first for none, which tests the
            // loss.
            g.grad(loss, List.of());
            parameters.forEach((name, parameter) -> requireGradient(loss, name, parameter));
            throw e;
        }
    }

    private static void requireGradient(Tensor loss, String name, State<Tensor> parameter) {
        try {
            loss.graph().grad(loss, loss.graph().read(parameter));
        } catch (InvalidInputException e) {
            throw new InvalidInputException(
                    "cannot train '" + name + "'; leave it out of the optimiser. " + e.getMessage(), e);
        }
    }

    private void requireAll(Map<String, ?> gradients) {
        if (!gradients.keySet().equals(parameters.keySet())) {
            throw new InvalidInputException("apply: the optimiser needs gradients for " + parameters.keySet()
                    + ", but was given " + new TreeSet<>(gradients.keySet()));
        }
    }

    private Tensor rateFactor(Graph g) {
        Tensor factor = settings.schedule().factor(g.read(steps).cast(DType.F64));
        if (factor.dtype() != DType.F64 || factor.rank() > 0) {
            throw new InvalidInputException("a schedule's factor must be an f64 scalar, not " + factor);
        }
        return factor;
    }

    private UnaryOperator<Tensor> clipping(Tensor norm) {
        if (Double.isInfinite(settings.maxNorm())) {
            return UnaryOperator.identity();
        }
        Tensor factor = norm.add(CLIP_EPSILON).rdiv(settings.maxNorm()).minimum(1);
        return gradient -> gradient.mul(factor.cast(gradient.dtype()));
    }

    private void keep(Collection<State<Tensor>> more) {
        more.forEach(state -> states.put(state.name(), state));
    }

    private static void set(State<Tensor> rate, double value) {
        rate.set(NdArray.scalar(OptimizerBuilder.nonNegative("the learning rate", value)));
    }
}
