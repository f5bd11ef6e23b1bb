package dev.weft.benchmarks.work;

import dev.weft.array.NdArray;
import dev.weft.io.Npy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Classifiers that {@code forests.py} trains on real flights. Each call scores other flights than the one before. */
public final class ForestRows {
    private static final String PREFIX = "forest-";
    private static final String INPUT = "X";
    private static final String OUTPUT = "probabilities";

    private static final double BULK_TARGET = 3;
    private static final double ONE_ROW_TARGET = 1.5;
    private static final double START_TARGET = 3;
    private static final int START_ROWS = 1000;
    private static final int MOST_CALLS = 1000;

    private record TrainedForest(String name, String title) {}

    private static final List<TrainedForest> FORESTS = List.of(
            new TrainedForest(PREFIX + "xgboost-100", "XGBoost, 100 trees of depth 6"),
            new TrainedForest(PREFIX + "lightgbm-500", "LightGBM, 500 trees of 31 leaves"),
            new TrainedForest(PREFIX + "xgboost-1000", "XGBoost, 1,000 trees of depth 8"),
            new TrainedForest(PREFIX + "lightgbm-1000", "LightGBM, 1,000 trees of 127 leaves"),
            new TrainedForest(PREFIX + "random", "random forest, 101 trees of 3,000 leaves"));

    private ForestRows() {}

    /** Returns the model of a row in one of the two groups. */
    public static String modelOf(BenchmarkRow row) {
        return row.id().substring(0, row.id().lastIndexOf('-'));
    }

    static List<BenchmarkRow> all() {
        List<BenchmarkRow> rows = new ArrayList<>();
        for (TrainedForest forest : FORESTS) {
            for (int count : new int[] {1, 1000, 10_000}) {
                rows.add(new BenchmarkRow(
                        forest.name + "-" + count,
                        RowGroup.FOREST,
                        forest.title + String.format(Locale.ROOT, ": %,d %s", count, count == 1 ? "row" : "rows"),
                        count == 1 ? ONE_ROW_TARGET : BULK_TARGET,
                        0,
                        () -> new ChangingProblem(forest.name, calls(count), OUTPUT)));
            }
        }
        for (TrainedForest forest : FORESTS) {
            rows.add(new BenchmarkRow(
                    forest.name + "-start",
                    RowGroup.FOREST_START,
                    forest.title,
                    START_TARGET,
                    0,
                    () -> new ModelProblem(forest.name, calls(START_ROWS).get(0))));
        }
        return rows;
    }

    private static List<Map<String, NdArray>> calls(int count) {
        NdArray flights = flights();
        float[] values = (float[]) flights.data();
        int width = (int) flights.dim(1);
        return IntStream.range(0, (int) Math.min(MOST_CALLS, flights.dim(0) / count))
                .mapToObj(call -> Arrays.copyOfRange(values, call * count * width, (call + 1) * count * width))
                .map(batch -> Map.of(INPUT, NdArray.of(batch, count, width)))
                .toList();
    }

    private static NdArray flights() {
        try {
            return Npy.read(ModelFiles.FOLDER.resolve(PREFIX + "rows.npy"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Tells whether the row's model has been trained. */
    public static boolean isProvided(BenchmarkRow row) {
        return Files.exists(ModelFiles.of(modelOf(row)));
    }
}
