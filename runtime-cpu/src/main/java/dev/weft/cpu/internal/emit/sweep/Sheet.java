package dev.weft.cpu.internal.emit.sweep;

import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.lower.Expansion;
import dev.weft.cpu.internal.lower.Slopes;
import dev.weft.cpu.internal.lower.Sweep;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Optional;

/**
 * A sweep over several neighbouring lines at once. It takes one vector's width down all of them before the next, so it is
 * set up once, and what the lines share, such as a bias or a filter, stays in registers.
 *
 * @param down how indices change from one line to the next
 */
record Sheet(Var lines, Slopes down) {
    /** Longer lines repay their own set-up, and are better taken in the order of memory, unless they share much. */
    private static final int MOST_VECTORS = 8;

    private static final int MANY_SHARED_LOADS = 4;

    /** Returns the sheet for a lowered sweep, if that is one plain stage of vectors. */
    static Optional<Sheet> of(Sweep sweep, StagePlan plan, Var lines) {
        if (plan.stages().size() != 1
                || !plan.stages().get(0).unit.isVector()
                || !sweep.folds().isEmpty()) {
            return Optional.empty();
        }
        List<Expr> expressions = sweep.expressions();
        Slopes down = new Slopes(lines, expressions, sweep.stores());
        boolean plain = !plan.slopes().hasCuts()
                && !down.hasCuts()
                && expressions.stream().allMatch(expr -> isPlain(expr, down))
                && sweep.stores().stream().allMatch(store -> down.of(store.index()) != null);
        return plain ? Optional.of(new Sheet(lines, down)) : Optional.empty();
    }

    /** Tells whether the sheet gains on lines of the sweep's whole length. */
    boolean suitsWholeLines(Sweep sweep, int lanes) {
        Size length = sweep.loop().extent();
        long shared = sweep.expressions().stream()
                .filter(expr -> expr.tag() == Form.Tag.LOAD && !down.varies(expr))
                .count();
        return length.isAtMost(Size.of(shared >= MANY_SHARED_LOADS ? Worker.STRIP : (long) MOST_VECTORS * lanes));
    }

    private static boolean isPlain(Expr expr, Slopes down) {
        if (expr.form() instanceof Form.Load load) {
            return load.guards().isEmpty() && down.stride(load) != null;
        }
        return expr.indices().isEmpty()
                && Expansion.of(expr)
                        .filter(expansion -> expansion.limit().isPresent())
                        .isEmpty();
    }
}
