package dev.weft.optim;

import dev.weft.Tensor;
import dev.weft.error.InvalidInputException;
import java.util.List;

/** Builds Adam: {@code new Adam(1e-3).build(model.parameters())}. With decoupled weight decay it is AdamW. */
public final class Adam extends OptimizerBuilder<Adam> {
    private double beta1 = 0.9;
    private double beta2 = 0.999;
    private double epsilon = 1e-8;
    private boolean lazy;

    /** Starts from betas of 0.9 and 0.999, and an epsilon of 1e-8. */
    public Adam(double learningRate) {
        super(learningRate);
    }

    /** Sets the share of itself that the mean of the gradients, and that of their squares, keeps at each step. */
    public Adam betas(double first, double second) {
        beta1 = belowOne("the first beta", first);
        beta2 = belowOne("the second beta", second);
        return this;
    }

    /** Sets what is added to the root mean square before dividing by it. */
    public Adam epsilon(double value) {
        epsilon = nonNegative("epsilon", value);
        return this;
    }

    /**
     * In a table that is only gathered from, updates just the rows that a step looks up, as PyTorch's {@code SparseAdam}
     * does. The others keep their moments and do not decay. Other parameters are updated as ever.
     */
    public Adam lazy() {
        lazy = true;
        return this;
    }

    @Override
    Adam self() {
        return this;
    }

    @Override
    UpdateRule rule() {
        if (lazy && accumulates()) {
            throw new InvalidInputException("Adam: lazy() cannot go with accumulate, whose gradients fill every row."
                    + " Leave one out, or give the tables an optimiser of their own.");
        }
        return new Rule(beta1, beta2, epsilon, lazy);
    }

    private record Rule(double beta1, double beta2, double epsilon, boolean lazy) implements UpdateRule {
        private static final String MEAN = "exp_avg";
        private static final String MEAN_SQUARE = "exp_avg_sq";

        @Override
        public List<String> moments() {
            return List.of(MEAN, MEAN_SQUARE);
        }

        @Override
        public boolean skipsUntouchedRows(boolean decays) {
            return lazy;
        }

        @Override
        public Tensor descent(Tensor gradient, Step step) {
            Tensor mean = step.update(MEAN, old -> old.axpby(beta1, 1 - beta1, gradient));
            Tensor meanSquare = step.update(MEAN_SQUARE, old -> old.axpby(beta2, 1 - beta2, gradient.square()));
            // Both bias corrections move into the scalars, which leaves one division to each element.
            Tensor root = correction(beta2, step).sqrt();
            // SparseAdam adds epsilon before the correction, and Adam after it.
            Tensor floor = (step.isSparse() ? root.onesLike() : root)
                    .cast(gradient.dtype())
                    .mul(epsilon);
            Tensor size = step.learningRate().mul(root).div(correction(beta1, step));
            return mean.div(meanSquare.sqrt().add(floor)).mul(size.cast(gradient.dtype()));
        }

        private static Tensor correction(double beta, Step step) {
            return step.number().fullLike(beta).pow(step.number()).rsub(1);
        }
    }
}
