package dev.weft.internal.autodiff;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Types;
import dev.weft.internal.pass.AttentionLowering;
import java.util.List;

/** The gradient of attention. It computes the scores anew, so the forward pass need not keep them. */
final class AttentionGradient extends Formulas {
    private static final int QUERIES = 0;
    private static final int KEYS = 1;
    private static final int VALUES = 2;
    private static final int MASK = 3;

    private final Node node;
    private final Op.Attention op;

    AttentionGradient(GraphBuilder b, Node node) {
        super(b);
        this.node = node;
        this.op = node.op(Op.Attention.class);
    }

    Node of(int position, Node gradient) {
        Node g = Types.widen(b, gradient);
        Node share = switch (position) {
            case QUERIES -> mul(b.contract(byScores(g), operand(KEYS)), op.scale());
            case KEYS -> mul(b.contract(transpose(byScores(g)), operand(QUERIES)), op.scale());
            case VALUES -> b.contract(transpose(probabilities()), g);
            default -> byScores(g);
        };
        return b.cast(share, node.dtype());
    }

    /** The softmax's sum over keys equals a sum over the narrower output, which leaves the rest to an epilogue. */
    private Node byScores(Node g) {
        List<Integer> last = List.of(g.rank() - 1);
        Node byProbabilities = b.contract(g, transpose(operand(VALUES)));
        Node expected = b.unreduce(sum(mul(g, Types.widen(b, node)), last), last, byProbabilities.shape());
        return mul(probabilities(), sub(byProbabilities, expected));
    }

    private Node probabilities() {
        List<Integer> last = List.of(node.rank() - 1);
        Node scores = AttentionLowering.scores(b, op, node.operands());
        // Only a mask can hide a whole row, since a causal query sees the first key.
        if (!op.zeroMaskedRows() || node.operands().size() <= MASK) {
            return Activations.softmax(b, scores, last);
        }
        Node peaks = b.reduce(Combiner.MAX, scores, last);
        Node hidden = b.unreduce(equal(peaks, Double.NEGATIVE_INFINITY), last, scores.shape());
        return replace(hidden, 0, Activations.softmax(b, replace(hidden, 0, scores), last));
    }

    private Node operand(int position) {
        return Types.widen(b, node.operand(position));
    }
}
