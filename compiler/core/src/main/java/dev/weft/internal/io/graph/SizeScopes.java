package dev.weft.internal.io.graph;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.ControlTypes;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.SizeUses;
import dev.weft.internal.io.Text;
import dev.weft.internal.size.Size;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Refuses a graph that uses a size from data where it is not known. A builder hands out no such size, but a file may name any. */
final class SizeScopes {
    private final Set<String> fromData = new HashSet<>();

    private SizeScopes() {}

    static void check(IrGraph graph) {
        SizeScopes scopes = new SizeScopes();
        scopes.collect(graph);
        if (!scopes.fromData.isEmpty()) {
            scopes.check(graph, Set.of());
        }
    }

    private void collect(IrGraph graph) {
        for (Node node : graph.nodes()) {
            if (node.op() instanceof Control control) {
                for (String name : control.sizes()) {
                    if (!fromData.add(name)) {
                        throw new InvalidInputException("the size " + Text.quote(name) + " has two sources");
                    }
                }
                control.bodies().forEach(this::collect);
            }
        }
    }

    private void check(IrGraph graph, Set<String> around) {
        Set<String> known = new HashSet<>(around);
        graph.inputs().forEach(input -> require(input.shape(), known));
        for (Node node : graph.nodes()) {
            require(SizeUses.attributes(node.op()), known);
            if (node.op() instanceof Control control) {
                Set<String> within = new HashSet<>(known);
                if (control instanceof Control.While loop) {
                    within.addAll(ControlTypes.carriedSizes(loop, loop.types()).keySet());
                }
                control.bodies().forEach(body -> check(body, within));
                known.addAll(control.sizes());
                control.types().forEach(type -> require(type.shape(), known));
            }
        }
        graph.guards().forEach(guard -> require(List.of(guard.left(), guard.right()), known));
        graph.checks().forEach(check -> require(List.of(check.bound()), known));
    }

    private void require(List<Size> sizes, Set<String> known) {
        for (Size size : sizes) {
            for (String name : size.symbols()) {
                if (fromData.contains(name) && !known.contains(name)) {
                    throw new InvalidInputException("the size " + Text.quote(name) + " is used where it is not known");
                }
            }
        }
    }
}
