package dev.weft.internal.graph;

import dev.weft.internal.collect.Lists;
import java.util.HashMap;
import java.util.Map;

/** Prints a graph one node a line. Nodes are numbered afresh, so that dumps of like graphs diff well. */
public final class GraphPrinter {
    private GraphPrinter() {}

    public static String print(IrGraph graph) {
        StringBuilder text = new StringBuilder();
        Map<Node, String> names = new HashMap<>();
        graph.guards().forEach(guard -> text.append("guard " + guard + "\n"));
        for (Node node : graph.nodes()) {
            names.put(node, "%" + names.size());
            Object type = node.kind().hasResults() ? Lists.map(node.results(), Node::type) : node.type();
            text.append(names.get(node) + ": " + type + " = " + describe(node));
            node.operands().forEach(operand -> text.append(' ').append(names.get(operand)));
            text.append('\n');
            if (node.op() instanceof Control control) {
                control.bodies()
                        .forEach(body -> text.append(("body\n" + print(body).indent(2)).indent(2)));
            }
        }
        graph.checks().forEach(c -> text.append("check " + names.get(c.indices()) + " below " + c.bound() + "\n"));
        graph.outputs().forEach((name, node) -> text.append("output " + name + " = " + names.get(node) + "\n"));
        graph.assignments().forEach((v, node) -> text.append("assign " + v.name() + " = " + names.get(node) + "\n"));
        return text.toString();
    }

    /** Returns a short name for the node's operation, free of any text from users. */
    public static String label(Node node) {
        return switch (node.kind()) {
            case MAP -> node.op(Op.Apply.class).fn().toString();
            case REDUCE -> "reduce_" + node.op(Op.Reduce.class).combiner();
            case SCAN -> "scan_" + node.op(Op.Scan.class).combiner();
            case ROUTINE -> node.op(Op.Routine.class).routine().toString();
            default -> node.kind().toString();
        };
    }

    private static String describe(Node node) {
        return switch (node.kind()) {
            case INPUT -> "input " + node.op(Op.Input.class).name();
            case STATE -> "state " + node.op(Op.State.class).variable().name();
            case CONSTANT ->
                node.type().count().is(1)
                        ? "constant " + node.op(Op.Constant.class).value().getDouble(0)
                        : "constant";
            case MAP, CAST, BITCAST, STOP_GRADIENT, BARRIER, RESHAPE, EXPAND, IOTA, CONTRACT -> label(node);
            case ROUTINE -> label(node) + node.op(Op.Routine.class).options();
            case READ_SIZES, IF -> label(node) + node.op(Control.class).sizes();
            case WHILE -> {
                Control.While loop = node.op(Control.While.class);
                yield label(node) + loop.sizes() + "[carried=" + loop.carried() + ", sliced=" + loop.sliced()
                        + ", rounds=" + loop.rounds() + "]";
            }
            default -> {
                String attributes = node.op().toString();
                yield node.kind() + attributes.substring(attributes.indexOf('['));
            }
        };
    }
}
