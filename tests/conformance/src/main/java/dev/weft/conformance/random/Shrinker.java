package dev.weft.conformance.random;

import dev.weft.array.NdArray;
import dev.weft.conformance.bounds.Bounds;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.SizeUses;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Cuts a failing trial down: to one run, to the earliest node that is wrong, and to the ancestors that it takes. */
public final class Shrinker {
    private Shrinker() {}

    /** Returns a trial, no larger than the given one, that still fails. */
    public static GraphTrial shrink(GraphTrial failing, Predicate<GraphTrial> fails) {
        GraphTrial single = failing.runs().stream()
                .map(run -> new GraphTrial(failing.graph(), failing.seed(), List.of(run)))
                .filter(fails)
                .findFirst()
                .orElse(null);
        if (single == null || isRefused(single)) {
            return failing;
        }
        GraphTrial smallest = single.graph().nodes().stream()
                .filter(Shrinker::isComputed)
                .map(node -> withOnlyOutput(single, node))
                .filter(fails)
                .findFirst()
                .orElse(single);
        // Counting from the end keeps the place, since a cut removes earlier nodes only.
        for (int fromEnd = 1; fromEnd < smallest.graph().nodes().size(); fromEnd++) {
            List<Node> nodes = smallest.graph().nodes();
            Node node = nodes.get(nodes.size() - 1 - fromEnd);
            if (isComputed(node)) {
                GraphTrial cut = withInputFor(smallest, node);
                smallest = fails.test(cut) ? cut : smallest;
            }
        }
        // A cut leaves behind the checks of the indices that it made needless.
        GraphTrial alone = withOnlyOutput(
                smallest, smallest.graph().nodes().get(smallest.graph().nodes().size() - 1));
        return fails.test(alone) ? alone : smallest;
    }

    private static boolean isComputed(Node node) {
        return !node.operands().isEmpty() && !node.kind().hasResults();
    }

    private static boolean isRefused(GraphTrial trial) {
        try {
            trial.bounds(trial.runs().get(0));
            return false;
        } catch (InvalidInputException refusal) {
            return true;
        }
    }

    private static GraphTrial withOnlyOutput(GraphTrial trial, Node node) {
        IrGraph graph = trial.graph();
        List<Node> needed = IrGraph.ancestors(List.of(node));
        List<IndexCheck> checks = graph.checks().stream()
                .filter(check -> needed.contains(check.indices()))
                .toList();
        return pruned(
                trial,
                new IrGraph(List.of(), Map.of("y", node), Map.of(), graph.guards(), checks, graph.sizeSources()),
                trial.runs().get(0).inputs());
    }

    private static GraphTrial withInputFor(GraphTrial trial, Node cut) {
        GraphTrial.Run run = trial.runs().get(0);
        Bounds value = Objects.requireNonNull(trial.bounds(run).get(cut));
        String name = "cut" + trial.graph().nodes().size() + "_" + cut.id();
        Map<String, NdArray> inputs = new HashMap<>(run.inputs());
        inputs.put(name, value.low());
        IrGraph graph = GraphRewriter.rewrite(
                trial.graph(),
                (builder, node, operands) -> node.equals(cut)
                        ? builder.input(name, node.dtype(), node.shape())
                        : builder.add(node.op(), operands));
        return pruned(trial, graph, inputs);
    }

    /** Returns a trial of the graph with just the inputs that it uses. */
    private static GraphTrial pruned(GraphTrial trial, IrGraph whole, Map<String, NdArray> inputs) {
        IrGraph graph = SizeUses.withoutDeadSources(whole.withGuards(whole.guardsAtStart()));
        List<Node> used = IrGraph.ancestors(Lists.concat(graph.roots(), graph.sizeSources())).stream()
                .filter(node -> node.kind() == Kind.INPUT)
                .toList();
        Map<String, NdArray> kept = new HashMap<>(inputs);
        kept.keySet()
                .retainAll(used.stream()
                        .map(node -> node.op(Op.Input.class).name())
                        .toList());
        return new GraphTrial(
                new IrGraph(
                        used,
                        graph.outputs(),
                        graph.assignments(),
                        graph.guards(),
                        graph.checks(),
                        graph.sizeSources()),
                trial.seed(),
                List.of(new GraphTrial.Run(kept, trial.runs().get(0).dimensions())));
    }
}
