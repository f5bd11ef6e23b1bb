package dev.weft.internal.kernel;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.RoutineKind;
import java.util.ArrayList;
import java.util.List;

/**
 * How a Fourier transform is divided into stages, one for each small factor of its length.
 *
 * <p>A length with a large prime factor is done by Bluestein's method. With the chirp {@code c[k] = exp(-i pi k^2 / length)},
 * the transform is c times the convolution of {@code c * x} with the conjugate of c. Two transforms of any size from
 * {@code 2 * length - 1} on give that convolution.
 *
 * @param size that of the transforms which the stages compute
 * @param radices their product is the size
 */
public record FourierStages(int length, int size, List<Integer> radices) {
    /** The padded signal of such a length still fits one array. */
    public static final int LONGEST = 1 << 28;

    /** A stage costs its radix for each element. Past this one, Bluestein's method is cheaper. */
    private static final int LARGEST_RADIX = 31;

    /**
     * Returns the stages for a transform's rows. Real ones of even length take half as many complex numbers, whose parts are
     * their even and their odd samples. A frequency and its mirror image then tell those two spectra apart.
     */
    public static FourierStages of(RoutineKernel kernel) {
        int samples = kernel.rowLength(0);
        return of(kernel.op().routine() == RoutineKind.REAL_FOURIER && samples % 2 == 0 ? samples / 2 : samples);
    }

    private static FourierStages of(int length) {
        if (length > LONGEST) {
            throw new InvalidInputException(
                    "fft: the length " + length + " is above the limit of " + LONGEST + ". Transform it in parts.");
        }
        List<Integer> radices = new ArrayList<>();
        if (factor(length, radices) <= 1) {
            return new FourierStages(length, length, List.copyOf(radices));
        }
        int needed = 2 * length - 1;
        int power = Integer.highestOneBit(needed) * 2;
        int size = power / 4 * 3 >= needed ? power / 4 * 3 : power;
        radices.clear();
        factor(size, radices);
        return new FourierStages(length, size, List.copyOf(radices));
    }

    public boolean isConvolution() {
        return size != length;
    }

    /** Adds the small factors to the list, and returns what is left. */
    private static int factor(int length, List<Integer> radices) {
        int rest = length;
        for (; rest > 1 && rest % 4 == 0; rest /= 4) {
            radices.add(4);
        }
        for (int radix = 2; radix <= LARGEST_RADIX; radix++) {
            for (; rest > 1 && rest % radix == 0; rest /= radix) {
                radices.add(radix);
            }
        }
        return rest;
    }
}
