package dev.weft.internal.autodiff;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Activations;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A quotient {@code exp(z) / sum(exp(z))}, differentiated as a whole. Step by step, the backward pass would keep the
 * exponentials and their sums in memory beside the quotient.
 */
record Softmax(Node probabilities, Node logits, List<Integer> axes) {
    /** Recognises the quotient, also as a product with a reciprocal, unless the gradient of one of its inner nodes is wanted. */
    static Optional<Softmax> endingAt(GraphBuilder b, Node node, Set<Node> targets) {
        if (!(node.is(Fn.DIV) || node.is(Fn.MUL)) || !node.operand(0).is(Fn.EXP)) {
            return Optional.empty();
        }
        Node weights = node.operand(0);
        Node total = node.operand(1);
        while ((total.kind().isPureView() || total.is(Fn.DIV)) && !targets.contains(total)) {
            total = total.operand(total.is(Fn.DIV) ? 1 : 0);
        }
        if (total.op() instanceof Op.Reduce reduce
                && reduce.combiner() == Combiner.SUM
                && total.operand(0) == weights
                && !targets.contains(total)
                && !targets.contains(weights)
                && (node.is(Fn.DIV)
                        ? node.operand(1) == b.unreduce(total, reduce.axes(), weights.shape())
                        : node == Activations.shares(b, weights, reduce.axes()))) {
            return Optional.of(new Softmax(node, weights.operand(0), reduce.axes()));
        }
        return Optional.empty();
    }

    Node gradient(GraphBuilder b, Node g) {
        Node expected = b.reduce(Combiner.SUM, b.map(Fn.MUL, g, probabilities), axes);
        return b.map(Fn.MUL, probabilities, b.map(Fn.SUB, g, b.unreduce(expected, axes, g.shape())));
    }
}
