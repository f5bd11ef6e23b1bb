package dev.weft.internal.ops;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.BroadcastRule;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Guard;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Broadcasts in which each run decides whether an axis stretches, as {@link BroadcastRule#OPEN} records them. */
public final class OpenBroadcasts {
    private OpenBroadcasts() {}

    /** The template of a single graph. */
    private record Only(IrGraph graph) implements GraphTemplate {
        @Override
        public Map<String, TensorType> inputTypes() {
            return graph.inputTypes();
        }

        @Override
        public List<String> outputNames() {
            return List.copyOf(graph.outputs().keySet());
        }

        @Override
        public Set<String> decidingInputs() {
            return Set.of();
        }

        @Override
        public IrGraph specialise(Map<String, NdArray> values, Map<String, Long> dimensions) {
            return graph;
        }
    }

    /** Brings an axis whose length is 1 or the target to the target. Position i reads min(i, length - 1). */
    static Node stretch(GraphBuilder b, Node x, int axis, Size target, Supplier<String> context) {
        b.guards().requireOneOrEqual(x.dim(axis), target, context);
        Node last = b.broadcast(b.size(x.dim(axis).minus(1)), List.of(target));
        return Indexing.takeUnchecked(b, x, axis, b.map(Fn.MIN, b.iota(target), last));
    }

    /**
     * Returns the graph for the usual run, in which no dynamic size stretches and so nothing is gathered. The given
     * graph becomes its fallback. One with no open broadcast or no usual run is returned as it is, and so is one that
     * learns sizes in mid-run, when it is too late for a fallback.
     */
    public static IrGraph forUsualRuns(IrGraph graph) {
        if (graph.guards().stream().noneMatch(OpenBroadcasts::isOpen)
                || graph.anyNode(node -> node.kind().isControl())) {
            return graph;
        }
        try {
            IrGraph closed = GraphRewriter.rewrite(
                    graph.withGuards(
                            graph.guards().stream().map(OpenBroadcasts::closed).toList()),
                    (b, node, operands) -> stretchGuard(graph, node)
                            .map(guard -> Broadcasting.to(b, operands.get(0), node.shape(), guard::context))
                            .orElseGet(() -> b.add(node.op(), operands)));
            return Inliner.resolveBroadcasts(
                            closed, lengths -> lengths.stream().reduce(Size.ONE, BroadcastRule.DECLARED::common))
                    .withFallback(new Only(graph));
        } catch (InvalidInputException contradiction) {
            return graph;
        }
    }

    private static boolean isOpen(Guard guard) {
        return guard.relation() == Guard.Relation.ONE_OR_EQUAL;
    }

    private static Guard closed(Guard guard) {
        if (!isOpen(guard)) {
            return guard;
        }
        boolean stretches = BroadcastRule.DECLARED.fit(guard.left(), guard.right()) == BroadcastRule.Fit.ONE;
        return new Guard(
                guard.left(),
                Guard.Relation.EQUAL,
                stretches ? Size.ONE : guard.right(),
                guard.context(),
                false,
                guard.origin());
    }

    /** Returns the guard that {@link #stretch} gave a node, if it made the node. */
    private static Optional<Guard> stretchGuard(IrGraph graph, Node node) {
        if (!(node.op() instanceof Op.Gather gather)) {
            return Optional.empty();
        }
        Size length = node.operand(0).dim(gather.axis());
        Size target = node.dim(gather.axis());
        Node line = beneath(Kind.EXPAND, node.operand(1));
        Node positions = beneath(Kind.RESHAPE, line);
        boolean stretches = line.dim(gather.axis()).equals(target)
                && positions.is(Fn.MIN)
                && positions.operand(0).op().equals(new Op.Iota(target))
                && beneath(Kind.RESHAPE, beneath(Kind.EXPAND, positions.operand(1)))
                        .op()
                        .equals(new Op.SizeValue(length.minus(1)));
        return graph.guards().stream()
                .filter(guard -> stretches
                        && isOpen(guard)
                        && guard.left().equals(length)
                        && guard.right().equals(target))
                .findFirst();
    }

    private static Node beneath(Kind view, Node node) {
        return node.kind() == view ? node.operand(0) : node;
    }
}
