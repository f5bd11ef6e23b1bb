package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The integer targets of a classifier. Each is a class, counted from 0, or -100 for a sample that is ignored. */
public final class Labels {
    public static final long IGNORED = -100;

    private Labels() {}

    /**
     * Returns the mean of the samples' terms, which are 0 where they are ignored, over those that are not. It divides by
     * their i64 count, or by the f64 total of their classes' weights.
     */
    static Node mean(GraphBuilder b, Node terms, Node labels, @Nullable Node classWeights) {
        List<Integer> axes = GraphBuilder.allAxes(terms);
        Node shares = b.cast(counted(b, labels), classWeights == null ? DType.I64 : DType.F64);
        if (classWeights != null) {
            shares = b.map(Fn.MUL, shares, b.cast(weightsOf(b, labels, classWeights), DType.F64));
        }
        // The cast is there even where it changes nothing, so that every mean has one form.
        Node divisor = b.add(new Op.Cast(terms.dtype()), Reductions.sum(b, shares, axes));
        return b.map(Fn.DIV, Reductions.sum(b, terms, axes), divisor);
    }

    /** Returns the weight of each label's class. An ignored sample gets that of class 0. */
    static Node weightsOf(GraphBuilder b, Node labels, Node classWeights) {
        return Indexing.takeUnchecked(b, classWeights, 0, Elementwise.withNumber(b, Fn.MAX, labels, 0));
    }

    /** Returns the count that the {@link #mean}s within a loss divide by, if it is one and the samples enter nowhere else. */
    public static Optional<Node> soleCount(Node loss) {
        Set<Node> bySample = new HashSet<>();
        for (Node node : IrGraph.ancestors(List.of(loss))) {
            boolean samples = node.kind() == Kind.INPUT && node.rank() > 0;
            if (samples || (!isMean(node) && node.operands().stream().anyMatch(bySample::contains))) {
                bySample.add(node);
            }
        }
        List<Node> counts = divisorsWithin(loss).stream()
                .map(divisor -> divisor.operand(0))
                .distinct()
                .toList();
        return counts.size() == 1 && !bySample.contains(loss) ? Optional.of(counts.get(0)) : Optional.empty();
    }

    /** Returns the distinct floats that the {@link #mean}s within a loss divide by. */
    public static List<Node> divisorsWithin(Node loss) {
        return IrGraph.ancestors(List.of(loss)).stream()
                .filter(Labels::isMean)
                .map(mean -> mean.operand(1))
                .distinct()
                .toList();
    }

    /** Tells which samples are not ignored. */
    static Node counted(GraphBuilder b, Node labels) {
        return Elementwise.withNumber(b, Fn.NE, labels, IGNORED);
    }

    /** Returns the labels as i64, with -100 in place of the ignored one, and has each run check them. */
    static Node checked(GraphBuilder b, Node labels, Size classes, long ignored) {
        Node wide = b.cast(labels, DType.I64);
        Node kept = b.map(Fn.NE, wide, b.broadcast(b.constant(NdArray.scalar(ignored)), wide.shape()));
        Node classesOnly = labels.dtype().isUnsigned() && ignored < 0
                ? labels
                : b.map(Fn.WHERE, kept, labels, b.filledLike(labels, 0));
        String rule = "crossEntropy (a label is a class from 0 up, or " + ignored + " to ignore its sample)";
        b.addCheck(new IndexCheck(classesOnly, classes, rule, /* fromEnd= */ false));
        return ignored == IGNORED ? wide : b.map(Fn.WHERE, kept, wide, b.filledLike(wide, IGNORED));
    }

    private static boolean isMean(Node node) {
        return node.is(Fn.DIV)
                && node.operand(1).kind() == Kind.CAST
                && isCount(node.operand(1).operand(0));
    }

    /** The count of a single label is no sum. */
    private static Node summed(Node count) {
        return count.op() instanceof Op.Reduce reduce && reduce.combiner() == Combiner.SUM ? count.operand(0) : count;
    }

    private static boolean isCount(Node node) {
        Node ones = summed(node).is(Fn.MUL) ? summed(node).operand(0) : summed(node);
        if (node.rank() > 0 || ones.kind() != Kind.CAST || !ones.operand(0).is(Fn.NE)) {
            return false;
        }
        Node compared = ones.operand(0).operand(1);
        while (compared.kind().isPureView()) {
            compared = compared.operand(0);
        }
        return compared.op().equals(new Op.Constant(NdArray.scalar(IGNORED)));
    }
}
