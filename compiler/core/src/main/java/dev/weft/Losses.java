package dev.weft;

import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.CrossEntropy;
import dev.weft.internal.ops.Labels;
import dev.weft.internal.ops.LossTerms;
import java.util.List;
import java.util.Optional;

/**
 * Loss functions, which mean what they mean in PyTorch. Without a {@link Reduction} each returns the mean.
 *
 * <p>A target has the prediction's type and shape, and does not broadcast. 16-bit floats round once, at the end.
 */
public final class Losses {
    private Losses() {}

    /** Returns the squared error. */
    public static <S extends AbstractTensor<S>> Tensor0 mse(S prediction, S target) {
        return mse(prediction, target, Reduction.MEAN).as();
    }

    /** Returns the squared error. */
    public static <S extends AbstractTensor<S>> Tensor mse(S prediction, S target, Reduction reduction) {
        Node wanted = prediction.graph().nodeOf("mse", target);
        return reduce(prediction, LossTerms.squaredError(prediction.builder(), prediction.node(), wanted), reduction);
    }

    /** Returns the absolute error. */
    public static <S extends AbstractTensor<S>> Tensor0 mae(S prediction, S target) {
        return mae(prediction, target, Reduction.MEAN).as();
    }

    /** Returns the absolute error. */
    public static <S extends AbstractTensor<S>> Tensor mae(S prediction, S target, Reduction reduction) {
        Node wanted = prediction.graph().nodeOf("mae", target);
        return reduce(prediction, LossTerms.absoluteError(prediction.builder(), prediction.node(), wanted), reduction);
    }

    /** Returns a loss that is quadratic for errors below delta and linear beyond. */
    public static <S extends AbstractTensor<S>> Tensor0 huber(S prediction, S target, double delta) {
        return huber(prediction, target, delta, Reduction.MEAN).as();
    }

    /** Returns a loss that is quadratic for errors below delta and linear beyond. */
    public static <S extends AbstractTensor<S>> Tensor huber(
            S prediction, S target, double delta, Reduction reduction) {
        Node wanted = prediction.graph().nodeOf("huber", target);
        return reduce(prediction, LossTerms.huber(prediction.builder(), prediction.node(), wanted, delta), reduction);
    }

    /** Returns the cross entropy between {@code sigmoid(logits)} and probabilities, without overflow. */
    public static <S extends AbstractTensor<S>> Tensor0 binaryCrossEntropyWithLogits(S logits, S target) {
        return binaryCrossEntropyWithLogits(logits, target, Reduction.MEAN).as();
    }

    /** Returns the cross entropy between {@code sigmoid(logits)} and probabilities, without overflow. */
    public static <S extends AbstractTensor<S>> Tensor binaryCrossEntropyWithLogits(
            S logits, S target, Reduction reduction) {
        Node wanted = logits.graph().nodeOf("binaryCrossEntropyWithLogits", target);
        return reduce(logits, LossTerms.binaryCrossEntropy(logits.builder(), logits.node(), wanted), reduction);
    }

    /**
     * As {@link #binaryCrossEntropyWithLogits(AbstractTensor, AbstractTensor, Reduction)}, with PyTorch's {@code pos_weight}.
     *
     * @param positiveWeights how much the positive class counts beside the negative one. It broadcasts to the logits.
     */
    public static <S extends AbstractTensor<S>> Tensor binaryCrossEntropyWithLogits(
            S logits, S target, AbstractTensor<?> positiveWeights, Reduction reduction) {
        Node wanted = logits.graph().nodeOf("binaryCrossEntropyWithLogits", target);
        Node weights = logits.graph().nodeOf("binaryCrossEntropyWithLogits", positiveWeights);
        return reduce(
                logits,
                LossTerms.weightedBinaryCrossEntropy(logits.builder(), logits.node(), wanted, weights),
                reduction);
    }

    /**
     * Returns the cross entropy between the softmax of the logits, whose last axis holds the classes, and a target.
     *
     * @param target integer labels, in the logits' shape without its last axis; or probabilities, in the logits' shape.
     *     A sample labelled -100 is ignored: its loss is 0, and the mean is over the others, or NaN if there are none.
     *     Any other label that is not a class fails the run.
     */
    public static Tensor0 crossEntropy(AbstractTensor<?> logits, AbstractTensor<?> target) {
        return crossEntropy(logits, target, Reduction.MEAN).as();
    }

    /** As {@link #crossEntropy(AbstractTensor, AbstractTensor)}, with another reduction over the samples. */
    public static Tensor crossEntropy(AbstractTensor<?> logits, AbstractTensor<?> target, Reduction reduction) {
        return crossEntropy(logits, target, CrossEntropyOptions.defaults().reduction(reduction));
    }

    /** As {@link #crossEntropy(AbstractTensor, AbstractTensor)}, with class weights, smoothing or another ignored label. */
    public static Tensor crossEntropy(AbstractTensor<?> logits, AbstractTensor<?> target, CrossEntropyOptions options) {
        Graph g = logits.graph();
        Node wanted = g.nodeOf("crossEntropy", target);
        CrossEntropy loss = new CrossEntropy(logits.builder(), logits.node(), options.in(g));
        return options.reduction() == Reduction.MEAN && target.dtype().isInteger()
                ? g.wrap(loss.meanOverLabels(wanted)).cast(logits.dtype())
                : reduce(logits, loss.terms(wanted), options.reduction());
    }

    /**
     * Returns the i64 number of labels that a loss is a mean over, or with class weights their f64 total. To average losses or gradients over batches, weight each
     * batch by this number. There is one if the samples enter the loss only through mean cross entropies of the same
     * labels. Other terms, such as a penalty on the weights, must not depend on the samples.
     */
    public static Optional<Tensor0> labelsCounted(AbstractTensor<?> loss) {
        return Labels.soleCount(loss.node())
                .map(count -> loss.graph().wrap(count).as());
    }

    /**
     * Returns the floats that the mean cross entropies of labels within a loss divide by. Where there is no {@link
     * #labelsCounted}, parts of a batch can still be averaged if a {@link PureGraph} overrides these.
     */
    public static List<Tensor0> divisors(AbstractTensor<?> loss) {
        return Labels.divisorsWithin(loss.node()).stream()
                .map(divisor -> loss.graph().wrap(divisor).as())
                .toList();
    }

    private static Tensor reduce(AbstractTensor<?> prediction, Node wideTerms, Reduction reduction) {
        Tensor terms = prediction.graph().wrap(wideTerms);
        Tensor loss = switch (reduction) {
            case MEAN -> terms.mean();
            case SUM -> terms.sum();
            case NONE -> terms;
        };
        return loss.cast(prediction.dtype());
    }
}
