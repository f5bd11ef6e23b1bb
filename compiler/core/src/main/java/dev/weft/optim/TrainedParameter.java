package dev.weft.optim;

import dev.weft.Graph;
import dev.weft.RowGradient;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** One parameter with its moments, and the recording of their update. */
final class TrainedParameter {
    private final String name;
    private final State<Tensor> state;
    private final UpdateRule rule;
    private final State<Tensor> rate;
    private final WeightDecay decay;
    private final Map<String, State<Tensor>> moments = new LinkedHashMap<>();

    /**
     * What the parameters' updates in one run share.
     *
     * @param number counts the updates from 1, in f64
     * @param rateFactor the schedule's
     * @param clip scales a gradient
     */
    record Update(Tensor number, Tensor rateFactor, UnaryOperator<Tensor> clip, Condition happens) {}

    TrainedParameter(String name, State<Tensor> state, UpdateRule rule, State<Tensor> rate, WeightDecay decay) {
        if (state.dtype() != DType.F32 && state.dtype() != DType.F64) {
            throw new InvalidInputException(
                    "parameter '" + name + "' is " + state.dtype()
                            + ", but an optimiser needs f32 or f64. For mixed precision, keep it in f32 and cast it to use it.");
        }
        this.name = name;
        this.state = state;
        this.rule = rule;
        this.rate = rate;
        this.decay = decay;
        for (String moment : rule.moments()) {
            moments.put(
                    moment, State.of("optimizer." + moment + "." + name, NdArray.zeros(state.dtype(), state.shape())));
        }
    }

    Collection<State<Tensor>> moments() {
        return moments.values();
    }

    void requireFit(Tensor gradient) {
        if (gradient.dtype() != state.dtype()
                || gradient.shape().isDynamic()
                || !Arrays.equals(gradient.shape().lengths(), state.shape())) {
            throw new InvalidInputException("apply: parameter '" + name + "' is " + state.dtype()
                    + Arrays.toString(state.shape()) + ", but its gradient is " + gradient);
        }
    }

    /** Returns only the rows that were looked up, if there is nothing else to the gradient and the rule leaves the others alone. */
    Gradient narrow(Tensor gradient) {
        Gradient dense = new Gradient.Dense(gradient);
        return rule.skipsUntouchedRows(decay.isOn())
                ? RowGradient.of(gradient).<Gradient>map(Gradient.Rows::new).orElse(dense)
                : dense;
    }

    void update(Gradient gradient, Update update) {
        Graph g = update.number().graph();
        Step step = new Step(gradient, update, g.read(rate).mul(update.rateFactor()));
        step.replace(state, old -> {
            Tensor descent = rule.descent(decay.penalise(update.clip().apply(gradient.values()), old), step);
            return decay.shrink(old, step.learningRate).sub(descent);
        });
    }

    private final class Step implements UpdateRule.Step {
        private final Gradient gradient;
        private final Update update;
        private final Tensor learningRate;

        Step(Gradient gradient, Update update, Tensor learningRate) {
            this.gradient = gradient;
            this.update = update;
            this.learningRate = learningRate;
        }

        @Override
        public Tensor learningRate() {
            return learningRate;
        }

        @Override
        public Tensor number() {
            return update.number();
        }

        @Override
        public boolean isSparse() {
            return gradient instanceof Gradient.Rows;
        }

        @Override
        public Tensor update(String moment, UnaryOperator<Tensor> function) {
            // Going on from the stored value makes it part of the parameter's kernel rather than one of its own.
            return replace(Objects.requireNonNull(moments.get(moment)), function);
        }

        /** Returns what the state will hold in the gradient's part. */
        Tensor replace(State<Tensor> target, UnaryOperator<Tensor> function) {
            Graph g = learningRate.graph();
            Tensor old = gradient.partOf(g.read(target));
            Tensor kept = update.happens().choose(function.apply(old), old);
            g.assign(target, gradient.withPart(g.read(target), kept));
            return kept;
        }
    }
}
