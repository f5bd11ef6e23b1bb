package dev.weft.conformance.bounds;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.AttentionOperands;
import dev.weft.internal.graph.Op;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Bounds of attention. An error of e in each score changes each weight by a factor of at most exp(2e), and the result is
 * a weighted mean of the values. Nothing is known once an operand is not finite, a mask's negative infinity aside.
 */
final class AttentionBounds {
    /** Roundings of a weight beside its sums: the exponential, rescaling and the division. */
    private static final int WEIGHT_ROUNDINGS = 24;

    private AttentionBounds() {}

    /** The largest magnitude and the largest doubt among a tensor's elements. */
    private record Extent(double reach, double radius) {
        static Extent of(Bounds operand, boolean isMask) {
            double reach = 0;
            double radius = 0;
            for (Interval x : operand.intervals()) {
                if (!(isMask && x.high() == Double.NEGATIVE_INFINITY)) {
                    reach = Math.max(reach, x.reach());
                    radius = Math.max(radius, x.radius());
                }
            }
            return new Extent(reach, radius);
        }
    }

    static Bounds of(Op.Attention op, List<Bounds> operands, Function<List<NdArray>, NdArray> primitive) {
        DType type = operands.get(0).dtype();
        Precision precision = Precision.of(type);
        Extent queries = Extent.of(operands.get(0), false);
        Extent keys = Extent.of(operands.get(1), false);
        Extent values = Extent.of(operands.get(2), false);
        AttentionOperands<Bounds> named = AttentionOperands.of(operands);
        Bounds added = named.mask();
        Extent mask = added != null ? Extent.of(added, true) : new Extent(0, 0);
        AttentionOperands.KeyRange<Bounds> range = named.range();
        boolean rangeIsKnown = range == null
                || Stream.of(range.first(), range.end())
                        .allMatch(end -> Extent.of(end, false).radius() == 0);
        long depth = operands.get(1).low().dim(-1);
        long keyCount = operands.get(1).low().dim(-2);

        double scale = Math.abs(op.scale()) * (double) depth;
        double scoreError =
                precision.afterRoundings(depth + 6) * (scale * queries.reach() * keys.reach() + mask.reach())
                        + scale * (queries.radius() * keys.reach() + keys.radius() * queries.reach())
                        + mask.radius();
        double weightError = Math.expm1(2 * scoreError) + precision.afterRoundings(2 * keyCount + WEIGHT_ROUNDINGS);
        double error = weightError * values.reach() + values.radius() + (double) (keyCount + 1) * precision.smallest;
        boolean overflows = values.reach() * (double) keyCount > precision.largest / 2
                || queries.reach() * keys.reach() * (double) depth > precision.largest / 2;
        boolean bounded = rangeIsKnown && weightError < 1 && Double.isFinite(error) && !overflows;

        NdArray centres = primitive.apply(operands.stream()
                .map(x -> NdArray.of(
                        Arrays.stream(x.intervals())
                                .mapToDouble(Interval::centre)
                                .toArray(),
                        x.low().shape()))
                .toList());
        Interval[] result = new Interval[(int) centres.size()];
        Arrays.setAll(result, i -> bounded ? Interval.around(centres.getDouble(i), error) : Interval.UNKNOWN);
        return Bounds.of(type, result, centres.shape());
    }
}
