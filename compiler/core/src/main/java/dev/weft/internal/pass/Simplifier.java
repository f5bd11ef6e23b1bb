package dev.weft.internal.pass;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Applies the local rules to each node until none fits: empty tensors, constant folding, view folding and algebra.
 * Rebuilding the graph also merges common subexpressions and drops dead code.
 */
final class Simplifier {
    private static final Map<Kind, List<Rule>> RULES = Arrays.stream(Kind.values())
            .collect(Collectors.toMap(
                    kind -> kind,
                    kind -> Stream.of(EmptyRules.ALL, ConstantRules.ALL, ViewRules.ALL, AlgebraRules.ALL)
                            .flatMap(List::stream)
                            .filter(rule -> rule.kinds().contains(kind))
                            .toList()));

    private final GraphBuilder builder;
    private final Map<Node, Node> simplest = new HashMap<>();

    Simplifier(GraphBuilder builder) {
        this.builder = builder;
    }

    static IrGraph run(IrGraph graph) {
        PerBuilder<Simplifier> simplifier = new PerBuilder<>(Simplifier::new);
        return GraphRewriter.rewrite(
                graph, (builder, node, operands) -> simplifier.in(builder).simplify(builder.add(node.op(), operands)));
    }

    /**
     * Returns the simplest form of a node. The recursion reaches only nodes that have not been seen, which are the few
     * that a rule has just made, so its depth does not depend on the graph's.
     */
    Node simplify(Node node) {
        Node known = simplest.get(node);
        if (known != null) {
            return known;
        }
        List<Node> operands = new ArrayList<>(node.operands());
        operands.replaceAll(this::simplify);
        Node result = operands.equals(node.operands()) ? applyRules(node) : simplify(builder.add(node.op(), operands));
        simplest.put(node, result);
        simplest.put(result, result);
        return result;
    }

    private Node applyRules(Node node) {
        for (Rule rule : Objects.requireNonNull(RULES.get(node.kind()))) {
            Node replacement = rule.action().apply(builder, node);
            if (replacement != null && replacement != node) {
                if (!replacement.type().equals(node.type())) {
                    throw new IllegalStateException("the rule " + rule.name() + " made " + replacement + " of " + node);
                }
                return simplify(replacement);
            }
        }
        return node;
    }
}
