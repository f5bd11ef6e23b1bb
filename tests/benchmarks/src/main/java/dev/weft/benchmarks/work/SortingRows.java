package dev.weft.benchmarks.work;

import dev.weft.SortOrder;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The rows of {@link RowGroup#CONTROL} that sort one long vector, or select from it. */
public final class SortingRows {
    public static final String SHORT_SORT = "sort-1e6";
    public static final String LONG_SORT = "sort-1e7";

    private static final double TARGET = 0.9;
    private static final int MILLION = 1_000_000;
    private static final int BEST = 100;

    private SortingRows() {}

    /** Ascending scores are the worst case of a heap, as each displaces one of the best so far. */
    static List<BenchmarkRow> all() {
        return List.of(
                top("top-100", "the top 100 of a million scores", false),
                top("top-100-ascending", "the same, of ascending scores", true),
                sort(SHORT_SORT, "sort of 10^6 f32", MILLION),
                sort(LONG_SORT, "sort of 10^7 f32", 10 * MILLION));
    }

    private static BenchmarkRow top(String id, String title, boolean ascending) {
        return new BenchmarkRow(id, RowGroup.CONTROL, title, TARGET, 0, () -> {
            float[] scores = scores(MILLION).toFloatArray();
            if (ascending) {
                Arrays.sort(scores);
            }
            return first(BEST, SortOrder.DESCENDING).input(NdArray.of(scores, MILLION));
        });
    }

    private static BenchmarkRow sort(String id, String title, int length) {
        return new BenchmarkRow(
                id,
                RowGroup.CONTROL,
                title,
                0,
                0,
                () -> first(length, SortOrder.ASCENDING).input(scores(length)));
    }

    private static NdArray scores(int length) {
        return new RandomArrays().uniform(DType.F32, 2, length);
    }

    /** Both runtimes find the positions too. */
    private static FormulaProblem first(long count, SortOrder order) {
        Map<String, Integer> attributes = Map.of("largest", order == SortOrder.DESCENDING ? 1 : 0);
        return new FormulaProblem(
                x -> x[0].topK(0, count, order).values(),
                (m, x) -> m.node("TopK", 2, attributes, x[0], m.constant(NdArray.of(new long[] {count}, 1))));
    }
}
