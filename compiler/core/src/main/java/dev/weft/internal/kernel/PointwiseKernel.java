package dev.weft.internal.kernel;

import java.util.List;

/** Runs the stores once for each iteration of the loops, in any order. */
public record PointwiseKernel(List<Var> loops, List<Store> stores) implements Kernel {
    @Override
    public Shape shape() {
        return Shape.POINTWISE;
    }

    @Override
    public List<List<Var>> nests() {
        return List.of(loops);
    }

    @Override
    public Kernel with(List<List<Var>> nests, List<Expr> operands, List<Store> newStores) {
        return new PointwiseKernel(nests.get(0), newStores);
    }
}
