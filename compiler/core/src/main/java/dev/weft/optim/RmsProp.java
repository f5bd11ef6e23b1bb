package dev.weft.optim;

import dev.weft.Tensor;
import java.util.ArrayList;
import java.util.List;

/** Builds RMSprop: {@code new RmsProp(1e-2).momentum(0.9).centered().build(model.parameters())}. */
public final class RmsProp extends OptimizerBuilder<RmsProp> {
    private double alpha = 0.99;
    private double epsilon = 1e-8;
    private double momentum;
    private boolean centered;

    /** Starts from an alpha of 0.99, an epsilon of 1e-8 and no momentum. */
    public RmsProp(double learningRate) {
        super(learningRate);
    }

    /** Sets the share of itself that the mean of the squared gradients keeps at each step. */
    public RmsProp alpha(double share) {
        alpha = belowOne("alpha", share);
        return this;
    }

    /** Sets what is added to the root mean square before dividing by it. */
    public RmsProp epsilon(double value) {
        epsilon = nonNegative("epsilon", value);
        return this;
    }

    /** Descends along a velocity, which keeps this share of itself at each step and gains the scaled gradient. */
    public RmsProp momentum(double share) {
        momentum = nonNegative("the momentum", share);
        return this;
    }

    /** Divides by the gradients' standard deviation rather than by their root mean square. */
    public RmsProp centered() {
        centered = true;
        return this;
    }

    @Override
    RmsProp self() {
        return this;
    }

    @Override
    UpdateRule rule() {
        return new Rule(alpha, epsilon, momentum, centered);
    }

    private record Rule(double alpha, double epsilon, double momentum, boolean centered) implements UpdateRule {
        private static final String MEAN_SQUARE = "square_avg";
        private static final String MEAN = "grad_avg";
        private static final String VELOCITY = "momentum_buffer";

        @Override
        public List<String> moments() {
            List<String> names = new ArrayList<>(List.of(MEAN_SQUARE));
            if (centered) {
                names.add(MEAN);
            }
            if (momentum > 0) {
                names.add(VELOCITY);
            }
            return names;
        }

        @Override
        public Tensor descent(Tensor gradient, Step step) {
            Tensor spread = step.update(MEAN_SQUARE, old -> old.axpby(alpha, 1 - alpha, gradient.square()));
            if (centered) {
                Tensor mean = step.update(MEAN, old -> old.axpby(alpha, 1 - alpha, gradient));
                // Under a steady gradient the difference can round to below zero.
                spread = spread.sub(mean.square()).maximum(0);
            }
            Tensor scaled = gradient.div(spread.sqrt().add(epsilon));
            Tensor direction = momentum > 0
                    ? step.update(VELOCITY, old -> old.mul(momentum).add(scaled))
                    : scaled;
            return direction.mul(step.learningRate().cast(gradient.dtype()));
        }
    }
}
