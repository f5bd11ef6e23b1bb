package dev.weft.internal.kernel;

import dev.weft.internal.graph.Combiner;
import java.util.List;

/**
 * Combines values into a buffer that an earlier launch filled. Different lanes never meet at one element, so they may
 * run at once; within a lane, updates apply in the order of {@code sequence}.
 */
public record ScatterKernel(List<Var> lanes, Var sequence, Combiner combiner, Store update) implements Kernel {
    @Override
    public Shape shape() {
        return Shape.SCATTER;
    }

    @Override
    public List<List<Var>> nests() {
        return List.of(lanes, List.of(sequence));
    }

    @Override
    public List<Store> stores() {
        return List.of(update);
    }

    @Override
    public Kernel with(List<List<Var>> nests, List<Expr> operands, List<Store> stores) {
        return new ScatterKernel(nests.get(0), nests.get(1).get(0), combiner, stores.get(0));
    }
}
