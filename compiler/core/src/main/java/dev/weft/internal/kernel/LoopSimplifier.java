package dev.weft.internal.kernel;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.kernel.Part.Division;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reshapes a kernel's loops: splits those that indices divide, merges neighbours, and drops those of one step. */
public final class LoopSimplifier {
    /** Up to this extent, a loop that chooses between pieces is written out, as for the parts of a complex number. */
    private static final int UNROLLED_EXTENT = 4;

    private static final int UNROLLED_EXPRESSIONS = 128;

    private Kernel kernel;
    private int nextId;

    private LoopSimplifier(Kernel kernel) {
        this.kernel = kernel;
        kernel.nests().forEach(nest -> nest.forEach(loop -> nextId = Math.max(nextId, loop.id() + 1)));
    }

    public static Kernel simplify(Kernel kernel) {
        LoopSimplifier simplifier = new LoopSimplifier(kernel);
        boolean freeColumns = kernel instanceof RowKernel row && row.scans().isEmpty();
        for (int nest = 0; nest < (freeColumns ? 2 : 1); nest++) {
            simplifier.splitDividedLoops(nest);
            simplifier.mergeNeighbours(nest);
        }
        simplifier.unrollChoice();
        simplifier.dropUnitLoops();
        return simplifier.kernel;
    }

    /** Returns a size that an index divides the loop by and that divides its extent, if there is one. */
    public static Optional<Size> findDivisor(List<Index> indices, Var loop) {
        for (Index index : indices) {
            for (Index sum : index.withDividends()) {
                for (Part part : sum.terms().keySet()) {
                    if (part instanceof Division division
                            && division.dividend().equals(Index.of(loop))
                            && loop.extent()
                                    .divideExactly(division.divisor())
                                    .filter(quotient -> !quotient.is(0) && !quotient.is(1))
                                    .isPresent()) {
                        return Optional.of(division.divisor());
                    }
                }
            }
        }
        return Optional.empty();
    }

    private void splitDividedLoops(int nest) {
        int position = 0;
        while (position < kernel.nests().get(nest).size()) {
            Var loop = kernel.nests().get(nest).get(position);
            Optional<Size> divisor = findDivisor(kernel.indices(), loop);
            if (divisor.isPresent()) {
                List<Var> halves = List.of(newLoop(loop.extent().floorDiv(divisor.get())), newLoop(divisor.get()));
                replace(nest, position, 1, halves, Map.of(loop, Layouts.flatten(halves)));
            } else {
                position++;
            }
        }
    }

    private void mergeNeighbours(int nest) {
        dropUnitLoops();
        for (int position = kernel.nests().get(nest).size() - 2; position >= 0; position--) {
            Var outer = kernel.nests().get(nest).get(position);
            Var inner = kernel.nests().get(nest).get(position + 1);
            boolean contiguous = kernel.indices().stream()
                    .flatMap(index -> index.withDividends().stream())
                    .allMatch(sum -> sum.weight(outer).equals(sum.weight(inner).times(inner.extent())));
            if (contiguous) {
                Var merged = newLoop(outer.extent().times(inner.extent()));
                replace(nest, position, 2, List.of(merged), Map.of(outer, Index.ZERO, inner, Index.of(merged)));
            }
        }
    }

    private void unrollChoice() {
        if (!(kernel instanceof PointwiseKernel pointwise)) {
            return;
        }
        List<Var> loops = new ArrayList<>(pointwise.loops());
        Var last = loops.remove(loops.size() - 1);
        List<Expr> expressions = kernel.expressions();
        boolean chooses = expressions.stream()
                .filter(expr -> expr.tag() == Form.Tag.HOLDS || expr.tag() == Form.Tag.LOAD)
                .flatMap(expr -> expr.indices().stream().skip(expr.tag() == Form.Tag.LOAD ? 1 : 0))
                .anyMatch(condition -> condition.hasLeaf(last::equals));
        if (!chooses
                || expressions.size() > UNROLLED_EXPRESSIONS
                || !Size.ONE.isAtMost(last.extent())
                || !last.extent().isAtMost(Size.of(UNROLLED_EXTENT))
                || !last.extent().isConstant()) {
            return;
        }
        Exprs exprs = new Exprs();
        List<Store> stores = new ArrayList<>();
        for (long step = 0; step < last.extent().constant(); step++) {
            Rewriter fixed = Rewriter.substituting(exprs, Map.of(last, Index.of(Size.of(step))));
            pointwise.stores().forEach(store -> stores.add(fixed.rewrite(store)));
        }
        kernel = new PointwiseKernel(loops, stores);
    }

    private void dropUnitLoops() {
        List<List<Var>> nests = new ArrayList<>();
        for (List<Var> nest : kernel.nests()) {
            List<Var> kept = Lists.filter(nest, loop -> !loop.extent().is(1));
            nests.add(kept.isEmpty() ? List.of(newLoop(Size.ONE)) : kept);
        }
        kernel = kernel.with(nests, kernel.operands(), kernel.stores());
    }

    private void replace(int nest, int position, int count, List<Var> loops, Map<Var, Index> replacements) {
        List<Var> changed = new ArrayList<>(kernel.nests().get(nest));
        changed.subList(position, position + count).clear();
        changed.addAll(position, loops);
        List<List<Var>> nests = new ArrayList<>(kernel.nests());
        nests.set(nest, changed);
        kernel = Rewriter.substituting(new Exprs(), replacements).rewrite(kernel, nests);
    }

    private Var newLoop(Size extent) {
        return new Var(nextId++, extent);
    }
}
