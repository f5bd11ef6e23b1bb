package dev.weft.nn;

import static dev.weft.nn.Layer.read;

import dev.weft.AbstractTensor;
import dev.weft.RecurrentCell;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.error.InvalidInputException;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The layers and directions of an {@link LSTM} or a {@link GRU}. */
final class RecurrentStack {
    private final RecurrentCell cell;
    private final long in;
    private final long width;
    private final RecurrentOptions options;
    private final Dropout dropout;

    /** For each layer and direction, its two weights and then its biases, if it has any. */
    private final List<List<State<Tensor>>> passes = new ArrayList<>();

    /** Declares the owner's parameters, in PyTorch's order. */
    RecurrentStack(
            Layer owner, RecurrentCell cell, long in, long width, RecurrentOptions options, Initializer initializer) {
        if (in < 1 || width < 1) {
            throw new InvalidInputException(cell + ": the widths must be positive, not " + in + " and " + width);
        }
        this.cell = cell;
        this.in = in;
        this.width = width;
        this.options = options;
        this.dropout = new Dropout(options.dropout);
        long rows = cell.gates() * width;
        double bound = Initializer.inverseRootOfFanIn(rows, width);
        for (int pass = 0; pass < options.layers * options.directions; pass++) {
            int layer = pass / options.directions;
            String suffix = "_l" + layer + (pass % options.directions == 0 ? "" : "_reverse");
            long taken = layer == 0 ? in : options.directions * width;
            List<State<Tensor>> own = new ArrayList<>();
            own.add(owner.parameter("weight_ih" + suffix, initializer.uniform(bound, rows, taken)));
            own.add(owner.parameter("weight_hh" + suffix, initializer.uniform(bound, rows, width)));
            if (options.withBias) {
                own.add(owner.parameter("bias_ih" + suffix, initializer.uniform(bound, rows)));
                own.add(owner.parameter("bias_hh" + suffix, initializer.uniform(bound, rows)));
            }
            passes.add(own);
        }
    }

    /** Takes and gives the batch first. A state's parts are [layers * directions, batch, width]; no parts mean zeros. */
    RecurrentCell.Run run(AbstractTensor<?> x, @Nullable AbstractTensor<?> lengths, List<Tensor> initial, Mode mode) {
        if (x.rank() != 3 || (!x.shape().dim(2).isDynamic() && x.shape().dim(2).length() != in)) {
            throw new InvalidInputException(cell + ": needs [batch, steps, " + in + "], not " + x.shape());
        }
        Shape stateShape = Shape.of(Dim.of(passes.size()), x.shape().dim(0), Dim.of(width));
        List<Tensor> start = initial.isEmpty()
                ? Collections.nCopies(cell.stateParts(), x.graph().zeros(x.dtype(), stateShape))
                : initial.stream().map(part -> fitted(part, stateShape)).toList();
        Tensor steps = x.untyped().transpose(0, 1);
        List<RecurrentCell.Run> runs = new ArrayList<>();
        for (int layer = 0; layer < options.layers; layer++) {
            Tensor input = layer == 0 || options.dropout == 0 ? steps : dropout.forward(steps, mode);
            List<Tensor> outputs = new ArrayList<>();
            for (int direction = 0; direction < options.directions; direction++) {
                int pass = runs.size();
                List<Tensor> state =
                        start.stream().map(part -> part.select(0, pass)).toList();
                runs.add(cell.run(
                        input, weights(pass, x), state, lengths == null ? null : lengths.untyped(), direction == 1));
                outputs.add(runs.get(pass).outputs());
            }
            steps = Tensor.concat(2, outputs);
        }
        List<Tensor> last = IntStream.range(0, cell.stateParts())
                .mapToObj(part -> Tensor.stack(
                        0, runs.stream().map(run -> run.state().get(part)).toList()))
                .toList();
        return new RecurrentCell.Run(steps.transpose(0, 1), last);
    }

    private Tensor fitted(Tensor part, Shape shape) {
        if (part.rank() != 3
                || part.shape().dim(0).isDynamic()
                || part.shape().dim(0).length() != passes.size()) {
            throw new InvalidInputException(
                    cell + ": a state is [layers * directions, batch, width], here " + shape + ", not " + part.shape());
        }
        return part;
    }

    private RecurrentCell.Weights weights(int pass, AbstractTensor<?> x) {
        List<Tensor> own =
                passes.get(pass).stream().map(state -> read(state, x)).toList();
        Tensor none = x.graph().zeros(x.dtype(), cell.gates() * width);
        return new RecurrentCell.Weights(
                own.get(0), own.get(1), options.withBias ? own.get(2) : none, options.withBias ? own.get(3) : none);
    }
}
