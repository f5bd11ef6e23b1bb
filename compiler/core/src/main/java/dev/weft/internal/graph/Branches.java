package dev.weft.internal.graph;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Guard;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Records a {@link Control.If}. */
public final class Branches {
    private Branches() {}

    /**
     * Returns the values of one of two branches, as a bool of rank 0 says. Where their sizes differ, the result has a new one.
     *
     * <p>Each branch is recorded once, as {@link GraphBuilder#draft} says. One that {@linkplain Guards#fail fails} need return
     * nothing.
     */
    public static List<Node> of(
            GraphBuilder b, Node condition, Supplier<List<Node>> whenTrue, Supplier<List<Node>> whenFalse) {
        return of(
                b, condition, b.draft(List.of(), none -> whenTrue.get()), b.draft(List.of(), none -> whenFalse.get()));
    }

    /** As above, for branches that are already recorded. */
    public static List<Node> of(GraphBuilder b, Node condition, Draft yes, Draft no) {
        return join(b, condition, completed(b, yes, no), completed(b, no, yes));
    }

    /** Gives a branch that only fails some results of the other's types, which no run will see. */
    private static Draft completed(GraphBuilder b, Draft branch, Draft other) {
        if (!branch.open().outputs().isEmpty() || !Lists.any(branch.open().guards(), Guard::neverHolds)) {
            return branch;
        }
        return b.draft(List.of(), none -> {
            Lists.filter(branch.open().guards(), Guard::neverHolds).forEach(b.guards()::require);
            return Lists.map(
                    other.open().outputTypes(),
                    type -> b.zeros(type.withSizes(size -> other.isKnownOutside(size, Set.of()) ? size : Size.ZERO)));
        });
    }

    private static List<Node> join(GraphBuilder b, Node condition, Draft yes, Draft no) {
        List<TensorType> first = yes.open().outputTypes();
        List<TensorType> second = no.open().outputTypes();
        if (!TensorType.areAlike(first, second)) {
            throw new InvalidInputException("cond: one branch gives " + first + " and the other " + second
                    + ". They must agree in number, element types and ranks.");
        }
        NewSizes chosen = new NewSizes(b, "branch");
        List<TensorType> types = chosen.where(first, second, (one, other) -> !one.equals(other));
        Draft.Closed closed = Draft.close(List.of(yes, no));
        Op op = new Control.If(closed.bodies().get(0), closed.bodies().get(1), types, chosen.names());
        return b.add(op, Lists.concat(List.of(condition), closed.captured())).results();
    }
}
