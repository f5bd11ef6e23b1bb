package dev.weft.conformance.bounds;

import dev.weft.array.NdArray;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Bounds of products of n floats in any order: n roundings, provided that no order overflows or underflows. */
final class ProductBounds {
    private ProductBounds() {}

    static Bounds of(Bounds operand, long terms, Function<List<NdArray>, NdArray> primitive) {
        Precision precision = Precision.of(operand.dtype());
        Interval[] factors = operand.intervals();
        Function<ToDoubleFunction<Interval>, NdArray> productOf = measure -> primitive.apply(List.of(NdArray.of(
                Arrays.stream(factors).mapToDouble(measure).toArray(),
                operand.low().shape())));
        NdArray centres = productOf.apply(Interval::centre);
        NdArray largest = productOf.apply(x -> isOrdinary(x) ? Math.max(x.reach(), 1) : x.isExact() ? 1 : Double.NaN);
        NdArray smallest = productOf.apply(x -> isOrdinary(x) ? Math.min(Math.abs(x.centre()) - x.radius(), 1) : 1);
        NdArray growth = productOf.apply(x -> isOrdinary(x) ? x.reach() / Math.abs(x.centre()) : 1);

        Interval[] result = new Interval[(int) centres.size()];
        for (int i = 0; i < result.length; i++) {
            double centre = centres.getDouble(i);
            if (!(largest.getDouble(i) < precision.largest / 2
                    && smallest.getDouble(i) > precision.smallestNormal * 2)) {
                result[i] = Interval.UNKNOWN;
            } else if (centre == 0 || !Double.isFinite(centre)) {
                result[i] = Interval.exactly(centre);
            } else {
                double relative = growth.getDouble(i) * (1 + precision.afterRoundings(terms + 2)) - 1;
                result[i] = Interval.around(centre, Math.abs(centre) * relative);
            }
        }
        return Bounds.of(operand.dtype(), result, centres.shape());
    }

    private static boolean isOrdinary(Interval factor) {
        return factor.isFinite() && !factor.touchesZero();
    }
}
