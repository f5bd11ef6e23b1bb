package dev.weft.nn;

import dev.weft.error.InvalidInputException;

/** How an {@link LSTM} or a {@link GRU} is built. Each method returns a changed copy. */
public final class RecurrentOptions {
    final int layers;
    final int directions;
    final boolean withBias;
    final double dropout;

    private RecurrentOptions(int layers, int directions, boolean withBias, double dropout) {
        this.layers = layers;
        this.directions = directions;
        this.withBias = withBias;
        this.dropout = dropout;
    }

    /** Returns one layer that runs forwards, with biases. */
    public static RecurrentOptions defaults() {
        return new RecurrentOptions(1, 1, true, 0);
    }

    /** Stacks layers, each of which takes the outputs of the one before. */
    public RecurrentOptions layers(int count) {
        if (count < 1) {
            throw new InvalidInputException("a recurrent network needs at least one layer, not " + count);
        }
        return new RecurrentOptions(count, directions, withBias, dropout);
    }

    /** Runs each layer backwards too, with weights of its own. The two outputs lie side by side. */
    public RecurrentOptions bidirectional() {
        return new RecurrentOptions(layers, 2, withBias, dropout);
    }

    /** Leaves out the biases. */
    public RecurrentOptions withoutBias() {
        return new RecurrentOptions(layers, directions, false, dropout);
    }

    /** In training, drops this share of the values between layers. */
    public RecurrentOptions dropout(double probability) {
        return new RecurrentOptions(layers, directions, withBias, probability);
    }
}
