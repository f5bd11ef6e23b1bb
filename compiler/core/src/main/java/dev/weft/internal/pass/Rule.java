package dev.weft.internal.pass;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A named local rewrite that changes no value, no NaN and no zero's sign.
 *
 * @param kinds the nodes on which it is tried
 */
record Rule(String name, Set<Kind> kinds, Action action) {
    @FunctionalInterface
    interface Action {
        /**
         * Returns a node of the same type and value, or null if the rule does not apply. The node's operands are
         * simplified already, and whatever the rule builds on top of them will be.
         */
        @Nullable
        Node apply(GraphBuilder builder, Node node);
    }

    static Rule on(Kind kind, String name, Action action) {
        return new Rule(name, EnumSet.of(kind), action);
    }
}
