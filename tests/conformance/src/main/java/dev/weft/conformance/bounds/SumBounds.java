package dev.weft.conformance.bounds;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/**
 * Bounds of sums of values or of products, added in any order: reductions, scans, contractions and convolutions.
 *
 * <p>The error of n terms is at most n roundings of the sum of their magnitudes. When all terms are multiples of one power
 * of two and that sum is small enough, no order rounds at all, and the result is exact.
 */
final class SumBounds {
    private final List<Bounds> operands;
    private final List<Interval[]> intervals;
    private final Function<List<NdArray>, NdArray> primitive;

    private SumBounds(List<Bounds> operands, Function<List<NdArray>, NdArray> primitive) {
        this.operands = operands;
        this.intervals = operands.stream().map(Bounds::intervals).toList();
        this.primitive = primitive;
    }

    /** Takes the primitive as a function of f64 or c128 arrays. */
    static Bounds of(DType type, List<Bounds> operands, long terms, Function<List<NdArray>, NdArray> primitive) {
        return new SumBounds(operands, primitive).compute(type, terms);
    }

    private Bounds compute(DType type, long terms) {
        Precision precision = Precision.of(type);
        boolean multiplies = operands.size() > 1;
        boolean exactOperands = operands.stream().allMatch(Bounds::isExact);
        NdArray centre = applyTo(Interval::centre);
        double[] centres = centre.toDoubleArray();
        // NaN marks each result that an unbounded operand reaches.
        double[] reaches = applyTo(x -> x.isFinite() ? x.reach() : x.isExact() ? 0 : Double.NaN)
                .toDoubleArray();
        double[] magnitudes = exactOperands
                ? reaches
                : applyTo(x -> x.isFinite() ? Math.abs(x.centre()) : 0).toDoubleArray();
        boolean signsInDoubt =
                multiplies && intervals.stream().flatMap(Arrays::stream).anyMatch(x -> !x.isExact() && x.touchesZero());
        double grain =
                exactOperands ? intervals.stream().mapToDouble(SumBounds::grain).reduce(1, (a, b) -> a * b) : 0;

        Interval[] result = new Interval[centres.length];
        for (int i = 0; i < result.length; i++) {
            if (!(reaches[i] < precision.largest / 2)) {
                result[i] = Interval.UNKNOWN;
            } else if (!Double.isFinite(centres[i])) {
                result[i] = signsInDoubt ? Interval.UNKNOWN : Interval.exactly(centres[i]);
            } else if (grain >= precision.smallest && reaches[i] * precision.roundoff < grain) {
                // Whether a sum of products starts from 0 or from its first term is left open.
                result[i] = multiplies && centres[i] == 0 ? new Interval(-0.0, 0.0) : Interval.exactly(centres[i]);
            } else {
                double rounding =
                        precision.afterRoundings(terms + 2) * reaches[i] + (double) (terms + 1) * precision.smallest;
                result[i] = Interval.around(centres[i], rounding + (reaches[i] - magnitudes[i]));
            }
        }
        return Bounds.of(type, result, centre.shape());
    }

    private NdArray applyTo(ToDoubleFunction<Interval> measure) {
        List<NdArray> arrays = new ArrayList<>();
        for (int i = 0; i < operands.size(); i++) {
            Bounds operand = operands.get(i);
            double[] values =
                    Arrays.stream(intervals.get(i)).mapToDouble(measure).toArray();
            arrays.add(NdArray.of(
                    operand.dtype().isComplex() ? DType.C128 : DType.F64,
                    values,
                    operand.low().shape()));
        }
        return primitive.apply(arrays);
    }

    /** Returns the largest power of two, up to 1, that divides every finite value. */
    private static double grain(Interval[] values) {
        double grain = 1;
        for (Interval value : values) {
            if (value.isFinite() && value.low() != 0) {
                double ulp = Math.ulp(value.low());
                grain = Math.min(grain, ulp * (double) Long.lowestOneBit((long) (value.low() / ulp)));
            }
        }
        return grain;
    }
}
