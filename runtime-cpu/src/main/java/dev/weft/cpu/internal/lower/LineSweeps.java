package dev.weft.cpu.internal.lower;

import dev.weft.array.DType;
import dev.weft.cpu.internal.lower.Replacing.Slot;
import dev.weft.cpu.internal.lower.Sweep.Range;
import dev.weft.cpu.internal.product.Blocking;
import dev.weft.internal.kernel.Buffer;
import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Form;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The sweeps that are particular to one matrix product: those that fetch a line of an operand, and the one that finishes
 * lines of sums. The blocking and the multiplying are shared by all products.
 *
 * @param line the scratch memory that holds the current line
 * @param origin where position 0 of that line would be in it
 * @param fetched what is known of the lines in which the launch fetches operands
 */
public record LineSweeps(List<Var> batch, Buffer line, Var origin, Range fetched) {
    public static LineSweeps of(KernelScope scope, DType type, List<Var> batch, Range fetched) {
        return new LineSweeps(batch, scope.inheritedBuffer("line", type), scope.newVariable("origin"), fetched);
    }

    /** Returns the current line's element at a loop's position. */
    public Slot element(Var along) {
        return new Slot(line, Index.of(origin).plus(Index.of(along)));
    }

    public Sweep fetch(OperandLines lines) {
        return new Sweep(lines.along(), List.of(element(lines.along()).store(lines.operand())), fetched);
    }

    /** The same for several lines, which lie {@link Blocking#LEFT_PITCH} apart. */
    public Sweep fetchSeveral(OperandLines lines) {
        Slot element = element(lines.along(), lines.across(), Blocking.LEFT_PITCH);
        return new Sweep(lines.along(), List.of(element.store(lines.operand())), fetched);
    }

    private Slot element(Var along, Var across, int pitch) {
        return new Slot(line, element(along).index().plus(Index.of(across).times(Size.of(pitch))));
    }

    /** Returns the kernel's stores, on rows of finished sums that lie {@link Blocking#SUMS_PITCH} apart. */
    public Sweep finish(Kernel kernel, Var row, Var column) {
        Slot sum = element(column, row, Blocking.SUMS_PITCH);
        Map<Expr, Slot> sums = new HashMap<>();
        for (Expr expr : kernel.expressions()) {
            if (expr.tag() == Form.Tag.PRODUCT) {
                sums.put(expr, sum);
            }
        }
        return new Sweep(column, new Replacing(sums).rewriteAll(kernel.stores()), Range.ALIGNED);
    }
}
