package dev.weft.internal.kernel;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * For each row, goes over the columns once for each of its {@linkplain #passes() passes} of reductions, and then once
 * more if it has element stores.
 *
 * <p>A {@link Form.Scan} is needed only by element stores, and its kernel has exactly one column loop. A kernel has at
 * most one scan.
 *
 * @param rowStores run once a row, even one with no columns
 * @param elementStores run once for each column of each row
 */
public record RowKernel(List<Var> rows, List<Var> columns, List<Store> rowStores, List<Store> elementStores)
        implements Kernel {
    /** Returns the reductions, grouped so that each group's operands need only earlier groups. */
    public List<List<Expr>> passes() {
        List<List<Expr>> passes = new ArrayList<>();
        Map<Expr, Integer> passesNeeded = new HashMap<>();
        for (Expr expr : expressions()) {
            int needed = 0;
            for (Expr dependency : expr.dependencies()) {
                needed = Math.max(needed, passesNeeded.getOrDefault(dependency, 0));
            }
            if (expr.tag() == Form.Tag.REDUCE) {
                if (passes.size() == needed) {
                    passes.add(new ArrayList<>());
                }
                passes.get(needed).add(expr);
                needed++;
            }
            passesNeeded.put(expr, needed);
        }
        return passes;
    }

    /** Returns the scan, if there is one. */
    public List<Expr> scans() {
        return expressions().stream()
                .filter(expr -> expr.tag() == Form.Tag.SCAN)
                .toList();
    }

    @Override
    public Shape shape() {
        return Shape.ROW;
    }

    @Override
    public List<List<Var>> nests() {
        return List.of(rows, columns);
    }

    @Override
    public List<Store> stores() {
        List<Store> all = new ArrayList<>(rowStores);
        all.addAll(elementStores);
        return all;
    }

    @Override
    public Kernel with(List<List<Var>> nests, List<Expr> operands, List<Store> stores) {
        int split = rowStores.size();
        return new RowKernel(
                nests.get(0), nests.get(1), stores.subList(0, split), stores.subList(split, stores.size()));
    }
}
