package dev.weft.conformance.exec;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.blas.Blas;
import dev.weft.blas.DeviceBuffer;
import dev.weft.blas.SharedArray;
import dev.weft.conformance.ProgramConformance;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.TensorType;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The executor on a device with memory of its own: the whole contract, and what it allocates, moves and replays. */
class SeparateMemoryTest extends ProgramConformance {
    private final SeparateMemoryBackend backend = new SeparateMemoryBackend();
    private final Device device = Device.of(backend);

    @Override
    protected Device device() {
        return device;
    }

    @Test
    void aWarmRunIsOneReplayAndSurvivesGrowth() {
        Graph graph = twoKernels();
        Program program = graph.compile(device);
        Program onCpu = graph.compile();
        for (int rows : new int[] {2, 2, 2, 50, 2, 2, 50, 50}) {
            assertThat(program.run(rows(rows))).isEqualTo(onCpu.run(rows(rows)));
        }
        backend.replays.set(0);
        backend.allocations.set(0);
        program.run(rows(2));
        assertThat(backend.replays).hasValue(1);
        assertThat(backend.allocations).hasValue(0);
    }

    @Test
    void refusesARunThatCannotFitBeforeAllocating() {
        Graph graph = new Graph();
        graph.output("y", graph.arange(Dim.dynamic("n")));
        Program program = graph.compile(device).bind("n", 100 << 17);
        assertThatThrownBy(() -> program.run(Map.of())).hasMessageContaining("needs 100 MB");
        assertThat(backend.allocations).hasValue(0);
    }

    @Test
    void givesBackTheMemoryOfOneHugeRun() {
        Program program = twoKernels().compile(device);
        program.run(rows(100_000));
        assertThat(backend.liveBytes).hasValueGreaterThan(9_000_000);
        for (int run = 0; run < 100; run++) {
            program.run(rows(2));
        }
        assertThat(backend.liveBytes).hasValueLessThan(10_000);
    }

    /** A run that starts from within another needs a workspace of its own, as a concurrent one would. */
    @Test
    void keepsFewWorkspacesAfterABurstOfRuns() {
        Graph graph = new Graph();
        graph.output("y", graph.input("x", F32, 1000).neg());
        Program program = graph.compile(device);
        Map<String, NdArray> inputs = Map.of("x", NdArray.zeros(F32, 1000));
        program.run(inputs);
        long oneWorkspace = backend.liveBytes.get();
        int kept = Math.max(8, 2 * Runtime.getRuntime().availableProcessors());
        AtomicInteger furtherRuns = new AtomicInteger(kept + 5);
        backend.afterLaunch = () -> {
            if (furtherRuns.getAndDecrement() > 0) {
                program.run(inputs);
            }
        };
        program.run(inputs);
        assertThat(oneWorkspace).isPositive();
        assertThat(backend.liveBytes).hasValue(kept * oneWorkspace);
    }

    @Test
    void leaksNothingWhenALaunchFails() {
        Program program = twoKernels().compile(device);
        backend.afterLaunch = () -> {
            throw new IllegalStateException("the device fell over");
        };
        assertThatThrownBy(() -> program.run(rows(3))).hasMessage("the device fell over");
        backend.afterLaunch = () -> {};
        program.warmUp(rows(3));
        program.close();
        assertThat(backend.liveBytes).hasValue(0);
    }

    @Test
    void anInterruptStopsBetweenKernelsAndChangesNothing() {
        Graph graph = twoKernels();
        State<Tensor> count = State.of("count", NdArray.scalar(0L));
        graph.assign(count, graph.read(count).add(1));
        Program program = graph.compile(device);
        backend.afterLaunch = () -> Thread.currentThread().interrupt();
        assertThatThrownBy(() -> program.run(rows(3))).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(backend.launches).hasValue(1);
        backend.afterLaunch = () -> {};
        program.run(rows(3));
        assertThat(count.snapshot()).isEqualTo(NdArray.scalar(1L));
    }

    @Test
    void stateMovesOnlyWhenAnotherDeviceNeedsIt() {
        Graph graph = new Graph();
        State<Tensor> count = State.of("count", NdArray.scalar(0L));
        graph.assign(count, graph.read(count).add(1));
        Program there = graph.compile(device);
        Program here = graph.compile();
        for (Program program : List.of(there, there, there, here, here, there)) {
            program.run(Map.of());
        }
        assertThat(count.snapshot()).isEqualTo(NdArray.scalar(6L));
        assertThat(List.of(backend.uploads.get(), backend.downloads.get())).containsExactly(2, 2);
    }

    @Test
    void specialisesATemplateOncePerValueInBoundedMemory() {
        Program program = Program.compile(new Range(), device, 0);
        long[] length = {0};
        Map<String, NdArray> inputs = Map.of("length", NdArray.of(length));
        for (int run = 0; run < 10; run++) {
            length[0] = 1 + run % 2;
            assertThat(program.run(inputs).get("y").toLongArray()).hasSize(1 + run % 2);
        }
        assertThat(backend.compilations).hasValue(2);
        for (length[0] = 100; length[0] < 140; length[0]++) {
            program.run(inputs);
        }
        assertThat(backend.liveBytes).hasValueLessThan(20 * 2 * 140 * Long.BYTES);
        program.close();
        assertThat(backend.liveBytes).hasValue(0);
    }

    @Test
    void managedBlasTransfersOnlyWhatIsStale() {
        Blas<SharedArray> blas = Blas.managed(device);
        SharedArray x = SharedArray.of(NdArray.of(new float[] {1, 2}, 2));
        SharedArray y = SharedArray.zeros(F32, 2);
        blas.copy(x, y);
        blas.axpy(2, x, y);
        blas.axpy(3, x, y);
        assertThat(backend.uploads).hasValue(1);
        assertThat(backend.compilations).hasValue(2);
        x.set(NdArray.of(new float[] {10, 10}, 2));
        blas.axpy(1, x, y);
        assertThat(y.toNdArray().toFloatArray()).containsExactly(16, 22);
        assertThat(y.toNdArray().size()).isEqualTo(2);
        assertThat(List.of(backend.uploads.get(), backend.downloads.get())).containsExactly(2, 1);
    }

    @Test
    void plainBlasRefusesAMissingOrStaleCopy() {
        Blas<DeviceBuffer> blas = Blas.plain(device);
        SharedArray x = SharedArray.zeros(F32, 2);
        assertThatThrownBy(() -> blas.scal(2, x.bufferOn(device))).hasMessageContaining("is missing");
        assertThatThrownBy(() -> blas.scal(2, x.bufferOn(Device.cpu()))).hasMessageContaining("cannot be used on");
        DeviceBuffer buffer = x.transferTo(device);
        x.set(NdArray.of(new float[] {1, 2}, 2));
        assertThatThrownBy(() -> blas.scal(2, buffer)).hasMessageContaining("is stale");
        assertThat(backend.uploads).hasValue(1);
    }

    private static Graph twoKernels() {
        Graph graph = new Graph();
        Tensor w = graph.constant(counting(8));
        Tensor x = graph.input("x", F32, Shape.of(Dim.dynamic("n"), Dim.of(8)));
        graph.output("y", x.matmul(w).matmul(w));
        return graph;
    }

    private static Map<String, NdArray> rows(int count) {
        return Map.of("x", counting(count));
    }

    private static NdArray counting(int rows) {
        float[] values = new float[rows * 8];
        for (int i = 0; i < values.length; i++) {
            values[i] = i % 7;
        }
        return NdArray.of(values, rows, 8);
    }

    /** Counts up to its input, with no kernel. */
    private static final class Range implements GraphTemplate {
        @Override
        public Map<String, TensorType> inputTypes() {
            return Map.of("length", new TensorType(I64, List.of()));
        }

        @Override
        public List<String> outputNames() {
            return List.of("y");
        }

        @Override
        public Set<String> decidingInputs() {
            return Set.of("length");
        }

        @Override
        public IrGraph specialise(Map<String, NdArray> values, Map<String, Long> dimensions) {
            GraphBuilder builder = new GraphBuilder();
            builder.input("length", I64, List.of());
            long length = values.get("length").getLong(0);
            Node range = builder.constant(NdArray.of(LongStream.range(0, length).toArray(), length));
            return builder.build(Map.of("y", range), Map.of());
        }
    }
}
