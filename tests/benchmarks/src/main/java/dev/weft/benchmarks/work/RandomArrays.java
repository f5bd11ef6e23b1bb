package dev.weft.benchmarks.work;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Seeded data: the same calls give the same arrays in every process. */
final class RandomArrays {
    private final SplittableRandom random = new SplittableRandom(1);

    /** Returns f32 or f64 values between {@code -bound} and {@code bound}. */
    NdArray uniform(DType type, double bound, long... shape) {
        NdArray array = NdArray.zeros(type, shape);
        if (array.data() instanceof float[] floats) {
            for (int i = 0; i < floats.length; i++) {
                floats[i] = (float) next(bound);
            }
        } else {
            Arrays.setAll((double[]) array.data(), i -> next(bound));
        }
        return array;
    }

    /** Returns integers from 0 up to, but without, the limit. */
    NdArray integers(DType type, int limit, long... shape) {
        NdArray array = NdArray.zeros(type, shape);
        for (int i = 0; i < array.size(); i++) {
            int value = random.nextInt(limit);
            if (array.data() instanceof byte[] bytes) {
                bytes[i] = (byte) value;
            } else {
                Array.setInt(array.data(), i, value);
            }
        }
        return array;
    }

    private double next(double bound) {
        return bound * 0x1p-53 * (double) (random.nextLong() >> 10);
    }
}
