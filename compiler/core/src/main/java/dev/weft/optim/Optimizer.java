package dev.weft.optim;

import dev.weft.AbstractTensor;
import dev.weft.Graph;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.util.Arrays;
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
    private static final String PREFIX = "optimizer.";

    /** PyTorch adds this to the norm that it divides by. */
    private static final double CLIP_EPSILON = 1e-6;

    private final Map<String, State<Tensor>> parameters = new LinkedHashMap<>();
    private final Map<String, State<Tensor>> states = new LinkedHashMap<>();
    private final UpdateRule rule;
    private final WeightDecay decay;
    private final double maxNorm;
    private final @Nullable LossScale lossScale;
    private final State<Tensor> rate;
    private final State<Tensor> steps = State.of(PREFIX + "step", NdArray.scalar(0L));

    Optimizer(
            Map<String, ? extends State<?>> given,
            UpdateRule rule,
            double learningRate,
            WeightDecay decay,
            double maxNorm,
            LossScale.@Nullable Policy scaling) {
        if (given.isEmpty()) {
            throw new InvalidInputException("an optimiser needs at least one parameter");
        }
        this.rule = rule;
        this.decay = decay;
        this.maxNorm = maxNorm;
        this.lossScale = scaling == null ? null : new LossScale(scaling);
        this.rate = State.of(PREFIX + "learning_rate", NdArray.scalar(learningRate));
        keep(rate);
        keep(steps);
        if (lossScale != null) {
            lossScale.states().forEach(this::keep);
        }
        // Sorted, because the order of the global norm's sum must not change with a map's order from JVM to JVM.
        new TreeMap<>(given).forEach((name, parameter) -> adopt(name, parameter.untyped()));
    }

    /** Records one step that lowers a loss of one element: {@code apply(gradients(loss))}. */
    public void minimize(AbstractTensor<?> loss) {
        apply(gradients(loss));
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
        Map<String, Tensor> checked = check(gradients);
        Tensor norm = globalNorm(checked.values());
        Graph g = norm.graph();
        Tensor finite = norm.lt(Double.POSITIVE_INFINITY);
        Tensor clip = norm.add(CLIP_EPSILON).rdiv(maxNorm).minimum(1);
        Tensor number = g.read(steps).add(1);
        assign(steps, number, finite);
        parameters.forEach((name, state) -> {
            Tensor parameter = g.read(state);
            Tensor gradient = Objects.requireNonNull(checked.get(name));
            if (Double.isFinite(maxNorm)) {
                gradient = gradient.mul(clip.cast(gradient.dtype()));
            }
            ParameterStep step = new ParameterStep(name, number, finite);
            Tensor descent = rule.descent(decay.penalise(name, gradient, parameter), step);
            assign(state, decay.shrink(name, parameter, step.learningRate()).sub(descent), finite);
        });
        if (lossScale != null) {
            lossScale.adapt(finite);
        }
    }

    /** Returns the learning rate. */
    public double learningRate() {
        return rate.snapshot().getDouble(0);
    }

    /** Sets the learning rate of the following steps. No program needs recompiling. */
    public void setLearningRate(double value) {
        rate.set(NdArray.scalar(OptimizerBuilder.nonNegative("the learning rate", value)));
    }

    /** Returns how many steps have updated the parameters. Those that loss scaling skipped do not count. */
    public long steps() {
        return steps.snapshot().getLong(0);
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

    private void adopt(String name, State<Tensor> parameter) {
        if (parameter.dtype() != DType.F32 && parameter.dtype() != DType.F64) {
            throw new InvalidInputException(
                    "parameter '" + name + "' is " + parameter.dtype()
                            + ", but an optimiser needs f32 or f64. For mixed precision, keep it in f32 and cast it to use it.");
        }
        parameters.put(name, parameter);
        for (String moment : rule.moments()) {
            keep(State.of(momentName(moment, name), NdArray.zeros(parameter.dtype(), parameter.shape())));
        }
    }

    private void keep(State<Tensor> state) {
        states.put(state.name(), state);
    }

    private static String momentName(String moment, String parameter) {
        return PREFIX + moment + "." + parameter;
    }

    private Map<String, Tensor> check(Map<String, ? extends AbstractTensor<?>> gradients) {
        if (!gradients.keySet().equals(parameters.keySet())) {
            throw new InvalidInputException("apply: the optimiser needs gradients for " + parameters.keySet()
                    + ", but was given " + new TreeSet<>(gradients.keySet()));
        }
        Map<String, Tensor> checked = new LinkedHashMap<>();
        parameters.forEach((name, parameter) -> {
            Tensor gradient = Objects.requireNonNull(gradients.get(name)).untyped();
            if (gradient.dtype() != parameter.dtype()
                    || gradient.shape().isDynamic()
                    || !Arrays.equals(gradient.shape().lengths(), parameter.shape())) {
                throw new InvalidInputException("apply: parameter '" + name + "' is " + parameter.dtype()
                        + Arrays.toString(parameter.shape()) + ", but its gradient is " + gradient);
            }
            checked.put(name, gradient);
        });
        return checked;
    }

    /** Without clipping or loss scaling nothing uses the norm, and so no run computes it. */
    private static Tensor globalNorm(Collection<Tensor> gradients) {
        return gradients.stream()
                .map(gradient -> gradient.square().sum().cast(DType.F64))
                .reduce(Tensor::add)
                .orElseThrow()
                .sqrt();
    }

    /** Returns what the state will hold. */
    private Tensor assign(State<Tensor> state, Tensor value, Tensor finite) {
        Graph g = value.graph();
        Tensor kept = lossScale == null ? value : finite.choose(value, g.read(state));
        g.assign(state, kept);
        return kept;
    }

    private final class ParameterStep implements UpdateRule.Step {
        private final String name;
        private final Tensor number;
        private final Tensor finite;

        ParameterStep(String name, Tensor number, Tensor finite) {
            this.name = name;
            this.number = number;
            this.finite = finite;
        }

        @Override
        public Tensor learningRate() {
            return number.graph().read(rate);
        }

        @Override
        public Tensor number() {
            return number.cast(DType.F64);
        }

        @Override
        public Tensor update(String moment, UnaryOperator<Tensor> function) {
            State<Tensor> state = Objects.requireNonNull(states.get(momentName(moment, name)));
            // Going on from the stored value makes it part of the parameter's kernel rather than one of its own.
            return assign(state, function.apply(number.graph().read(state)), finite);
        }
    }
}
