package dev.weft.cpu.internal.lower;

import dev.weft.internal.kernel.Expr;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Optional;

/**
 * An operand of a matrix product, seen as the lines in which it is fetched.
 *
 * @param across the loop that numbers the lines
 * @param alongDepth whether a line runs along the summed loop
 */
public record OperandLines(Expr operand, Var across, Var along, boolean alongDepth) {
    private static final Size SHORTEST_RUN = Size.of(3);

    /** Takes the lines along whichever loop is closer together in memory. */
    public static OperandLines of(Expr operand, Var outer, Var depth) {
        return liesAlongDepth(operand, outer, depth)
                ? alongDepth(operand, outer, depth)
                : new OperandLines(operand, depth, outer, false);
    }

    public static OperandLines alongDepth(Expr operand, Var outer, Var depth) {
        return new OperandLines(operand, outer, depth, true);
    }

    /** Says how the lines lie in their buffer, if they need no arithmetic. */
    public Optional<PlainOperand> plain() {
        return PlainOperand.of(operand, across, along);
    }

    /** Even short runs, as of an image's patches, are copied faster than strided lines are swept. */
    private static boolean liesAlongDepth(Expr operand, Var outer, Var depth) {
        boolean copiesAlongDepth = hasRuns(operand, outer, depth);
        if (copiesAlongDepth != hasRuns(operand, depth, outer)) {
            return copiesAlongDepth;
        }
        SweepCosts costs = new SweepCosts(Expr.postOrder(List.of(operand)), List.of());
        return costs.best(List.of(outer, depth)).equals(depth);
    }

    private static boolean hasRuns(Expr operand, Var across, Var along) {
        return PlainOperand.of(operand, across, along)
                .filter(plain -> SHORTEST_RUN.isAtMost(plain.length()))
                .isPresent();
    }
}
