package dev.weft.gpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.cli.internal.Main;
import dev.weft.cuda.internal.driver.CudaException;
import dev.weft.cuda.internal.emit.CudaKernel;
import dev.weft.cuda.internal.emit.Source;
import dev.weft.cuda.internal.nvrtc.CodeTarget;
import dev.weft.cuda.internal.nvrtc.Nvrtc;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.plan.Lowering;
import dev.weft.internal.schedule.Step;
import dev.weft.io.WeftFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** NVIDIA's own compilers accept what the emulation ran. This comes late, to see the kernels of the other tests. */
@Order(RealCompilersTest.ORDER)
class RealCompilersTest {
    static final int ORDER = Order.DEFAULT + 1;

    /** Spares NVRTC a test's kernels, where they are many and show nothing new. */
    static final int AFTER = ORDER + 1;

    private static final List<Integer> ARCHITECTURES = List.of(80, 90);
    private static final int USUAL_SAMPLE = 12;

    /** A full run emulates over 5,000 kernels, most of which differ only in a type or a function. */
    private static final int FULL_SAMPLE = 1200;

    /** NVRTC takes longer to start than to compile a small kernel. */
    private static final int KERNELS_PER_CALL = 24;

    private static Nvrtc nvrtc() {
        try {
            return Nvrtc.loadUntil(any -> true, Integer.MAX_VALUE, null).get(0);
        } catch (CudaException e) {
            return abort(e.getMessage());
        }
    }

    @Test
    void nvrtcCompilesTheEmulatedKernels() throws IOException {
        Nvrtc nvrtc = nvrtc();
        List<Source> sources = new ArrayList<>();
        for (Path file : list(Emulator.require().kernels())) {
            String name = file.getFileName().toString().replace(".cu", "");
            if (!name.equals(EmulatorTest.KERNEL)) {
                sources.add(new Source(name, Files.readString(file)));
            }
        }
        assumeTrue(!sources.isEmpty(), "needs the other tests of this module to run first");
        Collections.shuffle(sources, new Random(0));
        int count = Math.min(sources.size(), TestDevice.isFull() ? FULL_SAMPLE : USUAL_SAMPLE);
        IntStream.range(0, (count + KERNELS_PER_CALL - 1) / KERNELS_PER_CALL)
                .parallel()
                .forEach(call -> {
                    Source batch = Source.join(
                            sources.subList(call * KERNELS_PER_CALL, Math.min(count, (call + 1) * KERNELS_PER_CALL)));
                    for (int architecture : ARCHITECTURES) {
                        assertThat(nvrtc.compile(batch.name(), batch.text(), CodeTarget.cubin(architecture))
                                        .image())
                                .isNotEmpty();
                    }
                });
    }

    @Test
    void miniLmsKernelsDoNotSpill() throws IOException {
        Nvrtc nvrtc = nvrtc();
        List<List<Long>> batchAndLength = TestDevice.isFull()
                ? List.of(List.of(1L, 1L), List.of(1L, 16L), List.of(1L, 128L), List.of(16L, 128L), List.of(64L, 512L))
                : List.of(List.of(1L, 128L));
        Set<Source> sources = new LinkedHashSet<>();
        for (Step step : Lowering.of((IrGraph) MiniLm.load().source()).steps()) {
            CudaKernel kernel = new CudaKernel(step.kernel(), 80);
            for (List<Long> sizes : batchAndLength) {
                long[] arguments = step.sizes().stream()
                        .mapToLong(size -> size.evaluate(name -> sizes.get(name.equals("batch_size") ? 0 : 1)))
                        .toArray();
                kernel.plan(arguments).launches().forEach(launch -> sources.add(launch.source()));
            }
        }
        Source all = Source.join(List.copyOf(sources));
        ARCHITECTURES.parallelStream().forEach(architecture -> {
            String log = nvrtc.compile(all.name(), all.text(), CodeTarget.cubin(architecture), "--ptxas-options=-v")
                    .log();
            assertThat(log).doesNotContain("warning");
            assertThat(log.lines().filter(line -> line.contains("spill")))
                    .as(log)
                    .hasSize(sources.size())
                    .allMatch(line -> line.contains(" 0 bytes spill stores, 0 bytes spill loads"));
        });
    }

    /** The driver's own compiler fuses a product and a sum unless their instructions name a rounding. */
    @Test
    void ptxKeepsEachRounding() {
        GpuWorkload work =
                new GpuWorkload(made -> made.input(8).mul(made.input(8)).add(made.input(8)));
        Step step = Lowering.of((IrGraph) work.graph.source()).steps().get(0);
        Source source = new CudaKernel(step.kernel(), 80).typicalSources().get(0);
        byte[] ptx = nvrtc().compile(source.name(), source.text(), CodeTarget.ptx(80))
                .image();
        assertThat(new String(ptx, StandardCharsets.US_ASCII))
                .contains(".target sm_80", "mul.rn.f32", "add.rn.f32")
                .doesNotContain("fma.")
                .endsWith("\0");
    }

    @Test
    void aLongChainDoesNotOverflowNvrtcsStack() {
        Graph g = new Graph();
        Tensor x = g.input("x", DType.I32, 3);
        Tensor y = x;
        for (int i = 0; i < 500; i++) {
            y = y.mul(y).add(x);
        }
        g.output("y", y);
        Nvrtc nvrtc = nvrtc();
        assertThat(Lowering.of((IrGraph) g.source()).steps()).isNotEmpty().allSatisfy(step -> {
            Source source = new CudaKernel(step.kernel(), 80).typicalSources().get(0);
            assertThat(nvrtc.compile(source.name(), source.text(), CodeTarget.cubin(80))
                            .image())
                    .isNotEmpty();
        });
    }

    @Test
    void nvccCompilesWhatExplainWrites(@TempDir Path folder) throws IOException, InterruptedException {
        assumeTrue(Commands.exists("nvcc"), "needs nvcc");
        GpuWorkload work = new GpuWorkload(made -> made.input(DType.BF16, 70, 40)
                .matmul(made.input(DType.BF16, 40, 90))
                .cast(DType.F32)
                .softmax(1));
        Path graph = folder.resolve("graph.weft");
        Path written = folder.resolve("kernels");
        WeftFile.write(graph, work.graph);
        PrintWriter output = new PrintWriter(new StringWriter());
        assertThat(Main.run(
                        output,
                        output,
                        "explain",
                        graph.toString(),
                        "--device",
                        "cuda",
                        "--source-dir",
                        written.toString()))
                .isZero();

        assertThat(list(written)).hasSize(2);
        for (Path file : list(written)) {
            assertThat(Commands.run(folder, List.of("nvcc", "-arch=sm_80", "--fmad=false", "-cubin", file.toString())))
                    .isEmpty();
        }
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }
}
