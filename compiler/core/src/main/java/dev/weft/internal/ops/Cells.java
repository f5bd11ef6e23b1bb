package dev.weft.internal.ops;

import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.util.List;

/** The steps of recurrent layers. Weights are [gates * width, width], and gates lie side by side in the columns. */
public final class Cells {
    public static final Activation SIGMOID = (b, x) -> b.map(Fn.SIGMOID, x);
    public static final Activation TANH = (b, x) -> b.map(Fn.TANH, x);

    private Cells() {}

    /** A function of each element. */
    public interface Activation {
        Node apply(GraphBuilder b, Node x);
    }

    /** An Elman cell. */
    public record Plain(Node weights, Activation activation) implements Recurrence.Cell {
        @Override
        public List<Node> step(GraphBuilder b, Node projected, List<Node> state) {
            return List.of(activation.apply(b, add(b, projected, product(b, state.get(0), weights))));
        }
    }

    /**
     * A cell whose state is its output and its memory.
     *
     * @param order the gates' initials as they lie: input, forget, candidate and output
     * @param peepholes the memory's weights for the input, forget and output gates, or none
     * @param coupled whether the cell forgets exactly as much as it takes in
     */
    public record Lstm(
            Node weights,
            String order,
            List<Node> peepholes,
            boolean coupled,
            Activation gate,
            Activation candidate,
            Activation output)
            implements Recurrence.Cell {
        @Override
        public List<Node> step(GraphBuilder b, Node projected, List<Node> state) {
            List<Node> sums = Slicing.splitEvenly(b, add(b, projected, product(b, state.get(0), weights)), 1, 4);
            Node before = state.get(1);
            Node taken = gate(b, sums.get(order.indexOf('i')), 0, before);
            Node kept = coupled ? complement(b, taken) : gate(b, sums.get(order.indexOf('f')), 1, before);
            Node memory = add(b, mul(b, kept, before), mul(b, taken, candidate.apply(b, sums.get(order.indexOf('c')))));
            return List.of(mul(b, gate(b, sums.get(order.indexOf('o')), 2, memory), output.apply(b, memory)), memory);
        }

        private Node gate(GraphBuilder b, Node sum, int peephole, Node memory) {
            return gate.apply(b, peepholes.isEmpty() ? sum : add(b, sum, mul(b, memory, peepholes.get(peephole))));
        }
    }

    /**
     * A gated recurrent unit, whose candidate lies after its two gates.
     *
     * @param bias is added to the product with the state, so that it is reset with it
     * @param resetsProduct whether the reset gate scales the state's product, as in PyTorch, or the state itself
     */
    public record Gru(
            Node weights,
            Node bias,
            boolean resetComesFirst,
            boolean resetsProduct,
            Activation gate,
            Activation candidate)
            implements Recurrence.Cell {
        @Override
        public List<Node> step(GraphBuilder b, Node projected, List<Node> state) {
            Node hidden = state.get(0);
            Size width = hidden.dim(1);
            List<Node> given = Slicing.splitEvenly(b, projected, 1, 3);
            int together = resetsProduct ? 3 : 2;
            List<Node> own = Slicing.splitEvenly(b, affine(b, hidden, Size.ZERO, width.times(together)), 1, together);
            int first = resetComesFirst ? 0 : 1;
            Node reset = gate.apply(b, add(b, given.get(first), own.get(first)));
            Node update = gate.apply(b, add(b, given.get(1 - first), own.get(1 - first)));
            Node recalled =
                    resetsProduct ? mul(b, reset, own.get(2)) : affine(b, mul(b, reset, hidden), width.times(2), width);
            Node proposal = candidate.apply(b, add(b, given.get(2), recalled));
            return List.of(add(b, mul(b, complement(b, update), proposal), mul(b, update, hidden)));
        }

        private Node affine(GraphBuilder b, Node x, Size firstRow, Size rows) {
            return add(b, product(b, x, b.slice(weights, 0, firstRow, 1, rows)), b.slice(bias, 0, firstRow, 1, rows));
        }
    }

    /** Multiplies by the transposed weights. */
    static Node product(GraphBuilder b, Node x, Node weights) {
        return MatrixProducts.matmul(b, x, b.swapAxes(b.cast(weights, x.dtype()), 0, 1));
    }

    static Node add(GraphBuilder b, Node x, Node y) {
        return b.map(Fn.ADD, x, b.broadcast(b.cast(y, x.dtype()), x.shape()));
    }

    private static Node mul(GraphBuilder b, Node x, Node y) {
        return b.map(Fn.MUL, x, b.broadcast(b.cast(y, x.dtype()), x.shape()));
    }

    private static Node complement(GraphBuilder b, Node x) {
        return b.map(Fn.SUB, b.filledLike(x, 1), x);
    }
}
