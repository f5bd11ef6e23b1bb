package dev.weft.conformance.random;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Ways to fill an array of any type. */
public enum Values {
    /** Small integers and quarters, with many ties. Their sums do not round, and so can be compared exactly. */
    SMALL,
    /** Floats of moderate size with every bit in use, and integers from the whole range. */
    ORDINARY,
    /** Ordinary values mixed with NaN, infinities, signed zeros, subnormals and the limits of each type. */
    EXTREME;

    private static final double[] FLOAT_EDGES = {
        0.0,
        -0.0,
        1,
        -1,
        0.5,
        -0.5,
        1.5,
        2.5,
        -2,
        127.5,
        -128.5,
        255.5,
        65504,
        65520,
        0x1p-24,
        0x1p-14,
        88.5,
        -103,
        709.5,
        -744,
        0x1p23 + 0.5,
        0x1p24,
        0x1p31,
        -0x1p31,
        0x1p32,
        0x1p52 + 1,
        0x1p63,
        -0x1p63,
        0x1p64,
        1e-20,
        1e22,
        Float.MAX_VALUE,
        -Float.MAX_VALUE,
        Float.MIN_VALUE,
        Float.MIN_NORMAL,
        Double.MAX_VALUE,
        -Double.MIN_VALUE,
        Double.NaN,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.NEGATIVE_INFINITY
    };

    /** Returns an array of such values. */
    public NdArray draw(SplittableRandom random, DType type, long... shape) {
        int count = Math.toIntExact(Arrays.stream(shape).reduce(type.isComplex() ? 2 : 1, (a, b) -> a * b));
        if (type.isFloat() || type.isComplex()) {
            double[] values = new double[count];
            Arrays.setAll(values, i -> nextFloat(random));
            return NdArrays.ofDoubles(type, values, shape);
        }
        long[] values = new long[count];
        Arrays.setAll(values, i -> type == DType.BOOL ? random.nextInt(2) : nextInteger(random, type));
        return NdArrays.ofLongs(type, values, shape);
    }

    /** Returns indices into an axis, with negative ones where the type has them. */
    public static NdArray indices(SplittableRandom random, DType type, long bound, long... shape) {
        long limit = Math.max(1, Math.min(bound, type.bits() > Short.SIZE ? bound : 1L << (type.bits() - 1)));
        long[] values = new long[Math.toIntExact(Arrays.stream(shape).reduce(1, (a, b) -> a * b))];
        Arrays.setAll(values, i -> random.nextLong(type.isUnsigned() ? 0 : -limit, limit));
        return NdArrays.ofLongs(type, values, shape);
    }

    private double nextFloat(SplittableRandom random) {
        if (this == SMALL) {
            return random.nextInt(-8, 9) / (random.nextBoolean() ? 4.0 : 2.0);
        }
        if (this == EXTREME && random.nextInt(3) == 0) {
            return random.nextInt(4) == 0
                    ? Math.scalb(random.nextGaussian(), random.nextInt(-40, 70))
                    : FLOAT_EDGES[random.nextInt(FLOAT_EDGES.length)];
        }
        return random.nextGaussian() * (random.nextInt(8) == 0 ? 4 : 1);
    }

    private long nextInteger(SplittableRandom random, DType type) {
        if (this == SMALL) {
            return random.nextInt(type.isUnsigned() ? 0 : -5, 7);
        }
        if (this == EXTREME && random.nextBoolean()) {
            long top = 1L << (type.bits() - 1);
            long[] edges = {0, 1, -1, 2, -2, top, top - 1, top + 1, type.bits(), type.bits() - 1L, 32, 64};
            return edges[random.nextInt(edges.length)];
        }
        return random.nextLong()
                >> (Long.SIZE - type.bits() + (random.nextBoolean() ? 0 : random.nextInt(type.bits())));
    }
}
