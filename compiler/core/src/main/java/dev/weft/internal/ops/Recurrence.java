package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.Loop;
import dev.weft.internal.graph.Node;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One direction of one recurrent layer. The inputs of all steps are multiplied in one large product before the loop, which
 * is left with what depends on the state. 16-bit floats are computed in f32.
 *
 * @param weights of the inputs, [gates * width, input width]
 * @param bias is added to the inputs' product
 */
public record Recurrence(String operation, Node weights, Node bias, Cell cell, boolean backwards) {
    /** One step. */
    public interface Cell {
        /** Takes one step's share of the inputs' product, and returns the next state, which starts with the output. */
        List<Node> step(GraphBuilder b, Node projected, List<Node> state);
    }

    /** The outputs, [steps, batch, width], and the last state. */
    public record Outcome(Node outputs, List<Node> state) {}

    /**
     * Runs over inputs of [steps, batch, input width], from a state whose parts are [batch, width].
     *
     * @param lengths the steps of each sequence. Beyond them its inputs are ignored, its outputs are 0 and its state stays.
     */
    public Outcome run(GraphBuilder b, Node inputs, List<Node> initial, @Nullable Node lengths) {
        Node real = lengths == null ? null : realSteps(b, inputs, lengths);
        Node x = Types.widen(b, inputs);
        // Padding that is not finite would reach the weights' gradients, even times zero.
        Node projected = Cells.add(b, Cells.product(b, real == null ? x : masked(b, real, x), weights), bias);
        List<Node> sliced = real == null ? List.of(projected) : List.of(projected, real);
        Loop.Results results = new Loop(b, Lists.map(initial, part -> Types.widen(b, part)))
                .atMost(inputs.dim(0))
                .slicing(Lists.map(sliced, steps -> inOrder(b, steps)))
                .record(round -> {
                    List<Node> state = round.carried();
                    List<Node> next =
                            new ArrayList<>(cell.step(b, round.slices().get(0), state));
                    for (int i = 0; real != null && i < next.size(); i++) {
                        next.set(
                                i,
                                Elementwise.where(b, operation, round.slices().get(1), next.get(i), state.get(i)));
                    }
                    return new Loop.Next(null, next, List.of(next.get(0)));
                });
        Node outputs = inOrder(b, results.stacked().get(0));
        return new Outcome(
                b.cast(real == null ? outputs : masked(b, real, outputs), inputs.dtype()),
                Lists.map(results.carried(), part -> b.cast(part, inputs.dtype())));
    }

    /** Returns [steps, batch, 1], true where a step lies within its sequence. */
    private Node realSteps(GraphBuilder b, Node inputs, Node lengths) {
        Types.require(operation, lengths, lengths.dtype().isInteger(), "integer lengths");
        Node each = Broadcasting.exactly(
                b,
                b.cast(lengths, DType.I64),
                List.of(inputs.dim(1)),
                () -> operation + ": the lengths are " + lengths.shape() + ", but there are " + inputs.dim(1)
                        + " sequences. Give one length for each.");
        b.addCheck(new IndexCheck(each, inputs.dim(0).plus(1), operation + "'s lengths", /* fromEnd= */ false));
        Node steps = Reshaping.along(b, b.iota(inputs.dim(0)), 0, 3);
        return Elementwise.binary(b, operation, Fn.LT, steps, Reshaping.along(b, each, 1, 3));
    }

    private Node masked(GraphBuilder b, Node real, Node x) {
        return b.map(Fn.WHERE, b.expand(real, x.shape()), x, b.filledLike(x, 0));
    }

    /** Backwards, a short sequence starts with its padding, through which its first state waits. */
    private Node inOrder(GraphBuilder b, Node steps) {
        return backwards ? b.flip(steps, 0) : steps;
    }
}
