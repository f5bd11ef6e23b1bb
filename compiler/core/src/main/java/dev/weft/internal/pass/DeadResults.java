package dev.weft.internal.pass;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** Drops the results of branches and loops that nothing uses, with the work and the operands that only they need. */
final class DeadResults {
    /** For each node with bodies, the positions of the results that stay. */
    private final Map<Node, BitSet> live = new HashMap<>();

    private DeadResults() {}

    static IrGraph run(IrGraph graph) {
        DeadResults pass = new DeadResults();
        for (Node node : graph.nodes()) {
            if (OpenBodies.hasBodies(node)) {
                pass.live.put(node, neededAnyway(node.op(Control.class)));
            } else if (node.op() instanceof Op.Result result && OpenBodies.hasBodies(node.operand(0))) {
                pass.liveOf(node.operand(0)).set(result.position());
            }
        }
        return pass.live.isEmpty() ? graph : GraphRewriter.rewrite(graph, pass::rewrite);
    }

    /** A condition decides the rounds, and a result may be what a size is read from. */
    private static BitSet neededAnyway(Control op) {
        BitSet needed = new BitSet();
        for (int i = 0; i < op.types().size(); i++) {
            TensorType type = op.types().get(i);
            if (op instanceof Control.While loop) {
                needed.set(
                        i,
                        (i < loop.carried() ? type : type.row()).mentionsAny(op.sizes())
                                || (i == 0 && loop.isConditional()));
            } else {
                needed.set(i, type.mentionsAny(op.sizes()));
            }
        }
        return needed;
    }

    private Node rewrite(GraphBuilder builder, Node node, List<Node> operands) {
        if (node.op() instanceof Op.Result result && live.containsKey(node.operand(0))) {
            int position = liveOf(node.operand(0)).get(0, result.position()).cardinality();
            return operands.get(0).results().get(position);
        }
        if (node.op() instanceof Control.While loop) {
            return pruneLoop(builder, loop, operands, liveOf(node));
        }
        if (node.op() instanceof Control.If branch) {
            List<IrGraph> bodies = Lists.map(branch.bodies(), body -> withOutputs(body, body.inputs(), liveOf(node)));
            return builder.add(branch.with(bodies, select(branch.types(), liveOf(node))), operands);
        }
        return builder.add(node.op(), operands);
    }

    private static Node pruneLoop(GraphBuilder builder, Control.While loop, List<Node> operands, BitSet results) {
        IrGraph body = loop.body();
        BitSet inputs = new BitSet();
        // A carried value that a live one is computed from is live in turn.
        for (int known = -1; known < results.cardinality(); ) {
            known = results.cardinality();
            Set<Node> needed =
                    new HashSet<>(withOutputs(body, List.of(), results).nodes());
            IntStream.range(0, operands.size())
                    .filter(i -> needed.contains(body.inputs().get(i)))
                    .forEach(inputs::set);
            results.or(inputs.get(0, loop.carried()));
        }
        inputs.or(results.get(0, loop.carried()));
        Op pruned = new Control.While(
                withOutputs(body, select(body.inputs(), inputs), results),
                inputs.get(0, loop.carried()).cardinality(),
                inputs.get(loop.carried(), loop.carried() + loop.sliced()).cardinality(),
                loop.limit(),
                loop.counter(),
                select(loop.types(), results),
                loop.sizes());
        return builder.add(pruned, select(operands, inputs));
    }

    private static IrGraph withOutputs(IrGraph body, List<Node> inputs, BitSet outputs) {
        return body.withInterface(inputs, select(body.outputNodes(), outputs));
    }

    private static <T> List<T> select(List<T> items, BitSet positions) {
        return positions.stream().mapToObj(items::get).toList();
    }

    private BitSet liveOf(Node node) {
        return Objects.requireNonNull(live.get(node));
    }
}
