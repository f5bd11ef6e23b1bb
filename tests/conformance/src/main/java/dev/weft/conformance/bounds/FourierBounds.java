package dev.weft.conformance.bounds;

import dev.weft.array.NdArray;
import java.util.Arrays;
import java.util.List;

/**
 * Bounds of a Fourier transform. Every result is a sum over the whole row with factors of magnitude 1, so its error is relative to
 * the sum of the row's magnitudes. A row that is not finite, or that could overflow on the way, allows anything.
 */
final class FourierBounds {
    /** Each halving of the length costs a few complex operations, and Bluestein's method makes three transforms. */
    private static final int ROUNDINGS_PER_LEVEL = 12;

    private FourierBounds() {}

    /** Returns the bounds of both parts of the result, given the transform of the operands' low ends. */
    static List<Bounds> of(List<Bounds> operands, List<NdArray> ofLowEnds) {
        Bounds real = operands.get(0);
        Precision precision = Precision.of(real.dtype());
        long[] shape = real.low().shape();
        int length = (int) shape[shape.length - 1];
        int levels = Integer.SIZE - Integer.numberOfLeadingZeros(length);
        double relative = precision.afterRoundings((long) ROUNDINGS_PER_LEVEL * levels);
        double[] radii = new double[length == 0 ? 0 : real.size() / length];
        for (Bounds part : operands) {
            Interval[] terms = part.intervals();
            for (int i = 0; i < terms.length; i++) {
                radii[i / length] += terms[i].reach() < precision.largest / (8.0 * length * length)
                        ? 2 * terms[i].radius() + relative * (terms[i].reach() + precision.smallestNormal * length)
                        : Double.NaN;
            }
        }
        return ofLowEnds.stream()
                .map(centres -> {
                    Interval[] allowed = new Interval[(int) centres.size()];
                    Arrays.setAll(
                            allowed,
                            i -> Interval.around(centres.getDouble(i), radii[i / (allowed.length / radii.length)]));
                    return Bounds.of(real.dtype(), allowed, centres.shape());
                })
                .toList();
    }
}
