package dev.weft.cpu.internal.emit.sweep;

import dev.weft.cpu.internal.lower.Slopes;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How long a loop's rounds wait for their own results. A processor overlaps only the rounds that fit its scheduler, so one long
 * chain of dependent steps leaves its units idle. The same steps as two loops, with values passing through the cache, take less time.
 */
final class Latencies {
    /** About the cycles that the processor hides by overlapping rounds. */
    private static final int HIDDEN_CYCLES = 48;

    private static final int ARITHMETIC_CYCLES = 4;
    private static final int DIVISION_CYCLES = 12;

    private final Map<Expr, Integer> finishes = new HashMap<>();
    private final int cyclesInAPart;

    /** Takes the expressions of a loop, each after its dependencies. */
    Latencies(List<Expr> expressions, Slopes slopes) {
        int longest = 1;
        for (Expr expr : expressions) {
            int start = 0;
            for (Expr input : expr.dependencies()) {
                start = Math.max(start, finishes.getOrDefault(input, 0));
            }
            int finish = slopes.varies(expr) ? start + cycles(expr) : 0;
            finishes.put(expr, finish);
            longest = Math.max(longest, finish);
        }
        this.cyclesInAPart = (int) Multiples.ceilDiv(longest, Multiples.ceilDiv(longest, HIDDEN_CYCLES));
    }

    /** Cuts the longest chain into equal parts that can each be hidden, and returns the one in which a value is finished. */
    int part(Expr expr) {
        return Math.max(0, finishes.getOrDefault(expr, 0) - 1) / cyclesInAPart;
    }

    private static int cycles(Expr expr) {
        if (expr.tag() != Form.Tag.APPLY) {
            return 0;
        }
        if (expr.is(Fn.DIV) || expr.is(Fn.SQRT)) {
            return DIVISION_CYCLES;
        }
        boolean computes = expr.is(Fn.FMA) || expr.is(Fn.MUL) || expr.is(Fn.ADD) || expr.is(Fn.SUB);
        return computes && expr.dtype().isFloat() ? ARITHMETIC_CYCLES : 1;
    }
}
