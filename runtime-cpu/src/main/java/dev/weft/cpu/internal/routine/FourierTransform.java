package dev.weft.cpu.internal.routine;

import dev.weft.array.DType;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.internal.kernel.FourierStages;
import dev.weft.internal.kernel.RoutineKernel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The Fourier transform of one length, with its tables. It computes in f64, as a list of steps that each go from one work
 * array to the other. Threads take whole rows, or share each step if the rows are few and long.
 */
final class FourierTransform {
    /** The work of one step on one element. */
    private static final int STEP_COST = 30;

    /** Works on a range of its units. */
    private interface Action {
        void run(RoutineWorker worker, int row, double[] source, double[] target, int from, int to);
    }

    private record FourierStep(int units, Action action) {}

    private static final class WorkArrays {
        static final Seat.Equipment<WorkArrays> OF_SEAT = seat -> new WorkArrays();

        private double[][] pair = new double[2][0];

        double[][] atLeast(int length) {
            if (pair[0].length < length) {
                pair = new double[2][length];
            }
            return pair;
        }
    }

    private final int operands;
    private final int samples;
    private final int frequencies;
    private final int length;
    private final int size;
    private final List<Butterflies> butterflies = new ArrayList<>();
    private final List<FourierStep> steps = new ArrayList<>();

    FourierTransform(RoutineKernel kernel) {
        FourierStages stages = FourierStages.of(kernel);
        operands = kernel.operandTypes().size();
        samples = kernel.rowLength(0);
        frequencies = kernel.rowLength(operands);
        length = stages.length();
        size = stages.size();
        double[] roots = roots(size, size);
        int stride = 1;
        for (int radix : stages.radices()) {
            butterflies.add(new Butterflies(roots, radix, stride));
            stride *= radix;
        }
        steps.add(new FourierStep(length, (worker, row, x, y, from, to) -> load(worker, row, y, from, to)));
        if (stages.isConvolution()) {
            addConvolution();
        } else {
            addButterflies();
        }
        if (length < samples) {
            double[] turns = roots(frequencies, samples);
            steps.add(new FourierStep(frequencies, (worker, row, x, y, from, to) -> joinHalves(x, turns, y, from, to)));
        }
        steps.add(new FourierStep(frequencies, (worker, row, x, y, from, to) -> store(worker, row, x, from, to)));
    }

    int samples() {
        return samples;
    }

    void plan(RoutinePasses passes, int rows) {
        int threadsPerStep = passes.threadsFor((double) size * STEP_COST);
        if (rows >= threadsPerStep) {
            passes.addEach(rows, passes.threadsFor((double) rows * size * steps.size() * STEP_COST), this::transform);
            return;
        }
        int[] pair = {passes.temporary(DType.F64, room()), passes.temporary(DType.F64, room())};
        for (int i = 0; i < rows * steps.size(); i++) {
            int row = i / steps.size();
            FourierStep step = steps.get(i % steps.size());
            int source = pair[i % 2];
            int target = pair[1 - i % 2];
            passes.add(
                    step.units,
                    threadsPerStep,
                    (worker, from, to) -> step.action.run(
                            worker, row, (double[]) worker.array(source), (double[]) worker.array(target), from, to));
        }
    }

    private void transform(RoutineWorker worker, int row) {
        double[][] pair = worker.scratch(WorkArrays.OF_SEAT).atLeast(room());
        for (int i = 0; i < steps.size(); i++) {
            FourierStep step = steps.get(i);
            step.action.run(worker, row, pair[i % 2], pair[1 - i % 2], 0, step.units);
        }
    }

    private int room() {
        return 2 * Math.max(size, frequencies);
    }

    private void addButterflies() {
        for (Butterflies stage : butterflies) {
            steps.add(new FourierStep(stage.count(), (worker, row, x, y, from, to) -> stage.run(x, y, from, to)));
        }
    }

    /** The second transform stands in for an inverse one, so the convolution comes out backwards. */
    private void addConvolution() {
        double[] chirp = new double[2 * length];
        for (int k = 0; k < length; k++) {
            setRoot(chirp, k, (long) k * k % (2L * length), 2L * length);
        }
        double[] filter = spectrumOfConjugate(chirp);
        steps.add(new FourierStep(size, (worker, row, x, y, from, to) -> {
            multiply(x, false, chirp, y, from, Math.min(to, length));
            Arrays.fill(y, 2 * Math.min(Math.max(from, length), to), 2 * to, 0);
        }));
        addButterflies();
        steps.add(new FourierStep(size, (worker, row, x, y, from, to) -> multiply(x, false, filter, y, from, to)));
        addButterflies();
        steps.add(new FourierStep(length, (worker, row, x, y, from, to) -> multiply(x, true, chirp, y, from, to)));
    }

    /** The chirp reaches to both sides of position 0, and carries the scale of the inverse transform. */
    private double[] spectrumOfConjugate(double[] chirp) {
        double[][] pair = new double[2][2 * size];
        for (int k = 1 - length; k < length; k++) {
            int at = 2 * Math.floorMod(k, size);
            pair[0][at] = chirp[2 * Math.abs(k)] / size;
            pair[0][at + 1] = -chirp[2 * Math.abs(k) + 1] / size;
        }
        for (int i = 0; i < butterflies.size(); i++) {
            butterflies
                    .get(i)
                    .run(pair[i % 2], pair[1 - i % 2], 0, butterflies.get(i).count());
        }
        return pair[butterflies.size() % 2];
    }

    private void multiply(double[] x, boolean backwards, double[] factors, double[] y, int from, int to) {
        for (int k = from; k < to; k++) {
            int at = 2 * (backwards && k > 0 ? size - k : k);
            y[2 * k] = x[at] * factors[2 * k] - x[at + 1] * factors[2 * k + 1];
            y[2 * k + 1] = x[at] * factors[2 * k + 1] + x[at + 1] * factors[2 * k];
        }
    }

    /** Turns the transform of a real row's pairs into that of the row. */
    private void joinHalves(double[] x, double[] turns, double[] y, int from, int to) {
        for (int k = from; k < to; k++) {
            int at = k == length ? 0 : 2 * k;
            int mirror = k == 0 ? 0 : 2 * (length - k);
            double oddRe = x[at + 1] + x[mirror + 1];
            double oddIm = x[mirror] - x[at];
            y[2 * k] = 0.5 * (x[at] + x[mirror] + oddRe * turns[2 * k] - oddIm * turns[2 * k + 1]);
            y[2 * k + 1] = 0.5 * (x[at + 1] - x[mirror + 1] + oddRe * turns[2 * k + 1] + oddIm * turns[2 * k]);
        }
    }

    private void load(RoutineWorker worker, int row, double[] target, int from, int to) {
        if (length < samples) {
            widen(worker, 0, row, 2 * from, 2 * to, target, 0, 1);
            return;
        }
        Arrays.fill(target, 2 * from, 2 * to, 0);
        for (int part = 0; part < operands; part++) {
            widen(worker, part, row, from, to, target, part, 2);
        }
    }

    private void widen(RoutineWorker worker, int slot, int row, int from, int to, double[] target, int part, int step) {
        int start = worker.start(slot) + row * samples;
        if (worker.array(slot) instanceof float[] floats) {
            for (int k = from; k < to; k++) {
                target[step * k + part] = floats[start + k];
            }
        } else {
            double[] doubles = (double[]) worker.array(slot);
            for (int k = from; k < to; k++) {
                target[step * k + part] = doubles[start + k];
            }
        }
    }

    private void store(RoutineWorker worker, int row, double[] source, int from, int to) {
        for (int part = 0; part < 2; part++) {
            int slot = operands + part;
            int start = worker.start(slot) + row * frequencies;
            if (worker.array(slot) instanceof float[] floats) {
                for (int k = from; k < to; k++) {
                    floats[start + k] = (float) source[2 * k + part];
                }
            } else {
                double[] doubles = (double[]) worker.array(slot);
                for (int k = from; k < to; k++) {
                    doubles[start + k] = source[2 * k + part];
                }
            }
        }
    }

    private static double[] roots(int count, int order) {
        double[] table = new double[2 * count];
        for (int k = 0; k < count; k++) {
            setRoot(table, k, k, order);
        }
        return table;
    }

    /** Stores {@code exp(-2 pi i power / order)}. Whole quarter turns are taken exactly, so that their zeros are zeros. */
    private static void setRoot(double[] table, int position, long power, long order) {
        long quarters = 4 * power / order;
        double angle = Math.PI / 2 * (double) (4 * power % order) / (double) order;
        double cos = Math.cos(angle);
        double sin = Math.sin(angle);
        double sign = quarters < 2 ? 1 : -1;
        table[2 * position] = sign * (quarters % 2 == 0 ? cos : -sin);
        table[2 * position + 1] = sign * (quarters % 2 == 0 ? -sin : -cos);
    }
}
