package dev.weft.cpu.internal.emit;

import dev.weft.cpu.internal.lower.Expansion;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Kernel;

/** Rough costs, in vector additions per element, for deciding what to keep in scratch memory and when to wake threads. */
final class Costs {
    private static final int MEMORY_ACCESS = 2;
    private static final int DIVISION = 4;
    private static final int LIBRARY_FUNCTION = 16;

    private Costs() {}

    static int of(Expr expr) {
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

    static int perElement(Kernel kernel) {
        return kernel.expressions().stream().mapToInt(Costs::of).sum()
                + MEMORY_ACCESS * kernel.stores().size();
    }
}
