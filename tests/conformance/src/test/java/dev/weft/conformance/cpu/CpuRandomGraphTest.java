package dev.weft.conformance.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.conformance.RandomGraphConformance;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.cpu.internal.launch.ThreadPool;
import java.util.List;
import java.util.stream.Stream;

/** The settings take turns. Their periods share no factor, so every combination comes up. */
class CpuRandomGraphTest extends RandomGraphConformance {
    /** What users get, in which small kernels are scalar, and then each width forced on every kernel. */
    private static final List<CpuOptions> WIDTHS = Stream.concat(
                    Stream.of(CpuOptions.defaults()),
                    Stream.of(0, 128, 256, 512).map(CpuOptions.defaults()::withVectorBits))
            .toList();

    private static final int THREADED_PERIOD = 3;
    private static final int JAVAC_PERIOD = 23;

    private final JavacCompiler javac = new JavacCompiler();
    private final long earlierThreadedLaunches = ThreadPool.sharedJobs();

    @Override
    protected Device device() {
        return CpuDevices.USUAL;
    }

    @Override
    protected Device device(long graphSeed) {
        CpuOptions options = WIDTHS.get(Math.floorMod(graphSeed, WIDTHS.size())).withThreads(1);
        if (graphSeed % THREADED_PERIOD == 0) {
            options = options.withThreads(3).withWorkPerThread(1);
        }
        return CpuDevices.of(graphSeed % JAVAC_PERIOD == 0 ? options.withCompiler(javac) : options);
    }

    @Override
    protected void assertReached() {
        assertThat(ThreadPool.sharedJobs()).as("threaded launches").isGreaterThan(earlierThreadedLaunches);
        assertThat(javac.compilations()).as("classes compiled by javac").isPositive();
    }
}
