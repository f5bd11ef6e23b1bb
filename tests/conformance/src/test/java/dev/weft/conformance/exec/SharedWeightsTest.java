package dev.weft.conformance.exec;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Op;
import dev.weft.internal.reference.Interpreter;
import dev.weft.io.WeftFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A weight exists once, however it is used and however many programs use it, and stays readable as it was. */
class SharedWeightsTest {
    private static final Device ONE_THREAD = Device.cpu().threads(1);

    /** Depths are odd and beyond one block, and columns fill no whole panel. */
    private record Use(String name, NdArray x, NdArray weight, BinaryOperator<Tensor> operation) {
        Graph graph() {
            Graph g = new Graph();
            g.output("y", operation.apply(g.input("x", x.dtype(), x.shape()), g.constant(weight)));
            return g;
        }

        Map<String, NdArray> inputs() {
            return Map.of("x", x);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    static Stream<Use> replaced() {
        NdArray x = integers(F32, 3, 401);
        NdArray ids = NdArray.of(new long[] {202, 0, 77, -3}, 4);
        BinaryOperator<Tensor> tied =
                (a, w) -> w.gather(0, a).cast(F32).matmul(w.cast(F32).permute(1, 0));
        return Stream.of(
                new Use("tied", ids, integers(F32, 203, 401), tied),
                new Use("tied in whole blocks", ids, integers(F32, 203, 768), tied),
                new Use("tied in f16", ids, integers(DType.F16, 203, 33), tied),
                new Use(
                        "tied by columns",
                        ids,
                        integers(F32, 401, 203),
                        (a, w) -> w.permute(1, 0).gather(0, a).matmul(w)),
                new Use(
                        "tied and centred",
                        ids,
                        integers(F32, 203, 401),
                        (a, w) -> w.gather(0, a)
                                .sub(w.gather(0, a).sum(1).reshape(4, 1))
                                .matmul(w.permute(1, 0))),
                new Use("plain", x, integers(F32, 401, 203), Tensor::matmul),
                new Use("transposed", x, integers(F32, 203, 401), (a, w) -> a.matmul(w.permute(1, 0))),
                new Use(
                        "flipped",
                        x,
                        integers(F32, 401, 203),
                        (a, w) -> a.matmul(w.flip(0).flip(1))),
                new Use("reshaped", x, integers(F32, 401 * 203), (a, w) -> a.matmul(w.reshape(401, 203))),
                new Use(
                        "twice",
                        x,
                        integers(F32, 401, 401),
                        (a, w) -> a.matmul(w).clamp(-1, 1).matmul(w)),
                new Use(
                        "sliced",
                        x,
                        integers(F32, 401, 203),
                        (a, w) -> a.matmul(w.slice(1, 0, 128)).sum().add(a.matmul(w.slice(1, 128, 203)))),
                new Use("filters", integers(F32, 1, 47, 4, 5), integers(F32, 75, 47, 3, 3), (a, w) -> a.conv(w)),
                new Use(
                        "f64",
                        integers(DType.F64, 3, 401),
                        integers(DType.F64, 203, 401),
                        (a, w) -> a.matmul(w.permute(1, 0))),
                new Use(
                        "i32",
                        integers(DType.I32, 3, 401),
                        integers(DType.I32, 203, 401),
                        (a, w) -> a.matmul(w.permute(1, 0))),
                new Use("f16", x, integers(DType.F16, 401, 203), (a, w) -> a.matmul(w.cast(F32))));
    }

    static Stream<Use> derived() {
        NdArray x = integers(F32, 1, 1024);
        NdArray bytes = integers(DType.I8, 1024, 1024);
        NdArray ids = NdArray.of(new long[] {3}, 1);
        return Stream.of(
                new Use("plain", x, integers(F32, 1024, 1024), Tensor::matmul),
                new Use(
                        "dequantised",
                        x,
                        bytes,
                        (a, w) -> a.matmul(w.cast(F32).sub(1).mul(0.5))),
                new Use(
                        "computed on the left",
                        x,
                        bytes,
                        (a, w) -> w.cast(F32).mul(2).matmul(a.permute(1, 0))),
                new Use(
                        "scanned, then packed",
                        x,
                        bytes,
                        (a, w) -> a.matmul(w.cast(F32).cumsum(1))),
                new Use(
                        "tied",
                        ids,
                        integers(F32, 1024, 1024),
                        (a, w) -> w.gather(0, a).matmul(w.permute(1, 0))));
    }

    @ParameterizedTest
    @MethodSource("replaced")
    void panelsReplaceTheArrayAndGiveItBack(Use use) throws IOException {
        NdArray original = use.weight.copy();
        Graph graph = use.graph();
        Map<String, NdArray> expected = interpret(graph, use.inputs());
        byte[] file = saved(graph);
        ConstantData weight = weightOf(graph);
        Object loaded = weight.read();

        Program program = graph.compile();

        assertThat(program.run(use.inputs())).isEqualTo(expected);
        assertThat(weight.read()).isNotSameAs(loaded).isEqualTo(original.data());
        assertThat(List.of(loaded, use.weight.data()))
                .allSatisfy(array -> assertThat(array).isEqualTo(original.data()));
        assertThat(interpret(graph, use.inputs())).isEqualTo(expected);
        assertThat(saved(graph)).isEqualTo(file);
        assertThat(graph.compile(Device.of(new SeparateMemoryBackend())).run(use.inputs()))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @MethodSource("derived")
    void aSecondProgramNeitherCopiesNorUnpacksNorComputesAWeight(Use use) {
        Graph graph = use.graph();
        Program first = graph.compile(ONE_THREAD);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        Program second = graph.compile(ONE_THREAD);

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(use.weight.size() * Float.BYTES / 4);
        assertThat(second.run(use.inputs()))
                .isEqualTo(first.run(use.inputs()))
                .isEqualTo(interpret(graph, use.inputs()));
    }

    @ParameterizedTest
    @EnumSource(names = {"F16", "BF16"})
    void everyPatternOfSixteenBitsComesBack(DType type) {
        short[] patterns = new short[1 << 16];
        for (int i = 0; i < patterns.length; i++) {
            patterns[i] = (short) i;
        }
        Graph graph = new Use(
                        "",
                        integers(F32, 2, 256),
                        NdArray.of(type, patterns, 256, 256),
                        (x, w) -> x.matmul(w.cast(F32)))
                .graph();
        Object loaded = weightOf(graph).read();
        graph.compile();
        assertThat(weightOf(graph).read()).isNotSameAs(loaded).isEqualTo(patterns);
    }

    /** Each axis in turn is odd, beyond one block of depth, or narrower than a panel. */
    @ParameterizedTest
    @CsvSource({"F32, 389, 71", "F32, 37, 401", "F32, 700, 63", "BF16, 389, 71", "F16, 37, 401"})
    void aWeightAndItsTransposeAreHeldOnce(DType type, int depth, int columns) {
        Use use = new Use(
                "",
                integers(F32, 128, depth),
                integers(type, depth, columns),
                (x, w) -> x.matmul(w.cast(F32)).matmul(w.cast(F32).transpose()));
        Graph graph = use.graph();
        Program program = graph.compile();
        assertThat(program.run(use.inputs())).isEqualTo(interpret(graph, use.inputs()));
        assertThat(weightOf(graph).heapBytes()).isLessThan(2 * weightOf(graph).bytes());
        Reference.reachabilityFence(program);
    }

    @Test
    void slicesThatMissAnElementDoNotReplaceTheWeight() {
        Use overlapping = new Use(
                "",
                integers(F32, 2, 64),
                integers(F32, 64, 64),
                (x, w) -> x.matmul(w.slice(1, 0, 32)).add(x.matmul(w.slice(1, 31, 63))));
        Graph graph = overlapping.graph();
        Program program = graph.compile();
        assertThat(weightOf(graph).read()).isEqualTo(overlapping.weight.data());
        assertThat(program.run(overlapping.inputs())).isEqualTo(interpret(graph, overlapping.inputs()));
    }

    @Test
    void programsThatComputeDifferentThingsFromOneWeightDoNotShareThem() {
        Graph shared = new Graph();
        shared.output("w", shared.constant(integers(F32, 64, 64)));
        Map<String, NdArray> inputs = Map.of("x", integers(F32, 2, 64));
        List<Program> alive = new ArrayList<>();
        for (int factor : new int[] {2, 3}) {
            for (int axis = 0; axis < 2; axis++) {
                Graph g = new Graph();
                Tensor w = g.call(shared, Map.of()).get("w");
                Tensor x = g.input("x", F32, 2, 64);
                g.output("packed", x.matmul(w.flip(axis).mul(factor)));
                g.output(
                        "computed",
                        x.matmul(w.cumsum(axis)
                                .mul(g.constant(integers(F32, factor * 32)).slice(0, 0, 64))));
                alive.add(g.compile());
                assertThat(alive.get(alive.size() - 1).run(inputs)).isEqualTo(interpret(g, inputs));
            }
        }
        Reference.reachabilityFence(alive);
    }

    @Test
    void programsOnADeviceShareUploadsAndResultsUntilTheLastCloses() {
        SeparateMemoryBackend backend = new SeparateMemoryBackend();
        Device device = Device.of(backend);
        Use use = new Use(
                "",
                integers(F32, 2, 64),
                integers(F32, 64, 64),
                (x, w) -> x.matmul(w).matmul(w.cumsum(0)));
        Graph graph = use.graph();
        Program first = graph.compile(device);
        long once = backend.liveBytes.get();
        Program second = graph.compile(device);
        assertThat(backend.liveBytes).hasValue(once).hasValue(2 * 64 * 64 * Float.BYTES);

        first.close();
        assertThat(second.run(use.inputs())).isEqualTo(interpret(graph, use.inputs()));
        second.close();
        assertThat(backend.liveBytes).hasValue(0);
        assertThat(graph.compile(device).run(use.inputs())).isEqualTo(interpret(graph, use.inputs()));
    }

    private static NdArray integers(DType type, long... shape) {
        long count = NdArray.zeros(I64, shape).size();
        return NdArrays.ofLongs(type, new Random(count).longs(count, -2, 3).toArray(), shape);
    }

    private static ConstantData weightOf(Graph graph) {
        return ((IrGraph) graph.source())
                .nodes().stream()
                        .filter(node -> node.op() instanceof Op.Constant && node.rank() > 0)
                        .map(node -> node.op(Op.Constant.class).data())
                        .findFirst()
                        .orElseThrow();
    }

    private static Map<String, NdArray> interpret(Graph graph, Map<String, NdArray> inputs) {
        return Interpreter.run((IrGraph) graph.source(), inputs);
    }

    private static byte[] saved(Graph graph) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        WeftFile.write(out, graph);
        return out.toByteArray();
    }
}
