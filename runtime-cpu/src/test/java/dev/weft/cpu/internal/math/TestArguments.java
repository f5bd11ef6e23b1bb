package dev.weft.cpu.internal.math;

import dev.weft.array.DType;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;

/** Arguments that reach every branch and binade of the elementary functions. */
final class TestArguments {
    /** Where some function changes its formula, overflows, underflows or saturates. */
    private static final double[] EDGES = {
        0,
        Float.MIN_VALUE,
        Float.MIN_NORMAL,
        Float.MAX_VALUE,
        Double.MIN_VALUE,
        Double.MIN_NORMAL,
        Double.MAX_VALUE,
        0x1p-60,
        0.5,
        1,
        1.5,
        2.5,
        4.25,
        6,
        10,
        20,
        40,
        0x1p16,
        0x1p23,
        0x1p26,
        0x1p52,
        0x1p60,
        Math.sqrt(0.5),
        Math.sqrt(2),
        Math.log(2) / 4,
        Math.log(2) / 2,
        Math.log(2),
        Math.PI / 4,
        Math.PI / 2,
        Math.PI,
        88.72284,
        89.41599,
        103.97208,
        709.782712893384,
        710.4758600739439,
        745.1332191019411,
        Double.POSITIVE_INFINITY,
        Double.NaN
    };

    private TestArguments() {}

    /** Returns the edges with their neighbours, and then seeded random arguments. */
    static double[] of(DType dtype, int randomCount, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        boolean single = dtype == DType.F32;
        DoubleStream edges = DoubleStream.of(EDGES)
                .flatMap(x -> single
                        ? DoubleStream.of(Math.nextDown((float) x), x, Math.nextUp((float) x))
                        : DoubleStream.of(Math.nextDown(x), x, Math.nextUp(x)));
        return DoubleStream.concat(
                        edges.flatMap(x -> DoubleStream.of(x, -x)),
                        DoubleStream.generate(() -> draw(random, single) * (random.nextBoolean() ? 1 : -1))
                                .limit(randomCount))
                .map(x -> single ? (float) x : x)
                .toArray();
    }

    private static double draw(SplittableRandom random, boolean single) {
        return switch (random.nextInt(8)) {
            case 0 -> single ? Float.intBitsToFloat(random.nextInt()) : Double.longBitsToDouble(random.nextLong());
            case 1 -> random.nextDouble(single ? 105 : 746);
            case 2 -> 1 + Math.scalb(random.nextDouble(-1, 1), -random.nextInt(single ? 24 : 53));
            case 3 -> Math.scalb(random.nextDouble(), random.nextInt(-30, 30));
            case 4 -> random.nextInt(1 << random.nextInt(single ? 17 : 27)) * (Math.PI / 2);
            case 5 -> random.nextDouble(7);
            default -> random.nextDouble(1.25);
        };
    }
}
