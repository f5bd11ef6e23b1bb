package dev.weft.optim;

import dev.weft.Tensor;
import java.util.List;
import java.util.function.UnaryOperator;

/** What sets one optimiser apart from another. */
interface UpdateRule {
    /** Returns PyTorch's names of the tensors that the rule keeps beside each parameter. They start at zero. */
    List<String> moments();

    /** Returns what to subtract from a parameter, and updates its moments. */
    Tensor descent(Tensor gradient, Step step);

    /** Tells whether the rows of a table that no index touched stay as they are, moments and all. */
    default boolean skipsUntouchedRows(boolean decays) {
        return false;
    }

    /** One step of one parameter. Scalars are f64, for the rule to round once it has combined them. */
    interface Step {
        Tensor learningRate();

        /** Returns the number of this step, from 1. */
        Tensor number();

        /** Tells whether the gradient and the moments are only the touched rows of a table. */
        boolean isSparse();

        /** Replaces a moment by a function of its value, and returns the new value. */
        Tensor update(String moment, UnaryOperator<Tensor> function);
    }
}
