package dev.weft.onnx.internal.write;

import dev.weft.internal.collect.Lists;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Gives each edge of a model a name of its own. Inputs and outputs choose first, and then weights. */
final class EdgeNames {
    private final Map<Edge, String> names = new HashMap<>(Map.of(Edge.ABSENT, ""));
    private final Set<String> taken = new HashSet<>();
    private final Map<String, Integer> counts = new HashMap<>();

    EdgeNames(OnnxBlock main, Collection<Edge> initialisers) {
        Lists.concat(main.inputs(), main.outputs()).forEach(port -> claim(port.edge(), port.name()));
        for (Edge edge : initialisers) {
            String wanted = Objects.requireNonNull(edge.initialiser()).name();
            if (wanted.isEmpty() || !claim(edge, wanted)) {
                invent(edge, wanted.isEmpty() ? "constant" : wanted);
            }
        }
        main.visit(statement -> statement.outputs().forEach(edge -> invent(edge, statement.simpleName())));
    }

    String of(Edge edge) {
        return invent(edge, "parameter");
    }

    private String invent(Edge edge, String stem) {
        while (!names.containsKey(edge)) {
            claim(edge, stem + "_" + counts.merge(stem, 1, Integer::sum));
        }
        return names.get(edge);
    }

    private boolean claim(Edge edge, String name) {
        return taken.add(name) && names.put(edge, name) == null;
    }
}
