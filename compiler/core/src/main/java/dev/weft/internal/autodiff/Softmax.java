package dev.weft.internal.autodiff;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A quotient {@code exp(z) / sum(exp(z))}, differentiated as a whole. Step by step, the backward pass would keep the
 * exponentials and their sums in memory beside the quotient.
 */
record Softmax(Node logits, List<Integer> axes) {
    /** Recognises the quotient, also as a product with a reciprocal, unless the gradient of an inner node is wanted. */
    static Optional<Softmax> endingAt(Node node, Set<Node> targets) {
        if (!(node.is(Fn.DIV) || node.is(Fn.MUL)) || !node.operand(0).is(Fn.EXP)) {
            return Optional.empty();
        }
        Node weights = node.operand(0);
        Node repeated = node.operand(1);
        Node column = repeated.kind() == Kind.EXPAND && !targets.contains(repeated) ? repeated.operand(0) : repeated;
        Node total = column;
        while (total.kind() == Kind.RESHAPE && !targets.contains(total)) {
            total = total.operand(0);
        }
        if (node.is(Fn.MUL)) {
            if (!total.is(Fn.DIV) || targets.contains(total) || !isOne(total.operand(0), targets)) {
                return Optional.empty();
            }
            total = total.operand(1);
        }
        return total.op() instanceof Op.Reduce reduce
                        && reduce.combiner() == Combiner.SUM
                        && total.operand(0) == weights
                        && column.shape().equals(withOnes(weights.shape(), reduce.axes()))
                        && !targets.contains(total)
                        && !targets.contains(weights)
                ? Optional.of(new Softmax(weights.operand(0), reduce.axes()))
                : Optional.empty();
    }

    Node gradient(GraphBuilder b, Node probabilities, Node g) {
        Node expected = b.reduce(Combiner.SUM, b.map(Fn.MUL, g, probabilities), axes);
        return b.map(Fn.MUL, probabilities, b.map(Fn.SUB, g, b.unreduce(expected, axes, g.shape())));
    }

    private static boolean isOne(Node node, Set<Node> targets) {
        Node source = node;
        while (source.kind().isPureView() && !targets.contains(source)) {
            source = source.operand(0);
        }
        return !targets.contains(source)
                && source.op() instanceof Op.Constant constant
                && source.rank() == 0
                && constant.value().getDouble(0) == 1;
    }

    private static List<Size> withOnes(List<Size> shape, List<Integer> axes) {
        List<Size> result = new ArrayList<>(shape);
        axes.forEach(axis -> result.set(axis, Size.ONE));
        return result;
    }
}
