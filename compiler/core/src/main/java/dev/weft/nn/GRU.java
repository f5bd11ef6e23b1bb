package dev.weft.nn;

import dev.weft.AbstractTensor;
import dev.weft.RecurrentCell;
import dev.weft.Tensor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gated recurrent units over [batch, steps, in], as PyTorch's with {@code batch_first}. It is compiled once for any
 * number of steps.
 *
 * <p>Layer 0 has the parameters {@code weight_ih_l0}, {@code weight_hh_l0}, {@code bias_ih_l0} and {@code bias_hh_l0}.
 * Those of the backward direction end in {@code _reverse}.
 */
public final class GRU extends Layer {
    private final RecurrentStack stack;

    /**
     * What the network gives.
     *
     * @param outputs of the last layer, [batch, steps, directions * width]
     * @param hidden the state after each sequence's last step, [layers * directions, batch, width]
     */
    public record Result(Tensor outputs, Tensor hidden) {}

    /** Creates one layer that runs forwards, initialised as in PyTorch. */
    public GRU(long in, long width, Initializer initializer) {
        this(in, width, RecurrentOptions.defaults(), initializer);
    }

    /** Creates a network, initialised as in PyTorch. */
    public GRU(long in, long width, RecurrentOptions options, Initializer initializer) {
        this.stack = new RecurrentStack(this, RecurrentCell.GRU, in, width, options, initializer);
    }

    /** Runs sequences of one length from a state of zeros, with no dropout. */
    public Result forward(AbstractTensor<?> x) {
        return forward(x, null, null, Mode.EVALUATION);
    }

    /** Runs sequences that are padded at their ends, with an integer length for each. Outputs beyond it are 0. */
    public Result forward(AbstractTensor<?> x, AbstractTensor<?> lengths) {
        return forward(x, lengths, null, Mode.EVALUATION);
    }

    /** Runs sequences from a state, such as that of an earlier result, or from zeros without one. */
    public Result forward(
            AbstractTensor<?> x, @Nullable AbstractTensor<?> lengths, @Nullable Tensor initial, Mode mode) {
        RecurrentCell.Run run = stack.run(x, lengths, initial == null ? List.of() : List.of(initial), mode);
        return new Result(run.outputs(), run.state().get(0));
    }
}
