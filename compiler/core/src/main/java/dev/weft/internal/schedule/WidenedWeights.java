package dev.weft.internal.schedule;

import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * Finds the nodes that widen a large narrow constant, and perhaps shift and scale it. Storing one, even once for all runs, would
 * take several times the memory of the constant, so each kernel widens the elements that it needs.
 */
final class WidenedWeights {
    /** Below this, the memory is not worth widening over and over. */
    private static final long SMALLEST = 1 << 15;

    /** Enough for {@code (code - zero) * scale}, with a cast for each. */
    private static final int BUDGET = 8;

    private WidenedWeights() {}

    /** Searches nodes that come operands first. */
    static Set<Node> among(List<Node> nodes, Function<Node, Cone> cones) {
        Set<Node> found = new HashSet<>();
        for (Node node : nodes) {
            Cone cone = cones.apply(node);
            boolean widens = node.kind() == Kind.CAST
                    && node.operand(0).dtype().bits() < node.dtype().bits();
            if (cone.constant()
                    && cone.cost() <= BUDGET
                    && cone.largestConstant() >= SMALLEST
                    && Cone.isInlined(node)
                    && (widens || node.operands().stream().anyMatch(found::contains))) {
                found.add(node);
            }
        }
        return found;
    }
}
