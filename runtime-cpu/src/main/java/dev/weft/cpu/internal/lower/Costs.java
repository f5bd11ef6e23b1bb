package dev.weft.cpu.internal.lower;

import dev.weft.cpu.internal.launch.Workload;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.AttentionKernel;
import dev.weft.internal.kernel.ChainKernel;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.RowKernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.List;

/** Rough costs, in vector additions per element, for deciding what to keep in scratch memory and when to wake threads. */
public final class Costs {
    private static final int MEMORY_ACCESS = 2;
    private static final int DIVISION = 4;
    private static final int LIBRARY_FUNCTION = 16;

    /** A product of fewer rows takes no less time, as it waits for its right operand. Two threads also have two caches for that. */
    private static final Size FEWEST_ROWS = Size.of(3);

    private static final int GUESSED_LENGTH = 32;
    private static final int SOFTMAX = 32;

    /** What a query's sweeps cost to set up, however few keys there are. */
    private static final int QUERY = 4000;

    private Costs() {}

    /** Returns the size if it is static, and otherwise what it would be with typical dynamic dimensions. */
    public static long guess(Size size) {
        return size.isConstant() ? size.constant() : Math.max(1, size.evaluate(name -> GUESSED_LENGTH));
    }

    /** A multiply-add from registers takes half the time of an addition in a sweep. */
    public static Workload of(ContractionKernel kernel) {
        Size sums = Var.count(kernel.batch())
                .times(kernel.m().extent().max(FEWEST_ROWS))
                .times(kernel.n().extent());
        return Workload.ofElements(sums, kernel.k().extent().floorDiv(2).plus(perElement(kernel)));
    }

    public static Workload of(ConvolutionKernel kernel) {
        Size sums = Var.count(kernel.batch()).times(Var.count(List.of(kernel.y(), kernel.x(), kernel.n())));
        return Workload.ofElements(sums, kernel.k().extent().floorDiv(2).plus(perElement(kernel)));
    }

    public static Workload of(AttentionKernel kernel) {
        Size perKey = kernel.d().extent().plus(kernel.e().extent()).floorDiv(2).plus(SOFTMAX);
        return Workload.ofBlocks(
                Var.count(kernel.batch()).times(kernel.m().extent()),
                kernel.n().extent().times(perKey).plus(QUERY));
    }

    public static Workload of(ChainKernel kernel) {
        Size elements = Var.count(kernel.batch())
                .times(kernel.m().extent())
                .times(kernel.k().extent());
        Size multiplyAdds = kernel.links().stream()
                .map(link -> link.depth().extent())
                .reduce(kernel.n().extent(), Size::plus);
        return Workload.ofElements(elements, multiplyAdds.floorDiv(2).plus(perElement(kernel)));
    }

    public static int of(Expr expr) {
        return switch (expr.tag()) {
            case CONSTANT, BITCAST -> 0;
            case LOAD -> MEMORY_ACCESS;
            case SCAN -> LIBRARY_FUNCTION;
            default ->
                Expansion.isLibraryFunction(expr)
                        ? LIBRARY_FUNCTION
                        : expr.is(Fn.DIV) || expr.is(Fn.SQRT) ? DIVISION : 1;
        };
    }

    /** Returns the iterations of all of a kernel's loops together. */
    public static Size iterations(Kernel kernel) {
        Size count = Size.ONE;
        for (List<Var> nest : kernel.nests()) {
            count = count.times(Var.count(nest));
        }
        return count;
    }

    public static Size perRow(RowKernel kernel) {
        return Var.count(kernel.columns()).plus(1).times(perElement(kernel));
    }

    public static int perElement(Kernel kernel) {
        return kernel.expressions().stream().mapToInt(Costs::of).sum()
                + MEMORY_ACCESS * kernel.stores().size();
    }
}
