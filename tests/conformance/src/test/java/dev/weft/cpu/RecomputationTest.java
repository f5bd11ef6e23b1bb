package dev.weft.cpu;

import static dev.weft.array.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ConvOptions;
import dev.weft.Graph;
import dev.weft.PoolOptions;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.cpu.internal.CpuBackend;
import dev.weft.cpu.internal.CpuOptions;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.plan.Lowering;
import dev.weft.internal.state.RandomState;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Fusion never makes a costly map dearer than it is unfused, however often the next operation comes by each element. */
class RecomputationTest {
    private static final long CHANNELS = 16;
    private static final long SIDE = 24;
    private static final ConvOptions SAME = ConvOptions.defaults().padding(1);

    static Stream<Arguments> graphs() {
        List<Named<UnaryOperator<Tensor>>> sources = List.of(
                Named.of("an input", x -> x),
                Named.of("a product", x -> convolved(x, CHANNELS, 1, ConvOptions.defaults())),
                Named.of(
                        "a pool",
                        x -> x.maxPool(PoolOptions.window(3, 3).stride(1).padding(1))));
        List<Named<UnaryOperator<Tensor>>> users = List.of(
                Named.of("depthwise", x -> convolved(x, 1, 5, SAME.groups((int) CHANNELS))),
                Named.of("groups", x -> convolved(x, CHANNELS / 2, 3, SAME.groups(2))),
                Named.of("Winograd", x -> convolved(x, CHANNELS, 3, SAME)),
                Named.of("strided", x -> convolved(x, CHANNELS, 3, SAME.stride(2))),
                Named.of("unpadded", x -> convolved(x, CHANNELS, 2, ConvOptions.defaults())),
                Named.of("pointwise", x -> convolved(x, CHANNELS, 1, ConvOptions.defaults())),
                Named.of("pool", x -> x.maxPool(PoolOptions.window(3, 3).stride(1))),
                Named.of(
                        "enlarged",
                        x -> x.reshape(1, CHANNELS, SIDE, 1, SIDE, 1).broadcastTo(1, CHANNELS, SIDE, 2, SIDE, 2)),
                Named.of("differences", x -> x.slice(3, 1, SIDE).sub(x.slice(3, 0, SIDE - 1))),
                Named.of("squeezed", x -> x.mul(x.mean(3, true).mean(2, true))),
                Named.of("joined", x -> convolved(Tensor.concat(1, x, x), 2 * CHANNELS, 3, SAME)));
        return sources.stream().flatMap(source -> users.stream().map(user -> Arguments.of(source, user)));
    }

    @ParameterizedTest(name = "{0}, then {1}")
    @MethodSource("graphs")
    void eachElementIsComputedOnce(UnaryOperator<Tensor> source, UnaryOperator<Tensor> user) {
        Graph g = new Graph();
        Tensor h = source.apply(g.input("image", F32, 1, CHANNELS, SIDE, SIDE));
        g.output("y", user.apply(h.mul(h.sigmoid()).erf()));
        Backend cpu = new CpuBackend(CpuOptions.defaults());
        long evaluations = Lowering.of((IrGraph) g.source(), new RandomState(0), cpu).steps().stream()
                .mapToLong(step -> evaluations(step.kernel()))
                .sum();
        // A kernel that stores the result with padding also goes through its border.
        assertThat(evaluations).isBetween(CHANNELS * SIDE * SIDE, CHANNELS * (SIDE + 2) * (SIDE + 2));
    }

    /** Counts an operand's work for every term that it goes into, as if nothing were kept between them. */
    private static long evaluations(Kernel kernel) {
        List<Expr> inOperands = Expr.postOrder(kernel.operands());
        List<Var> all = kernel instanceof ConvolutionKernel convolution
                ? convolution.productLoops()
                : kernel.nests().stream().flatMap(List::stream).toList();
        long count = 0;
        for (Expr expr : kernel.expressions()) {
            if (expr.is(Fn.ERF)) {
                boolean inEpilogue = !kernel.operands().isEmpty() && !inOperands.contains(expr);
                boolean oncePerRow = kernel instanceof RowKernel
                        && Expr.postOrder(List.of(expr)).stream().anyMatch(below -> below.tag() == Form.Tag.REDUCE);
                List<Var> loops = inEpilogue
                        ? all.subList(0, all.size() - 1)
                        : oncePerRow ? kernel.nests().get(0) : all;
                count += Var.count(loops).constant();
            }
        }
        return count;
    }

    private static float[] ramp(long length) {
        float[] values = new float[(int) length];
        for (int i = 0; i < length; i++) {
            values[i] = i;
        }
        return values;
    }

    private static Tensor convolved(Tensor x, long channels, long taps, ConvOptions options) {
        return x.conv(
                x.graph().constant(NdArray.of(ramp(CHANNELS * channels * taps * taps), CHANNELS, channels, taps, taps)),
                options);
    }
}
