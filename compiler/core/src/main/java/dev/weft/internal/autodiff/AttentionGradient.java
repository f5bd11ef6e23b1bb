package dev.weft.internal.autodiff;

import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.ChainKernel;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Types;
import dev.weft.internal.pass.AttentionLowering;
import dev.weft.internal.size.Size;
import java.util.List;

/**
 * The gradient of attention. It spells out the scores, which the forward node does not give.
 *
 * <p>Short sequences store them, which takes half the arithmetic. For all others, the two products of their
 * shape are marked as recomputed: each kernel that needs them has them a tile at a time, and memory is linear in length.
 */
final class AttentionGradient extends Formulas {
    /** With no more queries or keys than this, the scores are a few times the size of the operands. */
    private static final Size SHORT = Size.of(256);

    private static final int QUERIES = 0;
    private static final int KEYS = 1;
    private static final int VALUES = 2;
    private static final int MASK = 3;

    private final Op.Attention op;
    private final List<Node> operands;
    private final Node result;
    private final Op.Contract scoring;
    private final List<Integer> keyAxis;

    AttentionGradient(GraphBuilder b, Op.Attention op, List<Node> operands, Node result) {
        super(b);
        this.op = op;
        this.operands = operands;
        this.result = result;
        this.scoring = new Op.Contract(Types.wide(result.dtype()), recomputes(operands));
        this.keyAxis = List.of(result.rank() - 1);
    }

    /** Tells whether the gradient of attention over these queries, keys and values never stores the scores. */
    static boolean recomputes(List<Node> operands) {
        return !operands.get(QUERIES).dim(-2).isAtMost(SHORT)
                && !operands.get(KEYS).dim(-2).isAtMost(SHORT)
                && AttentionLowering.hasHeadsWithin(ChainKernel.MAX_WIDTH, operands.get(QUERIES), operands.get(VALUES));
    }

    Node of(int position, Node gradient) {
        Node g = Types.widen(b, gradient);
        Node share = switch (position) {
            case QUERIES -> mul(b.contract(byScores(g), operand(KEYS)), op.scale());
            case KEYS -> mul(b.contract(transpose(byScores(g)), operand(QUERIES)), op.scale());
            case VALUES -> b.contract(transpose(whereSeen(probabilities())), g);
            default -> byScores(g);
        };
        return b.cast(share, result.dtype());
    }

    /** The softmax's sum over keys equals a sum over the narrower output, which leaves the rest to an epilogue. */
    private Node byScores(Node g) {
        Node byProbabilities = b.add(scoring, g, transpose(operand(VALUES)));
        Node expected = b.unreduce(sum(mul(g, Types.widen(b, result)), keyAxis), keyAxis, byProbabilities.shape());
        return whereSeen(mul(probabilities(), sub(byProbabilities, expected)));
    }

    private Node probabilities() {
        Node scores = AttentionLowering.scores(b, op, scoring, operands);
        // Only a mask or a range can hide a whole row, since a causal query sees the first key.
        boolean hidesRows = op.zeroMaskedRows() && operands.size() > MASK;
        if (!hidesRows && !scoring.recomputed()) {
            // The very nodes of the decomposed forward pass, so that the two share them.
            return Activations.softmax(b, scores, keyAxis);
        }
        Node peak = Elementwise.stopGradient(b, b.reduce(Combiner.MAX, scores, keyAxis));
        Node shift = hidesRows ? replace(equal(peak, Double.NEGATIVE_INFINITY), 0, peak) : peak;
        Node weights = b.map(Fn.EXP, sub(scores, b.unreduce(shift, keyAxis, scores.shape())));
        Node total = sum(whereSeen(weights), keyAxis);
        Node reciprocal = div(b.filledLike(total, 1), hidesRows ? replace(equal(total, 0), 1, total) : total);
        return mul(weights, b.unreduce(reciprocal, keyAxis, scores.shape()));
    }

    /** What a causal query cannot see is zero already. Saying so lets a kernel that recomputes it skip those tiles. */
    private Node whereSeen(Node x) {
        return op.causal() && scoring.recomputed() ? onlyWhere(AttentionLowering.seen(b, x), x) : x;
    }

    private Node operand(int position) {
        return Types.widen(b, operands.get(position));
    }
}
