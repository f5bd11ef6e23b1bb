package dev.weft;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.ops.CrossEntropy;
import dev.weft.internal.ops.Labels;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The options of {@link Losses#crossEntropy}: {@code CrossEntropyOptions.defaults().classWeights(1, 4).labelSmoothing(0.1)}.
 * Each method returns a changed copy.
 */
public final class CrossEntropyOptions {
    private final @Nullable Function<Graph, Tensor> weights;
    private final double smoothing;
    private final long ignored;
    private final Reduction reduction;

    private CrossEntropyOptions(
            @Nullable Function<Graph, Tensor> weights, double smoothing, long ignored, Reduction reduction) {
        this.weights = weights;
        this.smoothing = smoothing;
        this.ignored = ignored;
        this.reduction = reduction;
    }

    /** Returns the mean over classes of equal weight, with no smoothing, that ignores the label -100. */
    public static CrossEntropyOptions defaults() {
        return new CrossEntropyOptions(null, 0, Labels.IGNORED, Reduction.MEAN);
    }

    /** Multiplies each class's terms by its weight. A mean over labels then divides by the total weight of their classes. */
    public CrossEntropyOptions classWeights(double... values) {
        if (!Arrays.stream(values).allMatch(value -> value >= 0 && Double.isFinite(value))) {
            throw new InvalidInputException(
                    "crossEntropy: class weights must be finite and 0 or more, not " + Arrays.toString(values));
        }
        NdArray copy = NdArray.of(values.clone(), values.length);
        return new CrossEntropyOptions(graph -> graph.constant(copy), smoothing, ignored, reduction);
    }

    /** As {@link #classWeights(double...)}, from a vector of floats. */
    public CrossEntropyOptions classWeights(AbstractTensor<?> values) {
        return new CrossEntropyOptions(graph -> values.untyped(), smoothing, ignored, reduction);
    }

    /** Spreads this share of each target evenly over all classes. */
    public CrossEntropyOptions labelSmoothing(double share) {
        if (!(share >= 0 && share <= 1)) {
            throw new InvalidInputException("crossEntropy: label smoothing must be from 0 to 1, not " + share);
        }
        return new CrossEntropyOptions(weights, share, ignored, reduction);
    }

    /** Ignores the samples with this label, in place of -100. It may be a class, such as that of padding. */
    public CrossEntropyOptions ignoredLabel(long label) {
        return new CrossEntropyOptions(weights, smoothing, label, reduction);
    }

    /** Chooses what becomes of the samples' terms. */
    public CrossEntropyOptions reduction(Reduction how) {
        return new CrossEntropyOptions(weights, smoothing, ignored, how);
    }

    Reduction reduction() {
        return reduction;
    }

    CrossEntropy.Settings in(Graph graph) {
        return new CrossEntropy.Settings(
                weights == null ? null : graph.nodeOf("crossEntropy", weights.apply(graph)), smoothing, ignored);
    }
}
