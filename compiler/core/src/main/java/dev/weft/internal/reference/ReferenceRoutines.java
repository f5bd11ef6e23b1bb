package dev.weft.internal.reference;

import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.RoutineKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The plainest form of each routine. */
final class ReferenceRoutines {
    private ReferenceRoutines() {}

    /** Returns the results, given their shapes. The options are constants. */
    static List<NdArray> evaluate(Op.Routine op, List<NdArray> operands, List<long[]> shapes) {
        NdArray first = operands.get(0);
        long[] shape = shapes.get(0);
        return switch (op.routine()) {
            case SORT -> sort(first, op.flag(RoutineKind.DESCENDING), shape);
            case SEARCH -> List.of(search(first, operands.get(1), op.flag(RoutineKind.AFTER_EQUAL)));
            case COMPACT -> List.of(compact(first, Layout.count(shape)));
            case FOURIER -> fourier(first, operands.get(1), shape);
            case REAL_FOURIER -> fourier(first, NdArray.zeros(first.dtype(), first.shape()), shape);
            case SUPPRESS -> List.of(suppress(operands, shape));
            case FOREST -> List.of(ReferenceForest.votes(first, operands.get(1), shape));
        };
    }

    private static List<NdArray> sort(NdArray keys, boolean descending, long[] shape) {
        int length = rowLength(keys.shape());
        int count = rowLength(shape);
        int[] taken = new int[Layout.count(shape)];
        for (int row = 0; row * count < taken.length; row++) {
            System.arraycopy(inOrder(keys, row * length, length, descending), 0, taken, row * count, count);
        }
        long[] positions = Arrays.stream(taken).mapToLong(at -> at % length).toArray();
        return List.of(Storage.take(keys, taken, shape), NdArray.of(positions, shape));
    }

    private static int[] inOrder(NdArray keys, int start, int length, boolean descending) {
        Comparator<Integer> ascending = (left, right) -> compare(keys, left, keys, right);
        return IntStream.range(start, start + length)
                .boxed()
                .sorted(descending ? ascending.reversed() : ascending)
                .mapToInt(Integer::intValue)
                .toArray();
    }

    private static int compare(NdArray left, int leftAt, NdArray right, int rightAt) {
        if (left.dtype().isInteger()) {
            return Long.compare(left.getLong(leftAt), right.getLong(rightAt));
        }
        double x = left.getDouble(leftAt);
        double y = right.getDouble(rightAt);
        return x == y ? 0 : Double.compare(x, y);
    }

    /** Bisection gives rows that are not in order one result on every device too. */
    private static NdArray search(NdArray keys, NdArray queries, boolean afterEqual) {
        int length = rowLength(keys.shape());
        int perRow = rowLength(queries.shape());
        long[] places = new long[(int) queries.size()];
        for (int query = 0; query < places.length; query++) {
            int low = 0;
            int high = length;
            while (low < high) {
                int middle = low + (high - low) / 2;
                int order = compare(keys, query / perRow * length + middle, queries, query);
                if (afterEqual ? order <= 0 : order < 0) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            places[query] = low;
        }
        return NdArray.of(places, queries.shape());
    }

    private static NdArray compact(NdArray mask, int count) {
        long[] positions = IntStream.range(0, (int) mask.size())
                .filter(position -> mask.getLong(position) != 0)
                .asLongStream()
                .toArray();
        return NdArray.of(Arrays.copyOf(positions, count), count);
    }

    private static List<NdArray> fourier(NdArray real, NdArray imaginary, long[] shape) {
        int length = rowLength(real.shape());
        double[] cos = new double[length];
        double[] sin = new double[length];
        Arrays.setAll(cos, k -> Math.cos(2 * Math.PI * k / length));
        Arrays.setAll(sin, k -> Math.sin(2 * Math.PI * k / length));
        double[] re = real.toDoubleArray();
        double[] im = imaginary.toDoubleArray();
        double[] spectrumRe = new double[Layout.count(shape)];
        double[] spectrumIm = new double[Layout.count(shape)];
        for (int at = 0; at < spectrumRe.length; at++) {
            int k = at % rowLength(shape);
            int row = at / rowLength(shape) * length;
            for (int j = 0; j < length; j++) {
                int root = (int) ((long) j * k % length);
                spectrumRe[at] += re[row + j] * cos[root] + im[row + j] * sin[root];
                spectrumIm[at] += im[row + j] * cos[root] - re[row + j] * sin[root];
            }
        }
        return List.of(
                NdArrays.ofDoubles(real.dtype(), spectrumRe, shape),
                NdArrays.ofDoubles(real.dtype(), spectrumIm, shape));
    }

    private static NdArray suppress(List<NdArray> operands, long[] shape) {
        float[] corners = (float[]) operands.get(0).data();
        NdArray scores = operands.get(1);
        int boxes = rowLength(scores.shape());
        int count = rowLength(shape);
        long limit = Math.min(count, operands.get(2).getLong(0));
        double overlap = operands.get(3).getDouble(0);
        double leastScore = operands.get(4).getDouble(0);
        int[] chosen = new int[Layout.count(shape)];
        for (int row = 0; row * count < chosen.length; row++) {
            int image = row / (int) shape[1];
            List<float[]> kept = new ArrayList<>();
            Arrays.fill(chosen, row * count, (row + 1) * count, -1);
            for (int at : inOrder(scores, row * boxes, boxes, true)) {
                int start = 4 * (image * boxes + at % boxes);
                float[] box = Arrays.copyOfRange(corners, start, start + 4);
                if (kept.size() < limit
                        && (Double.isNaN(leastScore) || scores.getDouble(at) > leastScore)
                        && kept.stream().noneMatch(other -> overlaps(box, other, overlap))) {
                    chosen[row * count + kept.size()] = at % boxes;
                    kept.add(box);
                }
            }
        }
        return NdArray.of(chosen, shape);
    }

    private static boolean overlaps(float[] a, float[] b, double bound) {
        float height = Math.min(a[2], b[2]) - Math.max(a[0], b[0]);
        float width = Math.min(a[3], b[3]) - Math.max(a[1], b[1]);
        float shared = height * width;
        float union = (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared;
        return height > 0 && shared > 0 && shared / union > bound;
    }

    private static int rowLength(long[] shape) {
        return Math.toIntExact(shape[shape.length - 1]);
    }
}
