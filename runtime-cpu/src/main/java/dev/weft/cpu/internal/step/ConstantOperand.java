package dev.weft.cpu.internal.step;

import dev.weft.cpu.internal.product.Blocking;
import dev.weft.cpu.internal.product.PackedOperand;
import dev.weft.cpu.internal.product.StridedMatrix;
import dev.weft.internal.kernel.ContractionKernel;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Part;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A kernel's right operand that is the same matrix in every batch and at every size, provided that its buffers are
 * constants.
 *
 * @param slots the buffers that its panels are made from, in the order of its loads
 * @param matrix where its elements lie, if it is a view of one buffer
 * @param narrow how it is computed from that view, if the panels hold the view as narrow as it is
 * @param formula equal for operands that compute the same from the same buffers, whatever else their kernels do
 */
record ConstantOperand(
        PackedOperand.Panels layout,
        List<Integer> slots,
        @Nullable StridedMatrix matrix,
        @Nullable Dequantisation narrow,
        Object formula) {
    private static final long LARGEST_OPERAND = 1L << 30;

    /** Describes the right operand, given the blocking for each number of columns, unless it cannot be packed. */
    static Optional<ConstantOperand> of(
            ContractionKernel kernel, ProductOperand left, LongFunction<Blocking> blockings) {
        Size depth = kernel.k().extent();
        Size columns = kernel.n().extent();
        List<Expr> exprs = Expr.postOrder(List.of(kernel.right()));
        List<Integer> slots = slotsOf(loads(exprs));
        if (slots.isEmpty()
                || !depth.isConstant()
                || !columns.isConstant()
                || depth.times(columns).is(0)
                || !depth.times(columns.plus(Blocking.WIDEST_PANEL)).isAtMost(Size.of(LARGEST_OPERAND))
                || !exprs.stream().flatMap(expr -> expr.indices().stream()).allMatch(index -> isFixed(index, kernel))) {
            return Optional.empty();
        }
        long leftRun = left.plain() != null && left.alongDepth()
                ? left.plain().length().constant()
                : depth.constant();
        Dequantisation narrow = Dequantisation.of(kernel).orElse(null);
        Expr source = narrow != null ? narrow.code() : kernel.right();
        StridedMatrix matrix = matrix(source, kernel);
        PackedOperand.Panels layout = PackedOperand.Panels.of(
                blockings.apply(columns.constant()),
                matrix != null ? source.dtype() : kernel.accumulator(),
                (int) depth.constant(),
                (int) columns.constant(),
                leftRun);
        return Optional.of(
                matrix != null
                        ? new ConstantOperand(layout, slotsOf(loads(List.of(source))), matrix, narrow, matrix)
                        : new ConstantOperand(layout, slots, null, null, formula(kernel, exprs)));
    }

    /** Returns the loads of a contraction for anything but its right operand. */
    static List<Form.Load> otherLoads(ContractionKernel kernel) {
        List<Expr> roots = new ArrayList<>(List.of(kernel.left()));
        kernel.stores().forEach(store -> roots.addAll(store.dependencies()));
        return loads(Expr.postOrder(roots));
    }

    static List<Form.Load> loads(List<Expr> exprs) {
        return exprs.stream()
                .filter(expr -> expr.tag() == Form.Tag.LOAD)
                .map(expr -> expr.form(Form.Load.class))
                .toList();
    }

    static List<Integer> slotsOf(List<Form.Load> loads) {
        return loads.stream().map(load -> load.buffer().slot()).toList();
    }

    long elements() {
        return (long) layout.depth() * layout.columns();
    }

    private static boolean isFixed(Index index, ContractionKernel kernel) {
        return index.isStatic() && !index.hasLeaf(kernel.batch()::contains);
    }

    private static @Nullable StridedMatrix matrix(Expr source, ContractionKernel kernel) {
        if (!(source.form() instanceof Form.Load load)
                || !load.guards().isEmpty()
                || !source.dependencies().isEmpty()
                || load.index().terms().keySet().stream().anyMatch(part -> mixesLoops(part, kernel))) {
            return null;
        }
        List<StridedMatrix.Digit> depth = digits(load.index(), kernel.k());
        List<StridedMatrix.Digit> columns = digits(load.index(), kernel.n());
        return depth.isEmpty() || columns.isEmpty()
                ? null
                : new StridedMatrix((int) evaluate(load.index(), kernel.k(), 0), depth, columns);
    }

    private static boolean mixesLoops(Part part, ContractionKernel kernel) {
        return part instanceof Part.Division division
                && division.dividend().hasLeaf(kernel.k()::equals)
                && division.dividend().hasLeaf(kernel.n()::equals);
    }

    private static List<StridedMatrix.Digit> digits(Index index, Var loop) {
        int extent = (int) loop.extent().constant();
        if (index.isAffineIn(loop)) {
            return List.of(
                    new StridedMatrix.Digit(extent, (int) index.weight(loop).constant()));
        }
        int[] positions = new int[extent];
        for (int i = 0; i < extent; i++) {
            positions[i] = (int) evaluate(index, loop, i);
        }
        return StridedMatrix.digitsOf(positions);
    }

    /** Returns a static index where one loop has this value and all others are 0. */
    static long evaluate(Index index, Var loop, long value) {
        long sum = index.offset().constant();
        for (Map.Entry<Part, Size> term : index.terms().entrySet()) {
            long part;
            if (term.getKey() instanceof Part.Division division) {
                long dividend = evaluate(division.dividend(), loop, value);
                long divisor = division.divisor().constant();
                part = division.remainder() ? Math.floorMod(dividend, divisor) : Math.floorDiv(dividend, divisor);
            } else {
                part = term.getKey().equals(loop) ? value : 0;
            }
            sum += part * term.getValue().constant();
        }
        return sum;
    }

    /** Lists the expressions with no trace of how the kernel numbers its loops, buffers and values. */
    private static List<Object> formula(ContractionKernel kernel, List<Expr> exprs) {
        List<Var> loops = List.of(kernel.k(), kernel.n());
        UnaryOperator<Index> renamed = index -> index.rebuild(
                leaf -> Index.of(
                        leaf instanceof Part.Lookup lookup
                                ? new Var(loops.size() + exprs.indexOf(lookup.position()), lookup.bound())
                                : new Var(loops.indexOf(leaf), ((Var) leaf).extent())),
                UnaryOperator.identity());
        return exprs.stream()
                .<Object>map(expr -> List.of(
                        expr.dtype(),
                        expr.indices().isEmpty() ? expr.form() : expr.tag(),
                        expr.indices().stream().map(renamed).toList(),
                        expr.operands().stream().map(exprs::indexOf).toList()))
                .toList();
    }
}
