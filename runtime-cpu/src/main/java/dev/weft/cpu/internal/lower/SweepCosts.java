package dev.weft.cpu.internal.lower;

import dev.weft.cpu.internal.launch.Worker;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Part;
import dev.weft.internal.kernel.Store;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses the loop to sweep along. Costs are rough cycles per element. */
public final class SweepCosts {
    private static final double STRIDED_ACCESS = 1;
    private static final double IRREGULAR_ACCESS = 3;
    private static final double SEGMENT_SETUP = 24;

    /** Each step of this many elements lands on another page, where the processor reads nothing ahead. */
    private static final long FAR_STRIDE = 1024;

    private final List<Expr> expressions;
    private final List<Store> stores;

    public SweepCosts(List<Expr> expressions, List<Store> stores) {
        this.expressions = expressions;
        this.stores = stores;
    }

    /** Returns the cheapest of the loops, and among equals the innermost. */
    public Var best(List<Var> loops) {
        Var best = loops.get(0);
        double least = Double.POSITIVE_INFINITY;
        for (Var loop : loops) {
            double cost = loops.size() == 1 ? 0 : cost(loop);
            if (cost <= least) {
                best = loop;
                least = cost;
            }
        }
        return best;
    }

    public double cost(Var loop) {
        Slopes slopes = new Slopes(loop, expressions, stores);
        double cost = 0;
        for (Expr expr : expressions) {
            cost += expr.form() instanceof Form.Load load ? accessCost(slopes.stride(load)) : 0;
        }
        for (Store store : stores) {
            cost += accessCost(slopes.of(store.index()));
        }
        long length = Math.min(Costs.guess(loop.extent()), Worker.STRIP);
        for (Part.Division cut : slopes.quotientCuts().keySet()) {
            length = Math.min(length, Costs.guess(cut.divisor()));
        }
        return cost + SEGMENT_SETUP * (slopes.signCuts().isEmpty() ? 1 : 2) / (double) Math.max(length, 1);
    }

    private static double accessCost(@Nullable Size stride) {
        if (stride == null || Costs.guess(stride) >= FAR_STRIDE) {
            return IRREGULAR_ACCESS;
        }
        return stride.is(0) || stride.is(1) ? 0 : STRIDED_ACCESS;
    }
}
