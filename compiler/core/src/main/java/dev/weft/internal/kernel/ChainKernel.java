package dev.weft.internal.kernel;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.List;

/**
 * A {@link ContractionKernel} whose left operand is a function of other matrix products, which are computed tile by tile
 * and never stored. The gradients of attention have this shape.
 *
 * <p>A fold is a chain whose right operand is the constant 1, in one column. The combiner is the sum, or for a fold
 * the maximum. All operands are f32 or all are f64. The extents of {@code n} and of each link's depth are constants of at most
 * {@link #MAX_WIDTH}.
 *
 * @param links the products that the left operand sees as {@link Form.Product}s, numbered from 1
 */
public record ChainKernel(
        List<Var> batch,
        Var m,
        Var n,
        Var k,
        List<Link> links,
        Expr left,
        Expr right,
        Combiner combiner,
        List<Store> stores)
        implements Kernel {
    public static final int MAX_WIDTH = 128;
    public static final int MAX_LINKS = 2;

    /** The nests of a contraction, which come before those of the links. */
    private static final int OUTER_NESTS = 4;

    /** For each {@code m} and {@code k}, the sum over {@code depth} of a factor in m times a factor in k. */
    public record Link(Var depth, Expr ofRow, Expr ofStep) {}

    /** Where the left operand may differ from the combiner's identity. An emitter may skip the rest. */
    public enum Band {
        EVERYWHERE,
        /** Where {@code k <= m}. */
        LOWER,
        /** Where {@code k >= m}. */
        UPPER
    }

    public static ChainKernel of(List<List<Var>> nests, List<Expr> operands, Combiner combiner, List<Store> stores) {
        List<Link> links = new ArrayList<>();
        for (int link = 1; 2 * link < operands.size(); link++) {
            Var depth = nests.get(OUTER_NESTS + link - 1).get(0);
            links.add(new Link(depth, operands.get(2 * link), operands.get(2 * link + 1)));
        }
        return new ChainKernel(
                nests.get(0),
                nests.get(1).get(0),
                nests.get(2).get(0),
                nests.get(3).get(0),
                List.copyOf(links),
                operands.get(0),
                operands.get(1),
                combiner,
                stores);
    }

    public DType accumulator() {
        return left.dtype();
    }

    public boolean isFold() {
        return n.extent().is(1) && isConstant(right, 1);
    }

    public Band band() {
        if (!left.is(Fn.WHERE)
                || !left.operand(0).is(Fn.LE)
                || !isConstant(left.operand(2), combiner.identity(accumulator()).getDouble(0))) {
            return Band.EVERYWHERE;
        }
        List<Form> compared =
                left.operand(0).operands().stream().map(Expr::form).toList();
        Form row = new Form.Position(Index.of(m));
        Form step = new Form.Position(Index.of(k));
        if (compared.equals(List.of(step, row))) {
            return Band.LOWER;
        }
        return compared.equals(List.of(row, step)) ? Band.UPPER : Band.EVERYWHERE;
    }

    /** Returns the expressions that stand for the product of this number. */
    public List<Expr> products(int number) {
        return expressions().stream()
                .filter(expr -> expr.form().equals(new Form.Product(number)))
                .toList();
    }

    @Override
    public Shape shape() {
        return Shape.CHAIN;
    }

    @Override
    public List<List<Var>> nests() {
        List<List<Var>> nests = new ArrayList<>(List.of(batch, List.of(m), List.of(n), List.of(k)));
        links.forEach(link -> nests.add(List.of(link.depth)));
        return nests;
    }

    @Override
    public List<Expr> operands() {
        List<Expr> operands = new ArrayList<>(List.of(left, right));
        links.forEach(link -> operands.addAll(List.of(link.ofRow, link.ofStep)));
        return operands;
    }

    @Override
    public Kernel with(List<List<Var>> nests, List<Expr> operands, List<Store> newStores) {
        return of(nests, operands, combiner, newStores);
    }

    private static boolean isConstant(Expr expr, double value) {
        return expr.form().equals(new Form.Constant(Double.doubleToRawLongBits(value)));
    }
}
