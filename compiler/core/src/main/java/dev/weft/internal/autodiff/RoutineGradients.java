package dev.weft.internal.autodiff;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;

/** The gradients of routines. */
final class RoutineGradients extends Formulas {
    RoutineGradients(GraphBuilder b) {
        super(b);
    }

    /** Returns the share of the operand at a position, given a gradient for each result, which may be all zeros. */
    Node of(Node routine, int position, List<Node> gradients) {
        Node operand = routine.operand(position);
        int last = operand.rank() - 1;
        return switch (routine.op(Op.Routine.class).routine()) {
            case SORT ->
                new IndexGradients(b).addInto(operand, last, routine.results().get(1), gradients.get(0));
            case FOURIER, REAL_FOURIER ->
                adjointTransform(gradients, operand.dim(last)).get(1 - position);
            case SEARCH, COMPACT, SUPPRESS, FOREST -> b.filledLike(operand, 0);
        };
    }

    /** The adjoint turns the other way, which is the transform with the parts swapped before and after. */
    private List<Node> adjointTransform(List<Node> parts, Size length) {
        List<Node> whole = Lists.map(parts, part -> place(part, part.rank() - 1, Size.ZERO, length));
        return b.routine(RoutineKind.FOURIER, Map.of(), List.of(whole.get(1), whole.get(0)));
    }
}
