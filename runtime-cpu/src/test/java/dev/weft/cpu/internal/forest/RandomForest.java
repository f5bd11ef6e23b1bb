package dev.weft.cpu.internal.forest;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.Forest;
import dev.weft.internal.graph.ForestBuilder;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Draws a forest, and rows whose values often meet its thresholds exactly. */
final class RandomForest {
    private static final double[] CORNERS = {
        Double.NaN,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        0.0,
        -0.0,
        Double.MIN_VALUE,
        -Double.MIN_VALUE,
        Float.MIN_VALUE,
        Float.MAX_VALUE,
        -Float.MAX_VALUE,
        Double.MAX_VALUE,
        -1e300
    };

    final int features;
    final int columns;
    final long[] words;

    private final Random random;
    private final ForestBuilder builder;
    private final int width;
    private final boolean hasSets;
    private int leaves;

    /** A booster's trees each add to one column. */
    RandomForest(Random random, int trees, int mostLeaves, int features, boolean isBooster) {
        this.random = random;
        this.features = features;
        this.columns = 1 + random.nextInt(2) * random.nextInt(4);
        this.width = isBooster ? 1 : 1 + random.nextInt(columns);
        this.hasSets = random.nextInt(3) == 0;
        Forest.Vote vote = isBooster ? Forest.Vote.SUM : Forest.Vote.values()[random.nextInt(3)];
        this.builder = new ForestBuilder(trees * mostLeaves, width, columns, vote);
        this.words = builder.build(IntStream.range(0, trees)
                .map(tree ->
                        node(tree == 0 ? mostLeaves : 1 + random.nextInt(mostLeaves), isBooster ? tree % columns : -1))
                .toArray());
    }

    NdArray rows(DType type, int count) {
        double[] values = DoubleStream.generate(this::number)
                .limit((long) count * features)
                .toArray();
        return NdArrays.ofDoubles(type, values, count, features);
    }

    private int node(int size, int column) {
        if (size == 1) {
            return leaf(column >= 0 ? column : random.nextInt(columns - width + 1));
        }
        int onTrueSide = random.nextBoolean() ? 1 : 1 + random.nextInt(size - 1);
        int whenTrue = node(onTrueSide, column);
        int whenFalse = node(size - onTrueSide, column);
        int feature = random.nextInt(features);
        if (hasSets && random.nextInt(8) == 0) {
            double[] members = DoubleStream.generate(this::number).limit(3).toArray();
            return builder.among(feature, members, random.nextBoolean(), whenTrue, whenFalse);
        }
        return builder.atMost(feature, number(), random.nextBoolean(), whenTrue, whenFalse);
    }

    private int leaf(int column) {
        builder.placeLeaf(leaves, column);
        for (int i = 0; i < width; i++) {
            builder.vote(leaves, column + i, random.nextGaussian());
        }
        return ~leaves++;
    }

    /** Tenths lie between two floats, just beside what they round to. */
    private double number() {
        double tenths = (random.nextInt(41) - 20) / 10.0;
        return switch (random.nextInt(8)) {
            case 0 -> CORNERS[random.nextInt(CORNERS.length)];
            case 1 -> Math.nextUp(tenths);
            case 2, 3 -> (float) tenths;
            case 4, 5 -> tenths;
            default -> random.nextGaussian();
        };
    }
}
