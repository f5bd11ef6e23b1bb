package dev.weft.cuda.internal.emit;

import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Var;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which expressions of a kernel change as some of its loops advance. */
final class Variation {
    private final Set<Var> loops;
    private final Set<Expr> varying = new HashSet<>();

    Variation(List<Expr> roots, Collection<Var> loops) {
        this.loops = Set.copyOf(loops);
        for (Expr expr : Expr.postOrder(roots)) {
            boolean varies = switch (expr.tag()) {
                case SCAN, PRODUCT -> true;
                case REDUCE -> false;
                default ->
                    expr.operands().stream().anyMatch(varying::contains)
                            || expr.indices().stream().anyMatch(this::varies);
            };
            if (varies) {
                varying.add(expr);
            }
        }
    }

    boolean varies(Expr expr) {
        return varying.contains(expr);
    }

    boolean varies(Index index) {
        return index.hasLeaf(leaf -> loops.contains(leaf)) || looksUpVarying(index);
    }

    boolean looksUpVarying(Index index) {
        return index.lookups().stream().anyMatch(varying::contains);
    }
}
