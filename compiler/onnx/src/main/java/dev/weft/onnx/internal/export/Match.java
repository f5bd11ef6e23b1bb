package dev.weft.onnx.internal.export;

import dev.weft.internal.graph.Node;
import dev.weft.internal.pass.Splats;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The nodes that a {@link Motif} has given names to. */
record Match(Map<String, Node> nodes) {
    static final Match EMPTY = new Match(Map.of());

    boolean has(String name) {
        return nodes.containsKey(name);
    }

    Node get(String name) {
        return Objects.requireNonNull(nodes.get(name), name);
    }

    /** Returns the value of a node that {@link Motif#scalar} named. */
    double number(String name) {
        return Objects.requireNonNull(Splats.valueOf(get(name))).getDouble(0);
    }

    /** Returns the match with one more name, or nothing if that already stands for another node. */
    List<Match> with(String name, Node node) {
        if (has(name)) {
            return get(name) == node ? List.of(this) : List.of();
        }
        Map<String, Node> more = new HashMap<>(nodes);
        more.put(name, node);
        return List.of(new Match(more));
    }
}
