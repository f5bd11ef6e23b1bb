package dev.weft;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Cells;
import dev.weft.internal.ops.Recurrence;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.nn.GRU;
import dev.weft.nn.LSTM;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The recurrences behind {@link dev.weft.nn.LSTM} and {@link dev.weft.nn.GRU}, for one layer in one direction. Weights and
 * formulas are PyTorch's.
 */
public enum RecurrentCell {
    /** Its gates are input, forget, candidate and output. Its state is the hidden state and the cell's. */
    LSTM(4, 2),
    /** Its gates are reset, update and candidate. Its state is the hidden state alone. */
    GRU(3, 1);

    private final int gates;
    private final int stateParts;

    RecurrentCell(int gates, int stateParts) {
        this.gates = gates;
        this.stateParts = stateParts;
    }

    /** The weights for the input, [gates * width, input width], and the hidden state, [gates * width, width], with their biases. */
    public record Weights(Tensor input, Tensor hidden, Tensor inputBias, Tensor hiddenBias) {}

    /** The hidden state after each step, [steps, batch, width], and the state after each sequence's last. */
    public record Run(Tensor outputs, List<Tensor> state) {}

    /** Returns the number of rows in the weights for each unit of width. */
    public int gates() {
        return gates;
    }

    /** Returns the number of tensors in the state. */
    public int stateParts() {
        return stateParts;
    }

    /**
     * Runs over {@code x} [steps, batch, input width], from a state whose parts are [batch, width].
     *
     * @param lengths the integer number of steps in each sequence, if they differ. Outputs beyond them are 0.
     */
    public Run run(Tensor x, Weights weights, List<Tensor> state, @Nullable Tensor lengths, boolean backwards) {
        GraphBuilder b = x.builder();
        Types.requireFloat(name(), x.node());
        if (x.rank() != 3 || weights.hidden.rank() != 2 || state.size() != stateParts) {
            throw new InvalidInputException(
                    this + ": needs [steps, batch, input width], matrices of weights and a state of " + stateParts
                            + ", not " + x.shape() + ", " + weights.hidden.shape() + " and " + state.size());
        }
        Size width = weights.hidden.node().dim(1);
        Size rows = width.times(gates);
        Node input =
                fitted(x, "the input's weights", weights.input, rows, x.node().dim(2));
        Node hidden = fitted(x, "the hidden weights", weights.hidden, rows, width);
        Node inputBias = Types.widen(b, fitted(x, "the input's bias", weights.inputBias, rows));
        Node hiddenBias = Types.widen(b, fitted(x, "the hidden bias", weights.hiddenBias, rows));
        Recurrence.Cell cell = switch (this) {
            case LSTM -> new Cells.Lstm(hidden, "ifco", List.of(), false, Cells.SIGMOID, Cells.TANH, Cells.TANH);
            case GRU -> new Cells.Gru(hidden, hiddenBias, true, true, Cells.SIGMOID, Cells.TANH);
        };
        Node bias = this == GRU ? inputBias : b.map(Fn.ADD, inputBias, hiddenBias);
        Graph graph = x.graph();
        Recurrence.Outcome outcome = new Recurrence(name(), input, bias, cell, backwards)
                .run(
                        b,
                        x.node(),
                        Lists.map(
                                state,
                                part -> fitted(x, "the state", part, x.node().dim(1), width)),
                        lengths == null ? null : graph.nodeOf(name(), lengths));
        return new Run(graph.wrap(outcome.outputs()), Lists.map(outcome.state(), graph::wrap));
    }

    private Node fitted(Tensor x, String what, Tensor operand, Size... shape) {
        Node node = x.graph().nodeOf(name(), operand);
        Types.requireSame(name(), x.node(), node);
        return Broadcasting.exactly(
                x.builder(),
                node,
                List.of(shape),
                () -> this + ": for the steps " + x.shape() + ", " + what + " must be " + List.of(shape) + ", not "
                        + operand.shape());
    }
}
