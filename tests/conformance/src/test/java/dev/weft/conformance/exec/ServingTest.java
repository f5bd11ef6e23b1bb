package dev.weft.conformance.exec;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.conformance.Conformance;
import dev.weft.cpu.Jit;
import dev.weft.cpu.internal.CpuBackend;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.cpu.internal.launch.ThreadPool;
import dev.weft.cpu.internal.step.Tiering;
import dev.weft.internal.array.NdArrays;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A program's life in a server: many threads, many programs, and little garbage. */
class ServingTest {
    private static final int THREADS = 16;
    private static final int WIDTH = 48;

    /** Enough for a run to ask the pool for help. */
    private static final int THREADED_ROWS = 2000;

    @Test
    void threadsGetTheBitsThatEachWouldGetAlone() throws Exception {
        assertSameBitsOn(Executors.newFixedThreadPool(THREADS), Device.cpu().threads(3));

        // Users' runs may leave the pool alone while code is being promoted. These never do.
        Device alwaysSharing =
                Device.of(new CpuBackend(CpuOptions.defaults().withThreads(3).withTiering(Tiering.MIXED)));
        assertThat(assertSameBitsOn(Executors.newFixedThreadPool(THREADS), alwaysSharing))
                .as("launches that used the pool")
                .isPositive();
        if (Runtime.version().feature() >= 21) {
            ExecutorService virtual = (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            assertThat(assertSameBitsOn(virtual, alwaysSharing))
                    .as("launches that used the pool")
                    .isPositive();
        }
    }

    @Test
    void anInterruptStopsARunAndLeavesTheProgramUsable() throws Exception {
        Program program = classifier().compile(Device.cpu().threads(3));
        Map<String, NdArray> inputs = Map.of("x", random(1, THREADED_ROWS, WIDTH));
        Map<String, NdArray> expected = program.run(inputs);
        CountDownLatch running = new CountDownLatch(1);
        FutureTask<Boolean> flagKept = new FutureTask<>(() -> {
            try {
                while (program.run(inputs).equals(expected)) {
                    running.countDown();
                }
                return false;
            } catch (CancellationException e) {
                return Thread.interrupted() && program.run(inputs).equals(expected);
            } finally {
                running.countDown();
            }
        });
        Thread server = new Thread(flagKept);
        server.start();
        running.await();
        server.interrupt();
        assertThat(flagKept.get(10, TimeUnit.MINUTES)).isTrue();
    }

    @Test
    void aProgramOfOneThreadLeavesThePoolAlone() {
        Program program = classifier().compile(Device.cpu().threads(1));
        long shared = ThreadPool.sharedJobs();
        program.run(Map.of("x", random(1, THREADED_ROWS, WIDTH)));
        assertThat(ThreadPool.sharedJobs()).isEqualTo(shared);
    }

    @Test
    void programsThatShareStatesTakeTurns() throws Exception {
        State<Tensor> up = State.of("up", NdArray.zeros(I64, 500));
        State<Tensor> down = State.of("down", NdArray.zeros(I64, 500));
        List<Program> programs = List.of(mover(up, 1, down), mover(down, -1, up));
        Graph graph = new Graph();
        graph.output("imbalance", graph.read(up).add(graph.read(down)).abs().sum());
        Program reader = graph.compile();
        onThreads(Executors.newFixedThreadPool(THREADS), thread -> {
            for (int call = 0; call < 100; call++) {
                programs.get(thread % 2).run(Map.of());
                assertThat(reader.run(Map.of())).containsValue(NdArray.scalar(0L));
            }
        });
        assertThat(up.snapshot().toLongArray()).containsOnly(THREADS * 100);
    }

    @Test
    void aWarmRunIntoAllocatesNothing() {
        Program program = classifier().compile(Device.cpu().threads(1));
        Map<String, NdArray> inputs = Map.of("x", random(1, 2, WIDTH));
        Map<String, NdArray> outputs = program.allocateOutputs(inputs);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        // Vector code allocates until the JIT has compiled it, so wait for the first quiet round.
        long perRun = Long.MAX_VALUE;
        for (int round = 0; round < 2000 && perRun > 0; round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int run = 0; run < 200; run++) {
                program.runInto(inputs, outputs);
            }
            perRun = (threads.getCurrentThreadAllocatedBytes() - before) / 200;
            Jit.awaitIdle();
        }
        assertThat(perRun).isZero();
    }

    @Test
    void anIdleProgramKeepsNoneOfTheCallersArrays() {
        Program program = classifier().compile();
        NdArray input = random(1, 2, WIDTH);
        WeakReference<Object> output =
                new WeakReference<>(program.run(Map.of("x", input)).get("p").data());
        WeakReference<Object> storage = new WeakReference<>(input.data());
        input = random(2, 2, WIDTH);
        System.gc();
        assertThat(storage.get()).isNull();
        assertThat(output.get()).isNull();
        assertThat(program.run(Map.of("x", input))).hasSize(1);
    }

    @Test
    void anIdleProgramKeepsNoInputOfASumThatThreadsShared() {
        Graph graph = new Graph();
        graph.output("total", graph.input("x", F32, 1 << 10, 1 << 10).sum());
        Program program = graph.compile(Device.cpu().threads(2));
        NdArray input = random(1, 1 << 10, 1 << 10);
        Map<String, NdArray> first = program.run(Map.of("x", input));
        WeakReference<Object> storage = new WeakReference<>(input.data());
        input = random(1, 1 << 10, 1 << 10);
        System.gc();
        assertThat(storage.get()).isNull();
        assertThat(program.run(Map.of("x", input))).isEqualTo(first);
    }

    /**
     * The exhaustive form drops 5,000 programs. Only its first half is long enough to fill the cache of kernel classes,
     * after which metaspace must stay level too.
     */
    @Test
    void droppedProgramsLeaveNothingBehind() {
        boolean exhaustive = Boolean.getBoolean(Conformance.EXHAUSTIVE);
        int half = exhaustive ? 2500 : 20;
        compileAndDrop(0, half);
        Footprint before = Footprint.measure();
        compileAndDrop(half, 2 * half);
        Footprint after = Footprint.measure();
        assertThat(after.heap() - before.heap()).isLessThan(2 << 20);
        if (exhaustive) {
            // A leak keeps a class for each program.
            // The JVM loads a few of its own at any time, and its JIT holds some.
            assertThat(after.classes() - before.classes()).isLessThan(half / 50);
            assertThat(after.metaspace() - before.metaspace()).isLessThan(1 << 20);
        }
        assertThat(after.threads()).isLessThanOrEqualTo(before.threads() + 2);
    }

    private record Footprint(long heap, long metaspace, int classes, int threads) {
        static Footprint measure() {
            Jit.awaitIdle();
            // The serial collector leaves some dead objects in place, except in every fourth full collection.
            long heap = Long.MAX_VALUE;
            for (int collection = 0; collection < 4; collection++) {
                System.gc();
                heap = Math.min(
                        heap,
                        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
            }
            return new Footprint(
                    heap,
                    ManagementFactory.getMemoryPoolMXBeans().stream()
                            .filter(pool -> pool.getName().equals("Metaspace"))
                            .mapToLong(pool -> pool.getUsage().getUsed())
                            .sum(),
                    ManagementFactory.getClassLoadingMXBean().getLoadedClassCount(),
                    ManagementFactory.getThreadMXBean().getThreadCount());
        }
    }

    /** Each program has a kernel of its own and 512 KB of weights. One run would not get that kernel a class, so it is forced. */
    private static void compileAndDrop(int from, int to) {
        Device generating = Device.of(new CpuBackend(CpuOptions.defaults().withTiering(Tiering.SECOND_ONLY)));
        for (int i = from; i < to; i++) {
            Graph graph = new Graph();
            Tensor weights = graph.constant(NdArray.zeros(I64, 65_536 + i));
            graph.output("y", weights.add(graph.input("x", I64, 1).add(i)).max());
            assertThat(graph.compile(generating).run(Map.of("x", NdArray.of(new long[] {1}, 1))))
                    .containsValue(NdArray.scalar(i + 1L));
        }
    }

    /** Returns how many of the threads' launches used the pool. */
    private static long assertSameBitsOn(ExecutorService executor, Device device) throws Exception {
        Program program = classifier().compile(device);
        List<Map<String, NdArray>> inputs = IntStream.range(0, 64)
                .mapToObj(i -> Map.of("x", random(i, i == 63 ? THREADED_ROWS : i % 8, WIDTH)))
                .toList();
        List<Map<String, NdArray>> alone = inputs.stream().map(program::run).toList();
        long shared = ThreadPool.sharedJobs();
        onThreads(executor, thread -> {
            SplittableRandom choices = new SplittableRandom(thread);
            for (int call = 0; call < 10_000 / THREADS; call++) {
                int i = choices.nextInt(inputs.size());
                assertThat(program.run(inputs.get(i))).isEqualTo(alone.get(i));
            }
        });
        return ThreadPool.sharedJobs() - shared;
    }

    private static void onThreads(ExecutorService executor, Consumer<Integer> work) throws Exception {
        try {
            List<Callable<Object>> tasks = IntStream.range(0, THREADS)
                    .mapToObj(thread -> Executors.callable(() -> work.accept(thread)))
                    .toList();
            for (Future<Object> outcome : executor.invokeAll(tasks)) {
                outcome.get();
            }
        } finally {
            executor.shutdown();
        }
    }

    private static Program mover(State<Tensor> first, long amount, State<Tensor> second) {
        Graph graph = new Graph();
        graph.assign(first, graph.read(first).add(amount));
        graph.assign(second, graph.read(second).flip(0).sub(amount));
        return graph.compile();
    }

    private static Graph classifier() {
        Graph graph = new Graph();
        Tensor x = graph.input("x", F32, Shape.of(Dim.dynamic("batch"), Dim.of(WIDTH)));
        Tensor hidden = x.matmul(graph.constant(random(100, WIDTH, 32))).tanh();
        graph.output("p", hidden.matmul(graph.constant(random(101, 32, 10))).softmax(1));
        return graph;
    }

    private static NdArray random(long seed, int rows, int columns) {
        return NdArrays.ofDoubles(
                F32,
                new SplittableRandom(seed).doubles((long) rows * columns, -1, 1).toArray(),
                rows,
                columns);
    }
}
