package dev.weft.internal.kernel;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * What one launch computes, for any target.
 *
 * <p>In a scheduled kernel, buffer slots and loop ids count from 0, every list of loops has at least one, and the only
 * dynamic dimensions are {@code n0}, {@code n1} and so on, which a launch binds in that order. Nothing in it comes from
 * a user's names, and no access leaves its buffer.
 */
public sealed interface Kernel
        permits PointwiseKernel,
                RowKernel,
                ContractionKernel,
                ConvolutionKernel,
                AttentionKernel,
                ChainKernel,
                ScatterKernel,
                RoutineKernel {
    /** The tag of each kernel type, so that a {@code switch} is checked for completeness. */
    enum Shape {
        POINTWISE,
        ROW,
        CONTRACTION,
        CONVOLUTION,
        ATTENTION,
        CHAIN,
        SCATTER,
        ROUTINE
    }

    Shape shape();

    /** Returns the loops, in the groups that the shape gives a meaning to. */
    List<List<Var>> nests();

    List<Store> stores();

    /** Returns the expressions that the shape needs beside its stores. */
    default List<Expr> operands() {
        return List.of();
    }

    /** Returns a kernel of this shape made of other parts, each in the order in which this one gives them. */
    Kernel with(List<List<Var>> nests, List<Expr> operands, List<Store> stores);

    /** Returns every expression, each after its dependencies. */
    default List<Expr> expressions() {
        List<Expr> roots = new ArrayList<>(operands());
        stores().forEach(store -> roots.addAll(store.dependencies()));
        return Expr.postOrder(roots);
    }

    /** Returns every index of the expressions and the stores. */
    default List<Index> indices() {
        List<Index> indices = new ArrayList<>();
        expressions().forEach(expr -> indices.addAll(expr.indices()));
        stores().forEach(store -> indices.add(store.index()));
        return indices;
    }

    /** Returns the distinct buffers that loads read. */
    default List<Buffer> reads() {
        return expressions().stream()
                .filter(expr -> expr.tag() == Form.Tag.LOAD)
                .map(expr -> expr.form(Form.Load.class).buffer())
                .distinct()
                .toList();
    }

    /** Returns the distinct buffers that stores write. */
    default List<Buffer> writes() {
        return stores().stream().map(Store::buffer).distinct().toList();
    }

    /**
     * Tells whether a launch may pass one array as both buffers. For such a pair, emitters finish an iteration's loads
     * before its store.
     */
    default boolean canOverwrite(Buffer read, Buffer written) {
        List<Index> targets = stores().stream()
                .filter(store -> store.buffer().equals(written))
                .map(Store::index)
                .toList();
        List<Expr> elsewhere = Expr.postOrder(operands());
        return (shape() == Shape.POINTWISE || shape() == Shape.CONTRACTION)
                && read.dtype() == written.dtype()
                && targets.size() == 1
                && expressions().stream()
                        .allMatch(expr -> !(expr.form() instanceof Form.Load load)
                                || !load.buffer().equals(read)
                                || (load.index().equals(targets.get(0)) && !elsewhere.contains(expr)));
    }

    /** Returns the name of the dynamic dimension that a launch's size argument binds. */
    static String sizeName(int position) {
        return "n" + position;
    }

    /** Returns the binding of a kernel's dynamic dimensions that a launch's size arguments make. */
    static ToLongFunction<String> sizes(long[] arguments) {
        return name -> arguments[sizePosition(name)];
    }

    /** Returns the position of the size argument that binds a dynamic dimension. */
    static int sizePosition(String name) {
        return Integer.parseInt(name, 1, name.length(), 10);
    }
}
