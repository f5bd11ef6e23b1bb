package dev.weft.internal.graph;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Size;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the sizes that primitives mention. A node depends on the source of such a size, though no operand says so. */
public final class SizeUses {
    private SizeUses() {}

    /** Returns the names in a primitive's attributes, and those that its bodies take from outside. */
    public static Set<String> of(Op op) {
        Set<String> names = new TreeSet<>();
        attributes(op).forEach(size -> names.addAll(size.symbols()));
        if (op instanceof Control control) {
            control.bodies().forEach(body -> names.addAll(body.outerSizes()));
            control.sizes().forEach(names::remove);
        }
        return names;
    }

    /** Returns the sizes in a primitive itself, without those in its bodies. */
    public static List<Size> attributes(Op op) {
        return switch (op.kind()) {
            case INPUT -> ((Op.Input) op).type().shape();
            case STATE -> ((Op.State) op).variable().type().shape();
            case SIZE -> List.of(((Op.SizeValue) op).size());
            case IOTA -> List.of(((Op.Iota) op).length());
            case RANDOM -> ((Op.Random) op).shape();
            case RESHAPE -> ((Op.Reshape) op).shape();
            case EXPAND -> ((Op.Expand) op).shape();
            case SLICE -> List.of(((Op.Slice) op).start(), ((Op.Slice) op).length());
            case PAD -> List.of(((Op.Pad) op).before(), ((Op.Pad) op).after());
            case WINDOW -> List.of(((Op.Window) op).size());
            case CONVOLVE ->
                ((Op.Convolve) op)
                        .axes().stream()
                                .flatMap(axis -> Stream.of(axis.padBefore(), axis.padAfter()))
                                .toList();
            case ROUTINE -> List.copyOf(((Op.Routine) op).options().values());
            case WHILE -> List.of(((Control.While) op).limit());
            case CONSTANT,
                    MAP,
                    CAST,
                    BITCAST,
                    STOP_GRADIENT,
                    BARRIER,
                    PERMUTE,
                    CONCAT,
                    REDUCE,
                    SCAN,
                    CONTRACT,
                    ATTENTION,
                    GATHER,
                    SCATTER,
                    RESULT,
                    READ_SIZES,
                    IF -> List.of();
        };
    }

    /** Returns the graph without the sources of sizes that nothing needs. A guard needs its own, as nodes rest on it. */
    public static IrGraph withoutDeadSources(IrGraph graph) {
        if (graph.sizeSources().isEmpty()) {
            return graph;
        }
        Set<Node> needed = new HashSet<>(graph.roots());
        Set<String> mentioned = new HashSet<>();
        graph.checks().forEach(check -> mentioned.addAll(check.bound().symbols()));
        graph.guards().forEach(guard -> mentioned.addAll(guard.symbols()));
        List<Node> nodes = graph.nodes();
        for (int i = nodes.size() - 1; i >= 0; i--) {
            Node node = nodes.get(i);
            List<String> own = node.op() instanceof Control control ? control.sizes() : List.of();
            if (needed.contains(node) || Lists.any(own, mentioned::contains)) {
                needed.add(node);
                needed.addAll(node.operands());
                mentioned.addAll(of(node.op()));
            }
        }
        return new IrGraph(
                graph.inputs(),
                graph.outputs(),
                graph.assignments(),
                graph.guards(),
                graph.checks(),
                Lists.filter(graph.sizeSources(), needed::contains));
    }
}
