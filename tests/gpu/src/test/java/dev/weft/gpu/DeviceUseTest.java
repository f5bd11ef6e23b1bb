package dev.weft.gpu;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.blas.Blas;
import dev.weft.blas.SharedArray;
import dev.weft.conformance.random.Values;
import dev.weft.cuda.internal.driver.CudaException;
import dev.weft.cuda.internal.driver.CudaStream;
import dev.weft.cuda.internal.driver.DeviceMemory;
import dev.weft.cuda.internal.driver.Gpu;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.reference.Interpreter;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import jcuda.driver.CUresult;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What crosses the bus, and what stays allocated, by the emulator's counts. */
class DeviceUseTest {
    private static final int ROWS = 50;
    private static final int WIDTH = 16;
    static final Map<String, NdArray> GOOD = Map.of("rows", NdArray.of(new long[] {3, 7}, 2));

    private Emulator emulator;
    private Device device;
    private long idleBytes;

    @BeforeEach
    void settle() {
        emulator = Emulator.require();
        device = TestDevice.get();
        // Let the reclaimer finish with what earlier tests dropped.
        do {
            idleBytes = emulator.get("deviceBytes");
            collectGarbage();
        } while (emulator.get("deviceBytes") != idleBytes);
    }

    @Test
    void weightsStayOnTheDeviceAndWarmRunsReplayAGraph() {
        try (Program program = lookUp().compile(device)) {
            NdArray first = program.run(GOOD).get("y");
            program.run(GOOD);
            Runnable run = () -> assertThat(program.run(GOOD).get("y")).isEqualTo(first);
            assertThat(emulator.count("bytesUploaded", run)).isEqualTo(2 * Long.BYTES);
            assertThat(emulator.count("cuMemAlloc_v2", run)).isZero();
            assertThat(emulator.count("cuGraphLaunch", run)).isPositive();
        }
        assertThat(emulator.get("deviceBytes")).isEqualTo(idleBytes);
    }

    @Test
    void stateStaysOnTheDevice() {
        State<Tensor> total = State.of("total", NdArray.zeros(F32, 1000));
        Graph g = new Graph();
        g.assign(total, g.read(total).add(1.0));
        try (Program program = g.compile(device)) {
            program.run(Map.of());
            Runnable run = () -> program.run(Map.of());
            assertThat(emulator.count("bytesUploaded", run) + emulator.count("bytesDownloaded", run))
                    .isZero();
        }
        assertThat(total.snapshot().toFloatArray()).containsOnly(3f);
    }

    @Test
    void managedBlasTransfersOnlyWhatIsStale() {
        int bytes = 100 * Float.BYTES;
        Blas<SharedArray> blas = Blas.managed(device);
        try (SharedArray x = SharedArray.of(filled(2, 100));
                SharedArray y = SharedArray.of(filled(1, 100));
                SharedArray alpha = SharedArray.of(NdArray.scalar(3f))) {
            alpha.transferTo(device);
            // Strides and offsets may travel too, but they are far smaller than an array.
            ToLongFunction<Runnable> arraysUp = work -> emulator.count("bytesUploaded", work) / bytes;
            ToLongFunction<Runnable> arraysDown = work -> emulator.count("bytesDownloaded", work) / bytes;
            Runnable axpy = () -> blas.axpy(alpha, x, y);

            assertThat(arraysUp.applyAsLong(axpy)).isEqualTo(2);
            assertThat(arraysUp.applyAsLong(axpy)).isZero();
            assertThat(arraysDown.applyAsLong(axpy)).isZero();
            assertThat(arraysDown.applyAsLong(x::toNdArray)).isZero();
            assertThat(arraysDown.applyAsLong(y::toNdArray)).isEqualTo(1);
            assertThat(arraysDown.applyAsLong(y::toNdArray)).isZero();
            x.set(filled(-1, 100));
            assertThat(arraysUp.applyAsLong(axpy)).isEqualTo(1);
            assertThat(y.toNdArray().toFloatArray()).containsOnly(16f);
        }
    }

    @Test
    void aRunWithABadIndexLeaksNothing() {
        try (Program program = lookUp().compile(device)) {
            NdArray expected = program.run(GOOD).get("y");
            long held = emulator.get("deviceBytes");
            assertThatThrownBy(() -> program.run(Map.of("rows", NdArray.of(new long[] {3, ROWS}, 2))))
                    .isInstanceOf(InvalidInputException.class);
            assertThat(program.run(GOOD).get("y")).isEqualTo(expected);
            assertThat(emulator.get("deviceBytes")).isLessThanOrEqualTo(held);
        }
        assertThat(emulator.get("deviceBytes")).isEqualTo(idleBytes);
    }

    /** Fails each call in turn, from compiling to the third run, until one pass makes too few calls to reach it. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "cuMemAlloc_v2",
                "cuMemAllocHost_v2",
                "cuStreamCreate",
                "cuMemcpyHtoDAsync_v2",
                "cuMemcpyDtoHAsync_v2",
                "cuStreamSynchronize",
                "cuGraphLaunch"
            })
    void aFailedDriverCallIsReportedAndLeaksNothing(String call) {
        Runnable lifetime = () -> {
            try (Program program = lookUp().compile(device)) {
                IntStream.range(0, 3).forEach(run -> program.run(GOOD));
            }
        };
        lifetime.run();
        long pinned = emulator.get("pinnedBuffers");
        long calls = emulator.count(call, lifetime);
        assertThat(calls).isPositive();
        for (long failing = 1; failing <= calls; failing++) {
            emulator.with(
                    "fail " + call,
                    failing,
                    () -> assertThatThrownBy(lifetime::run).isInstanceOf(CudaException.class));
            assertThat(emulator.get("deviceBytes"))
                    .as("after call %d failed", failing)
                    .isEqualTo(idleBytes);
            assertThat(emulator.get("pinnedBuffers"))
                    .as("after call %d failed", failing)
                    .isLessThanOrEqualTo(pinned);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"cuMemAllocHost_v2", "cuStreamCreate", "cuLaunchKernel"})
    void anyCallThatLacksMemorySaysSoByType(String call) {
        try (Program program = lookUp().compile(device)) {
            emulator.with(
                    "failure",
                    CUresult.CUDA_ERROR_OUT_OF_MEMORY,
                    () -> emulator.with(
                            "fail " + call,
                            1,
                            () -> assertThatThrownBy(() -> program.run(GOOD))
                                    .isInstanceOf(InsufficientMemoryException.class)));
            assertThat(program.run(GOOD).get("y").shape()).containsExactly(2, WIDTH);
        }
        assertThat(emulator.get("deviceBytes")).isEqualTo(idleBytes);
    }

    @Test
    void aFailedLaunchIsReportedAndLeaksNothing() {
        try (Program program = lookUp().compile(device)) {
            emulator.with(
                    "fail cuLaunchKernel",
                    2,
                    () -> assertThatThrownBy(() -> program.run(GOOD)).isExactlyInstanceOf(CudaException.class));
        }
        assertThat(emulator.get("deviceBytes")).isEqualTo(idleBytes);
    }

    /** Fails each call in turn. With "captured work", the capture is invalidated and every later call in it fails. */
    @ParameterizedTest
    @ValueSource(
            strings = {"cuStreamBeginCapture_v2", "captured work", "cuStreamEndCapture", "cuGraphInstantiateWithFlags"})
    void aFailedCaptureGivesWayToDirectLaunches(String call) {
        NdArray expected = Interpreter.run((IrGraph) lookUp().source(), GOOD).get("y");
        Runnable lifetime = () -> {
            try (Program program = lookUp().compile(device)) {
                for (int run = 0; run < 4; run++) {
                    // Another input in between, so that a run that launched nothing would show.
                    program.run(Map.of("rows", NdArray.of(new long[] {1, 2}, 2)));
                    assertThat(program.run(GOOD).get("y").toFloatArray())
                            .containsExactly(expected.toFloatArray(), within(1e-6f));
                }
            }
        };
        long calls = emulator.count(call, lifetime);
        long replays = emulator.count("cuGraphLaunch", lifetime);
        assertThat(calls).isPositive();
        for (long failing = 1; failing <= calls; failing++) {
            emulator.with(
                    "fail " + call,
                    failing,
                    () -> assertThat(emulator.count("cuGraphLaunch", lifetime)).isLessThan(replays));
            assertThat(emulator.get("deviceBytes")).isEqualTo(idleBytes);
        }
    }

    @Test
    void tooLittleMemoryIsNamedAndSurvived() {
        try (Program program = lookUp().compile(device)) {
            Map<String, NdArray> large = Map.of("rows", NdArray.zeros(I64, 100_000));
            emulator.with(
                    "takenByOthers",
                    emulator.get("capacity") - idleBytes - (1 << 20),
                    () -> assertThatThrownBy(() -> program.run(large))
                            .isInstanceOf(InsufficientMemoryException.class)
                            .hasMessageContainingAll("out of device memory", "MiB", "smaller batch"));
            assertThat(program.run(GOOD).get("y").shape()).containsExactly(2, WIDTH);
        }
        assertThat(emulator.get("deviceBytes")).isEqualTo(idleBytes);
    }

    /** A long sum of an updated state is part of the commit, and needs a temporary for its chunks. */
    @Test
    void aFailedAllocationLeavesEveryStateAsItWas() {
        State<Tensor> values = State.of("values", filled(1, 100_000));
        State<Tensor> total = State.of("total", NdArray.scalar(0f));
        Graph g = new Graph();
        Tensor updated = g.read(values).sliceUpdate(0, 0, g.input("x", F32, 1));
        g.assign(values, updated);
        g.assign(total, updated.sum());
        Runnable lifetime = () -> {
            values.set(filled(1, 100_000));
            total.set(NdArray.scalar(0f));
            try (Program program = g.compile(device)) {
                program.run(Map.of("x", filled(5, 1)));
            }
        };
        lifetime.run();
        long calls = emulator.count("cuMemAlloc_v2", lifetime);
        assertThat(total.snapshot()).isEqualTo(NdArray.scalar(100_004f));

        for (long failing = 1; failing <= calls; failing++) {
            emulator.with(
                    "fail cuMemAlloc_v2",
                    failing,
                    () -> assertThatThrownBy(lifetime::run).isInstanceOf(CudaException.class));
            assertThat(values.snapshot()).isEqualTo(filled(1, 100_000));
            assertThat(total.snapshot()).isEqualTo(NdArray.scalar(0f));
        }
    }

    /** An interrupted run may not have reached the kernel that needs a temporary, and the next run records. */
    @Test
    void recordedWorkMayAllocate() {
        Gpu gpu = Gpu.open(0);
        try (CudaStream stream = CudaStream.create(gpu)) {
            Runnable work = () -> DeviceMemory.allocate(gpu, 1).close();
            assertThat(emulator.count(
                            "cuGraphInstantiateWithFlags",
                            () -> stream.record(work).close()))
                    .isOne();
        }
    }

    @Test
    void aDroppedProgramIsFreed() {
        lookUp().compile(device).run(GOOD);
        for (int attempt = 0; attempt < 200 && emulator.get("deviceBytes") > idleBytes; attempt++) {
            collectGarbage();
        }
        assertThat(emulator.get("deviceBytes")).isEqualTo(idleBytes);
    }

    @Test
    void threadsShareAProgram() {
        try (Program program = lookUp().compile(device)) {
            IntFunction<NdArray> run = row ->
                    program.run(Map.of("rows", NdArray.of(new long[] {row}, 1))).get("y");
            List<NdArray> expected = IntStream.range(0, ROWS).mapToObj(run).toList();
            ExecutorService threads = Executors.newFixedThreadPool(4);
            List<CompletableFuture<NdArray>> results = IntStream.range(0, ROWS)
                    .mapToObj(row -> CompletableFuture.supplyAsync(() -> run.apply(row), threads))
                    .toList();
            threads.shutdown();
            assertThat(results.stream().map(CompletableFuture::join)).containsExactlyElementsOf(expected);
        }
    }

    @Test
    void arraysLargerThanTheStagingMemoryArriveWhole() {
        long[] values = new SplittableRandom(1).longs(4_500_001).toArray();
        Memory memory = device.backend().memory();
        Object buffer = memory.allocate(I64, values.length);
        long[] returned = new long[values.length];
        memory.upload(values, buffer);
        memory.download(buffer, returned);
        memory.free(buffer);
        assertThat(Arrays.mismatch(returned, values)).isEqualTo(-1);
    }

    /** A gather, a product and a softmax, with constant weights. */
    static Graph lookUp() {
        SplittableRandom random = new SplittableRandom(1);
        Graph g = new Graph();
        Tensor table = g.constant(Values.SMALL.draw(random, F32, ROWS, WIDTH));
        Tensor weights = g.constant(Values.SMALL.draw(random, F32, WIDTH, WIDTH));
        Tensor rows = g.input("rows", I64, Shape.of(Dim.dynamic("n")));
        g.output("y", table.gather(0, rows).matmul(weights).softmax(1));
        return g;
    }

    private static NdArray filled(float value, int length) {
        float[] values = new float[length];
        Arrays.fill(values, value);
        return NdArray.of(values, length);
    }

    private static void collectGarbage() {
        System.gc();
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
    }
}
