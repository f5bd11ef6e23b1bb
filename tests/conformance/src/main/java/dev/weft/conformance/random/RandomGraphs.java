package dev.weft.conformance.random;

import dev.weft.conformance.bounds.Bounds;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * Draws graphs from every primitive and type. Each is evaluated as it grows, and a step is taken back when rounding leaves
 * most of its result in doubt, so that what remains is worth comparing.
 */
public final class RandomGraphs {
    private static final int MAX_ELEMENTS = 6000;

    private static final int MAX_ELEMENTS_IN_BODY = 1200;
    private static final List<Move> MOVES = new ArrayList<>();

    static {
        allow(20, MapMoves::map);
        allow(3, MapMoves::elementary);
        allow(2, MapMoves::where);
        allow(6, MapMoves::cast);
        allow(1, MapMoves::generated);
        allow(12, ViewMoves::views);
        allow(3, ViewMoves::concat);
        allow(3, FoldMoves::reduce);
        allow(2, FoldMoves::scan);
        allow(2, FoldMoves::normalise);
        allow(1, FoldMoves::softmax);
        allow(1, FoldMoves::pool);
        allow(3, ProductMoves::contract);
        allow(1, ProductMoves::convolve);
        allow(1, ProductMoves::attend);
        allow(1, ProductMoves::chain);
        allow(2, IndexMoves::gather);
        allow(1, IndexMoves::scatter);
        allow(2, ControlMoves::branch);
        allow(2, ControlMoves::loop);
        allow(1, ControlMoves::stretch);
        allow(1, RoutineMoves::sort);
        allow(1, RoutineMoves::filter);
        allow(1, RoutineMoves::transform);
    }

    private interface Move extends BiFunction<Sketch, Node, Node> {}

    private RandomGraphs() {}

    private static void allow(int weight, Move move) {
        MOVES.addAll(Collections.nCopies(weight, move));
    }

    /** Returns the graph of this seed, with two runs. */
    public static GraphTrial draw(long seed) {
        Sketch sketch = new Sketch(seed);
        int rank = sketch.oneIn(12) ? sketch.between(0, 8) : sketch.between(1, 4);
        int elements = sketch.oneIn(25) ? MAX_ELEMENTS : 300;
        Node last = sketch.source(sketch.type(type -> true), sketch.shape(rank, elements));
        sketch.pool.add(last);
        List<Node> results = new ArrayList<>();
        for (int left = sketch.oneIn(8) ? sketch.between(10, 20) : sketch.between(2, 7); left > 0; left--) {
            Node x = sketch.oneIn(6) ? sketch.oneOf(sketch.pool) : last;
            Node next = sketch.oneOf(MOVES).apply(sketch, x);
            if (isWorthKeeping(sketch, next, Math.min(MAX_ELEMENTS, 4 * elements))) {
                last = next;
                sketch.pool.add(next);
                results.add(next);
            }
        }
        IrGraph graph = sketch.builder.build(outputs(sketch, results), assignments(sketch));
        return new GraphTrial(graph, seed, List.of(sketch.firstRun(), sketch.anotherRun(graph)));
    }

    /** Returns what a move or two make of a value in a body. */
    static Node grown(Sketch sketch, Node x) {
        Node last = x;
        for (int left = sketch.between(0, 2); left > 0; left--) {
            Node next = sketch.oneOf(MOVES).apply(sketch, last);
            last = sketch.count(next) <= MAX_ELEMENTS_IN_BODY ? next : last;
        }
        return last;
    }

    private static boolean isWorthKeeping(Sketch sketch, Node node, int maxElements) {
        if (sketch.count(node) > maxElements) {
            return false;
        }
        Bounds bounds = sketch.boundsOf(node);
        return 2 * bounds.countKnown() >= bounds.size();
    }

    /** Returns each result that nothing uses, and a few other nodes, sources among them. */
    private static Map<String, Node> outputs(Sketch sketch, List<Node> results) {
        Set<Node> used = new HashSet<>();
        IrGraph.ancestors(results).forEach(node -> used.addAll(node.operands()));
        List<Node> chosen = new ArrayList<>(
                results.stream().filter(node -> !used.contains(node)).toList());
        sketch.pool.stream()
                .filter(node -> chosen.isEmpty() || sketch.oneIn(12))
                .forEach(chosen::add);
        chosen.addAll(sketch.sideOutputs);
        Map<String, Node> outputs = new LinkedHashMap<>();
        chosen.forEach(node -> outputs.put("y" + outputs.size(), node));
        return outputs;
    }

    /** Gives each state a value of its shape, which is often computed from that state or from another. */
    private static Map<StateVariable, Node> assignments(Sketch sketch) {
        Map<StateVariable, Node> assignments = new LinkedHashMap<>();
        for (Node node : IrGraph.ancestors(sketch.pool)) {
            if (node.kind() == Kind.STATE && !sketch.oneIn(4)) {
                sketch.pool.add(node.rank() == 0 ? node : sketch.builder.flip(node, sketch.axis(node)));
                assignments.put(node.op(Op.State.class).variable(), sketch.operand(node.dtype(), node.shape()));
            }
        }
        return assignments;
    }
}
