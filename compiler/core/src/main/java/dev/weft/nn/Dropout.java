package dev.weft.nn;

import dev.weft.AbstractTensor;
import dev.weft.error.InvalidInputException;

/** In training, zeroes each element with a probability and scales the rest so that the expected value stays. */
public final class Dropout extends Layer {
    private final double probability;

    /** Creates a layer that drops elements with the probability. */
    public Dropout(double probability) {
        if (!(probability >= 0 && probability <= 1)) {
            throw new InvalidInputException("Dropout: the probability " + probability + " is not between 0 and 1");
        }
        this.probability = probability;
    }

    /** Returns the input itself in evaluation. In training each call, in each run, draws its own mask. */
    public <S extends AbstractTensor<S>> S forward(S x, Mode mode) {
        return mode == Mode.TRAINING ? x.dropout(probability) : x;
    }
}
