package dev.weft.internal.ops;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cross entropy of logits whose last axis holds the classes. Results are in the wide type, as {@link LossTerms}' are. */
public final class CrossEntropy {
    private static final String OPERATION = "crossEntropy";

    /** What the user chose. Without weights, all classes count alike. */
    public record Settings(@Nullable Node weights, double smoothing, long ignoredLabel) {}

    private final GraphBuilder b;
    private final Node logits;
    private final Node x;
    private final List<Integer> classAxis;
    private final Settings settings;
    private final @Nullable Node weights;

    public CrossEntropy(GraphBuilder b, Node logits, Settings settings) {
        Types.requireFloat(OPERATION, logits);
        this.b = b;
        this.logits = logits;
        this.classAxis = List.of(Axes.resolve(OPERATION, logits, -1));
        this.x = Types.widen(b, logits);
        this.settings = settings;
        this.weights = settings.weights() == null ? null : fitted(settings.weights());
    }

    /** Returns each sample's term, for integer {@link Labels} or for probabilities. That of an ignored sample is 0. */
    public Node terms(Node target) {
        return target.dtype().isInteger() ? ofLabels(checked(target)) : ofProbabilities(target);
    }

    /** Returns the mean of the terms over the labels that are not ignored. */
    public Node meanOverLabels(Node target) {
        Node labels = checked(target);
        return Labels.mean(b, ofLabels(labels), labels, weights);
    }

    private Node ofProbabilities(Node target) {
        if (settings.ignoredLabel() != Labels.IGNORED) {
            throw new InvalidInputException(
                    OPERATION + ": an ignored label needs integer labels, not " + target.type());
        }
        Node wanted = LossTerms.wideTarget(b, OPERATION, logits, target);
        return smoothed(entropy(wanted));
    }

    private Node ofLabels(Node labels) {
        // A masked sum rather than a gather: it joins the row's other reductions, and its gradient needs no scatter.
        Node shifted = Activations.belowPeak(b, x, classAxis);
        Node isLabel = b.map(Fn.EQ, b.unreduce(labels, classAxis, x.shape()), b.iota(x.shape(), x.rank() - 1));
        Node chosen = overClasses(b.map(Fn.WHERE, isLabel, shifted, b.filledLike(x, 0)));
        Node plain = b.map(Fn.SUB, b.map(Fn.LOG, overClasses(b.map(Fn.EXP, shifted))), chosen);
        Node terms = smoothed(weights == null ? plain : b.map(Fn.MUL, plain, Labels.weightsOf(b, labels, weights)));
        return b.map(Fn.WHERE, Labels.counted(b, labels), terms, b.filledLike(terms, 0));
    }

    /** The entropy is linear in the target, so smoothing mixes it with that for a target of equal probabilities. */
    private Node smoothed(Node terms) {
        double share = settings.smoothing();
        if (share == 0) {
            return terms;
        }
        Node classCount = b.broadcast(b.cast(b.size(x.dim(-1)), x.dtype()), terms.shape());
        Node even = b.map(Fn.DIV, entropy(b.filledLike(x, 1)), classCount);
        return b.map(
                Fn.ADD,
                Elementwise.withNumber(b, Fn.MUL, terms, 1 - share),
                Elementwise.withNumber(b, Fn.MUL, even, share));
    }

    private Node entropy(Node probabilities) {
        Node factors = weights == null ? probabilities : b.map(Fn.MUL, probabilities, b.broadcast(weights, x.shape()));
        return b.map(Fn.NEG, overClasses(b.map(Fn.MUL, factors, Activations.logSoftmax(b, x, classAxis))));
    }

    private Node overClasses(Node values) {
        return Reductions.sum(b, values, classAxis);
    }

    private Node checked(Node target) {
        Node labels = Broadcasting.exactly(
                b,
                target,
                Axes.without(x.shape(), classAxis),
                () -> OPERATION + ": labels " + target.shape() + " do not fit logits " + x.shape()
                        + ". Classes run along the last axis.");
        return Labels.checked(b, labels, x.dim(-1), settings.ignoredLabel());
    }

    private Node fitted(Node given) {
        Types.require(OPERATION, given, given.dtype().isFloat(), "floats as class weights");
        return Broadcasting.exactly(
                b,
                b.cast(given, x.dtype()),
                List.of(x.dim(-1)),
                () -> OPERATION + ": class weights " + given.shape() + " do not fit logits " + x.shape()
                        + ". Give one for each class.");
    }
}
