package dev.weft.internal.autodiff;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Says through which nodes a gradient passes, and refuses to differentiate where there is no gradient to give. */
final class Differentiability {
    private static final Set<Fn> STEP_FUNCTIONS = EnumSet.of(Fn.FLOOR, Fn.CEIL, Fn.ROUND, Fn.FLOOR_DIV);

    private Differentiability() {}

    static boolean passesGradient(Node node) {
        return (isContinuous(node.dtype()) || node.kind().hasResults())
                && node.kind() != Kind.STOP_GRADIENT
                && node.kind() != Kind.BITCAST
                && !(node.op() instanceof Op.Apply apply && STEP_FUNCTIONS.contains(apply.fn()));
    }

    /**
     * Refuses a request that is surely a mistake. A gradient that a step function, a comparison or a stop makes zero is
     * not one, and nor is that of a function that happens to be constant.
     */
    static void require(Lineage lineage, Node loss, List<Node> targets) {
        if (!loss.dtype().isFloat()) {
            throw new InvalidInputException("grad: the loss must be a real float, not " + loss.type() + ". "
                    + (loss.dtype().isComplex() ? "Take its real part or its abs." : "Compute it in floats."));
        }
        if (!loss.type().count().is(1)) {
            throw new InvalidInputException(
                    "grad: the loss must be one number, not " + loss.type() + ". Take its sum or its mean.");
        }
        Set<Node> used = lineage.dependencies(loss);
        Set<Node> usedAsNumbers = lineage.continuousDependencies(loss);
        for (Node target : targets) {
            if (!isContinuous(target.dtype())) {
                throw refusal(target, "only floats and complex numbers have gradients");
            }
            if (!used.contains(target)) {
                throw refusal(target, "the loss does not depend on it");
            }
            if (!usedAsNumbers.contains(target)) {
                throw refusal(target, "the loss depends on it only through integers, as after argmax or a cast");
            }
        }
    }

    static boolean isContinuous(DType type) {
        return type.realType().isFloat();
    }

    private static InvalidInputException refusal(Node target, String reason) {
        String name = "a tensor";
        if (target.op() instanceof Op.Input input) {
            name = "input '" + input.name() + "'";
        } else if (target.op() instanceof Op.State state) {
            name = "state '" + state.variable().name() + "'";
        }
        return new InvalidInputException("grad: " + name + " " + target.type() + " has no gradient: " + reason + ".");
    }
}
