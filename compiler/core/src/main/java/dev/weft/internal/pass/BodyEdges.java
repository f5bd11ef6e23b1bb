package dev.weft.internal.pass;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.Draft;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.SizeUses;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Moves work across the edges of bodies. What is the same in every round leaves its loop. Weights and broadcasts go in, where they
 * are packed or fused like any others, and are never stored for the body's sake.
 */
final class BodyEdges {
    /** What costs a body nothing to have of its own. */
    private static final Set<Kind> FREE = EnumSet.of(Kind.CONSTANT, Kind.EXPAND, Kind.RESHAPE, Kind.IOTA, Kind.SIZE);

    /** The nodes of the new graph that are the same in every run. */
    private final Set<Node> constant = new HashSet<>();

    private BodyEdges() {}

    static IrGraph run(IrGraph graph) {
        return Lists.any(graph.nodes(), OpenBodies::hasBodies)
                ? GraphRewriter.rewrite(graph, new BodyEdges()::move)
                : graph;
    }

    private Node move(GraphBuilder builder, Node node, List<Node> operands) {
        if (!OpenBodies.hasBodies(node)) {
            return add(builder, node, operands);
        }
        Control op = node.op(Control.class);
        List<Draft> drafts = Lists.map(op.bodies(), body -> {
            Map<Node, Node> outside = OpenBodies.captured(op, body, operands);
            if (op instanceof Control.While) {
                hoist(builder, op, body, outside);
            }
            return OpenBodies.reopen(builder, body, outside, GraphRewriter.KEEP);
        });
        return OpenBodies.close(
                builder, op, operands, Draft.close(drafts, x -> FREE.contains(x.kind()) || constant.contains(x)));
    }

    private Node add(GraphBuilder builder, Node node, List<Node> operands) {
        Node copy = builder.add(node.op(), operands);
        boolean varies = node.kind() == Kind.INPUT
                || node.kind() == Kind.STATE
                || node.kind().isControl();
        if (!varies && constant.containsAll(operands) && SizeUses.of(node.op()).isEmpty()) {
            constant.add(copy);
        }
        return copy;
    }

    private void hoist(GraphBuilder builder, Control op, IrGraph body, Map<Node, Node> outside) {
        Set<String> varying = body.sizesFromData();
        varying.addAll(op.sizes());
        for (Node node : body.nodes()) {
            if (cannotFail(node)
                    && Lists.all(node.operands(), outside::containsKey)
                    && Collections.disjoint(SizeUses.of(node.op()), varying)) {
                List<Node> operands = Lists.map(node.operands(), outside::get);
                if (builder.needsNoNewGuard(node.op(), operands)) {
                    outside.put(node, add(builder, node, operands));
                }
            }
        }
    }

    /** A loop may run no round at all, and then nothing in it may fail the run. */
    private static boolean cannotFail(Node node) {
        return switch (node.kind()) {
            case INPUT, GATHER, SCATTER, READ_SIZES, IF, WHILE -> false;
            default -> true;
        };
    }
}
