package dev.weft.cli.internal.explain;

import dev.weft.cli.internal.text.Quantities;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.array.PackedBlocks;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.ChainKernel;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.schedule.Step;
import dev.weft.internal.schedule.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The least that a launch must do.
 *
 * @param bytes the elements read and written, each counted once
 * @param flops two for a product's multiply-add, quantised or not, and one for any other function of floats
 */
record Cost(long bytes, long flops) {
    static final Cost NONE = new Cost(0, 0);

    static Cost of(Step step, ToLongFunction<String> dimensions) {
        Kernel kernel = step.kernel();
        Loops loops =
                new Loops(name -> step.sizes().get(Kernel.sizePosition(name)).evaluate(dimensions));
        List<Var> everyLoop = kernel instanceof ConvolutionKernel convolution
                ? convolution.productLoops()
                : kernel.nests().stream().flatMap(List::stream).toList();
        Map<Buffer, Double> read = new HashMap<>();
        double flops = 0;
        for (Expr expr : kernel.expressions()) {
            Set<Var> varying = loops.varyingIn(expr.indices(), expr.operands());
            List<Var> around = kernel instanceof ChainKernel chain ? loopsOfProduct(chain, expr) : everyLoop;
            double operations = switch (expr.tag()) {
                case APPLY -> loops.count(varying);
                case REDUCE, SCAN -> loops.count(everyLoop);
                case PRODUCT -> 2 * multiplyAdds(kernel, around, loops);
                case CONSTANT, LOAD, POSITION, HOLDS, CAST, BITCAST -> 0;
            };
            flops += expr.dtype().isFloat() || expr.tag() == Form.Tag.PRODUCT ? operations : 0;
            if (expr.tag() == Form.Tag.REDUCE || expr.tag() == Form.Tag.PRODUCT) {
                varying.addAll(around);
                summed(kernel, around).forEach(varying::remove);
            } else if (expr.form() instanceof Form.Load load) {
                read.merge(load.buffer(), loops.count(varying), Double::sum);
            }
            loops.varying.put(expr, varying);
        }
        Map<Buffer, Double> written = new HashMap<>();
        for (Store store : kernel.stores()) {
            written.merge(store.buffer(), loops.count(loops.varyingIn(List.of(store.index()), List.of())), Double::sum);
        }
        return new Cost(bytes(step, read, dimensions) + bytes(step, written, dimensions), (long) flops);
    }

    Cost plus(Cost other) {
        return new Cost(bytes + other.bytes, flops + other.flops);
    }

    Cost times(long count) {
        return new Cost(bytes * count, flops * count);
    }

    @Override
    public String toString() {
        return Quantities.scaled(bytes, "B") + ", " + Quantities.scaled(flops, "FLOP");
    }

    /** Returns the loops of one of a chain's products, of which the last is the summed one. */
    private static List<Var> loopsOfProduct(ChainKernel chain, Expr expr) {
        int number = expr.form() instanceof Form.Product product ? product.number() : 0;
        List<Var> loops = new ArrayList<>(chain.batch());
        loops.addAll(
                number == 0
                        ? List.of(chain.m(), chain.n(), chain.k())
                        : List.of(
                                chain.m(),
                                chain.k(),
                                chain.links().get(number - 1).depth()));
        return loops;
    }

    private static List<Var> summed(Kernel kernel, List<Var> around) {
        if (kernel instanceof AttentionKernel attention) {
            return List.of(attention.n(), attention.d());
        }
        return kernel instanceof RowKernel row ? row.columns() : List.of(around.get(around.size() - 1));
    }

    /** Attention is two products in turn, so its two widths add where other loops multiply. */
    private static double multiplyAdds(Kernel kernel, List<Var> everyLoop, Loops loops) {
        if (kernel instanceof AttentionKernel attention) {
            double scores = loops.count(attention.batch()) * loops.count(List.of(attention.m(), attention.n()));
            return scores * (loops.count(List.of(attention.d())) + loops.count(List.of(attention.e())));
        }
        return loops.count(everyLoop);
    }

    /** A gather touches only some of its table, and a window touches the same elements many times. */
    private static long bytes(Step step, Map<Buffer, Double> accesses, ToLongFunction<String> dimensions) {
        double bytes = 0;
        for (Map.Entry<Buffer, Double> access : accesses.entrySet()) {
            Value value = step.buffers().get(access.getKey().slot());
            bytes += Math.min(access.getValue(), (double) value.count().evaluate(dimensions)) * elementBytes(value);
        }
        return (long) bytes;
    }

    private static double elementBytes(Value value) {
        BlockScheme scheme = schemeOf(value);
        return scheme == null ? value.dtype().bytes() : (double) scheme.groupBytes() / scheme.groupLength();
    }

    /** Returns the scheme of a block-quantised weight, and null for any other value. */
    static @Nullable BlockScheme schemeOf(Value value) {
        PackedBlocks blocks = value.node().op() instanceof Op.Constant constant
                ? constant.data().blocks()
                : null;
        return blocks == null ? null : blocks.layout().scheme();
    }

    /** Which loops each expression varies with, and so how many distinct values it takes. */
    private static final class Loops {
        private final Map<Expr, Set<Var>> varying = new HashMap<>();
        private final ToLongFunction<String> sizes;

        Loops(ToLongFunction<String> sizes) {
            this.sizes = sizes;
        }

        Set<Var> varyingIn(List<Index> indices, List<Expr> operands) {
            Set<Var> loops = new HashSet<>();
            List<Expr> used = new ArrayList<>(operands);
            for (Index index : indices) {
                index.leaves().stream().filter(Var.class::isInstance).forEach(leaf -> loops.add((Var) leaf));
                used.addAll(index.lookups());
            }
            used.forEach(expr -> loops.addAll(varying.getOrDefault(expr, Set.of())));
            return loops;
        }

        double count(Collection<Var> loops) {
            return loops.stream()
                    .mapToDouble(loop -> (double) loop.extent().evaluate(sizes))
                    .reduce(1, (a, b) -> a * b);
        }
    }
}
