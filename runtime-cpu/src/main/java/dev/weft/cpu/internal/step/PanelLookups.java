package dev.weft.cpu.internal.step;

import dev.weft.array.DType;
import dev.weft.cpu.internal.product.PackedOperand;
import dev.weft.cpu.internal.product.PackedWeight;
import dev.weft.cpu.internal.product.StridedMatrix;
import dev.weft.cpu.internal.product.WeightCode;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Exprs;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Rewriter;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Looks rows up in the panels of packed weights, so that an embedding table which is also a model's last matrix is held once. */
final class PanelLookups {
    private PanelLookups() {}

    /** Tells whether positions in the array can be turned into positions in the panels: for a matrix or its transpose. */
    static boolean canRedirect(StridedMatrix matrix) {
        return matrix.offset() == 0
                && matrix.depth().size() == 1
                && matrix.columns().size() == 1;
    }

    /** Returns the kernel with its loads from these slots reading the panels. */
    static Kernel redirect(Kernel kernel, Map<Integer, PackedWeight> tables) {
        Rewriter rewriter = new Rewriter(new Exprs()) {
            @Override
            protected Expr expression(Expr expr, List<Expr> operands) {
                if (expr.form() instanceof Form.Load load
                        && tables.containsKey(load.buffer().slot())) {
                    List<Index> guards =
                            load.guards().stream().map(this::rewrite).toList();
                    PackedWeight table = tables.get(load.buffer().slot());
                    Expr element = element(exprs, table, load.buffer().slot(), rewrite(load.index()), guards);
                    return table.code() == WeightCode.RAISED_F16 ? lowered(exprs, element) : element;
                }
                return super.expression(expr, operands);
            }
        };
        return rewriter.rewrite(kernel, kernel.nests());
    }

    /** The last block of depth may be shallower than the others, and then its panels lie closer together. */
    private static Expr element(Exprs exprs, PackedWeight table, int slot, Index position, List<Index> guards) {
        PackedOperand.Panels layout = table.operand().layout();
        Index k = coordinate(position, table.matrix().depth().get(0));
        Index n = coordinate(position, table.matrix().columns().get(0));
        Size width = Size.of(layout.panelWidth());
        Size block = Size.of(layout.blockDepth());
        Index panel = n.floorDiv(width).times(width);
        Index inPanel = k.floorDiv(block)
                .times(block.times(Size.of(layout.paddedColumns())))
                .plus(k.mod(block).times(width))
                .plus(n.mod(width));
        Buffer buffer = new Buffer(slot, table.code() == WeightCode.RAISED_F16 ? DType.I16 : layout.type());
        Index early = inPanel.plus(panel.times(block));
        if (layout.lastBlockDepth() == layout.blockDepth()) {
            return exprs.load(buffer, early, guards);
        }
        Index late = inPanel.plus(panel.times(Size.of(layout.lastBlockDepth())));
        Index isLate = k.plus(Size.of(-layout.lastBlockStart()));
        Index isEarly = isLate.negate().plus(Size.of(-1));
        return exprs.where(
                exprs.holds(isLate),
                exprs.load(buffer, late, with(guards, isLate)),
                exprs.load(buffer, early, with(guards, isEarly)));
    }

    private static Expr lowered(Exprs exprs, Expr raised) {
        Expr extended = exprs.cast(raised, DType.I32);
        Expr moved = exprs.apply(Fn.SHIFT_LEFT, extended, exprs.constant(DType.I32, WeightCode.F16_SHIFT));
        Expr bits = exprs.apply(Fn.AND, moved, exprs.constant(DType.I32, WeightCode.F16_MASK));
        Expr unit = exprs.constant(DType.F32, WeightCode.RAISED_F16.unit());
        return exprs.cast(exprs.apply(Fn.MUL, exprs.bitcast(bits, DType.F32), unit), DType.F16);
    }

    private static Index coordinate(Index position, StridedMatrix.Digit digit) {
        return digit.extent() == 1
                ? Index.ZERO
                : position.floorDiv(Size.of(digit.stride())).mod(Size.of(digit.extent()));
    }

    private static List<Index> with(List<Index> guards, Index another) {
        return Stream.concat(guards.stream(), Stream.of(another)).toList();
    }
}
