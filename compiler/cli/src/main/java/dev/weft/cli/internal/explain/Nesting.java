package dev.weft.cli.internal.explain;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.plan.Signature;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The bodies that a launch stands in.
 *
 * @param bodies outermost first, such as {@code loop x100} or {@code else}
 * @param rounds how often a run launches it, where a branch counts as taken and a loop of unknown length as one round
 */
record Nesting(List<String> bodies, long rounds) {
    static final Nesting NONE = new Nesting(List.of(), 1);

    /** Returns the nesting within one of a node's bodies. */
    Nesting into(Control op, int body, Map<String, Long> dimensions) {
        if (!(op instanceof Control.While loop)) {
            return with(body == 0 ? "if" : "else", 1);
        }
        if (!dimensions.keySet().containsAll(loop.rounds().symbols())) {
            return with("loop", 1);
        }
        long count = loop.rounds().evaluate(Signature.lookup(dimensions));
        return with("loop x" + count, count);
    }

    /** Returns the bodies as the start of a line, or nothing. */
    String prefix() {
        return bodies.stream().map(body -> body + ": ").collect(Collectors.joining());
    }

    private Nesting with(String body, long times) {
        return new Nesting(Lists.concat(bodies, List.of(body)), rounds * times);
    }
}
