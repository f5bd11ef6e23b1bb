package dev.weft.internal.kernel;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.kernel.Part.Lookup;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Copies expressions into an {@link Exprs}, simplifying on the way. Subclasses say what changes. */
public class Rewriter {
    protected final Exprs exprs;
    private final Map<Expr, Expr> done = new HashMap<>();

    public Rewriter(Exprs exprs) {
        this.exprs = exprs;
    }

    /** Returns a rewriter that replaces the loop variables in the map. */
    public static Rewriter substituting(Exprs exprs, Map<Var, Index> replacements) {
        return new Rewriter(exprs) {
            @Override
            protected Index variable(Var loop) {
                return replacements.getOrDefault(loop, Index.of(loop));
            }
        };
    }

    protected Index variable(Var loop) {
        return Index.of(loop);
    }

    protected Size size(Size size) {
        return size;
    }

    protected Buffer buffer(Buffer buffer) {
        return buffer;
    }

    /** Returns what becomes of one expression, given what became of its operands. */
    protected Expr expression(Expr expr, List<Expr> operands) {
        return exprs.copy(expr, operands, this::rewrite, this::buffer);
    }

    public final Expr rewrite(Expr root) {
        for (Expr expr : Expr.postOrder(List.of(root), expr -> !done.containsKey(expr))) {
            if (!done.containsKey(expr)) {
                done.put(expr, expression(expr, Lists.map(expr.operands(), this::rewritten)));
            }
        }
        return rewritten(root);
    }

    public final Index rewrite(Index index) {
        return index.rebuild(
                leaf -> leaf instanceof Lookup lookup
                        ? Index.of(new Lookup(rewrite(lookup.position()), size(lookup.bound())))
                        : variable((Var) leaf),
                this::size);
    }

    public final Store rewrite(Store store) {
        Expr value = rewrite(store.value());
        return new Store(buffer(store.buffer()), rewrite(store.index()), value);
    }

    /** Rewrites a whole kernel and puts it under the given loops. */
    public final Kernel rewrite(Kernel kernel, List<List<Var>> nests) {
        List<Expr> operands = Lists.map(kernel.operands(), this::rewrite);
        return kernel.with(nests, operands, Lists.map(kernel.stores(), this::rewrite));
    }

    private Expr rewritten(Expr expr) {
        return Objects.requireNonNull(done.get(expr));
    }
}
