package dev.weft.cuda.internal.routine;

import dev.weft.array.DType;
import dev.weft.cuda.internal.emit.RoutineLibrary;
import dev.weft.cuda.internal.emit.Source;
import dev.weft.internal.kernel.FourierStages;
import dev.weft.internal.kernel.RoutineKernel;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Fourier transform as one launch for each stage, between two pairs of temporaries. It computes in the rows' own type. */
final class FourierLaunches {
    private static final RoutineLibrary KERNELS = new RoutineLibrary("fourier.cuh");

    /** The slots of complex numbers. */
    private record Parts(int re, int im) {}

    private final RoutineLaunches launches;
    private final DType type;
    private final FourierStages stages;
    private final long rows;
    private final int roots;
    private final Parts one;
    private final Parts other;

    private FourierLaunches(RoutineKernel kernel, RoutineLaunches launches) {
        this.launches = launches;
        type = kernel.type(0).dtype();
        stages = FourierStages.of(kernel);
        rows = kernel.rows(0);
        roots = makeRoots(stages.size());
        long elements = (rows + 1) * stages.size();
        one = new Parts(launches.temporary(type, elements), launches.temporary(type, elements));
        other = new Parts(launches.temporary(type, elements), launches.temporary(type, elements));
    }

    static void complex(RoutineKernel kernel, RoutineLaunches launches) {
        new FourierLaunches(kernel, launches).spectra(new Parts(0, 1), new Parts(2, 3));
    }

    static void real(RoutineKernel kernel, RoutineLaunches launches) {
        new FourierLaunches(kernel, launches).oneSided(kernel.rowLength(0), kernel.rowLength(1));
    }

    private void oneSided(int samples, int frequencies) {
        int length = stages.length();
        launches.addThreads(
                source("pack_real"), rows * length, new int[] {0, one.re, one.im}, rows * length, samples / length);
        Parts spectra = spectra(one, null);
        int[] buffers = {spectra.re, spectra.im, 1, 2, makeRoots(samples)};
        launches.addThreads(source("unpack_real"), rows * frequencies, buffers, rows, length, samples);
    }

    /** Returns where the spectra are, which is in a temporary unless a target is given. */
    private Parts spectra(Parts signals, @Nullable Parts target) {
        if (!stages.isConvolution()) {
            return transform(signals, rows, target);
        }
        // The filter is transformed with the signals, as one more row.
        Parts chirped = pointwise("chirp_signals", signals, null, (rows + 1) * stages.size());
        Parts filtered = pointwise("filter_spectra", transform(chirped, rows + 1, null), null, rows * stages.size());
        return pointwise("chirp_results", transform(filtered, rows, null), target, rows * stages.length());
    }

    private int makeRoots(int order) {
        int table = launches.temporary(type, 2L * order);
        launches.addThreads(source("make_roots"), order, new int[] {table}, order);
        return table;
    }

    private Parts transform(Parts signals, long count, @Nullable Parts target) {
        // A single element has no factors, and is copied by a stage of radix 1.
        List<Integer> radices = stages.radices().isEmpty() ? List.of(1) : stages.radices();
        Parts from = signals;
        long stride = 1;
        for (int radix : radices) {
            Parts to = after(from, stride * radix == stages.size() ? target : null);
            long butterflies = count * (stages.size() / radix);
            launches.addThreads(
                    KERNELS.source("run_butterflies", Map.of("T", type, "RADIX", radix)),
                    butterflies,
                    new int[] {from.re, from.im, to.re, to.im, roots},
                    butterflies,
                    stages.size(),
                    stride);
            from = to;
            stride *= radix;
        }
        return from;
    }

    private Parts pointwise(String kernel, Parts from, @Nullable Parts target, long elements) {
        Parts to = after(from, target);
        int[] buffers = {from.re, from.im, to.re, to.im};
        launches.addThreads(source(kernel), elements, buffers, rows, stages.length(), stages.size());
        return to;
    }

    private Parts after(Parts source, @Nullable Parts target) {
        return target != null ? target : source.equals(one) ? other : one;
    }

    private Source source(String kernel) {
        return KERNELS.source(kernel, Map.of("T", type));
    }
}
