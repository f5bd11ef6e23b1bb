package dev.weft.optim;

import dev.weft.Tensor;
import dev.weft.error.InvalidInputException;
import java.util.List;

/** Builds stochastic gradient descent: {@code new Sgd(0.1).momentum(0.9).build(model.parameters())}. */
public final class Sgd extends OptimizerBuilder<Sgd> {
    private double momentum;
    private boolean nesterov;

    /** Starts from plain descent, with no momentum. */
    public Sgd(double learningRate) {
        super(learningRate);
    }

    /** Descends along a velocity, which keeps this share of itself at each step and gains the gradient. */
    public Sgd momentum(double share) {
        momentum = nonNegative("the momentum", share);
        return this;
    }

    /** Looks one step ahead along the velocity. It needs a momentum. */
    public Sgd nesterov() {
        nesterov = true;
        return this;
    }

    @Override
    Sgd self() {
        return this;
    }

    @Override
    UpdateRule rule() {
        if (nesterov && momentum == 0) {
            throw new InvalidInputException("Sgd: Nesterov's method needs a momentum above 0");
        }
        return new Rule(momentum, nesterov);
    }

    private record Rule(double momentum, boolean nesterov) implements UpdateRule {
        private static final String VELOCITY = "momentum_buffer";

        @Override
        public List<String> moments() {
            return momentum > 0 ? List.of(VELOCITY) : List.of();
        }

        @Override
        public boolean skipsUntouchedRows(boolean decays) {
            return momentum == 0 && !decays;
        }

        @Override
        public Tensor descent(Tensor gradient, Step step) {
            Tensor direction = gradient;
            if (momentum > 0) {
                Tensor velocity = step.update(VELOCITY, old -> old.mul(momentum).add(gradient));
                direction = nesterov ? gradient.add(velocity.mul(momentum)) : velocity;
            }
            return direction.mul(step.learningRate().cast(gradient.dtype()));
        }
    }
}
