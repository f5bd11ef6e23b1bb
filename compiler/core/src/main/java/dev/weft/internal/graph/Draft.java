package dev.weft.internal.graph;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Size;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A body as it was recorded, among the nodes of the graph around it, any of which it may use.
 *
 * @param open has the body's parameters as its inputs, and reaches into the graph around it
 * @param firstId that of the first node that was made for the body
 */
public record Draft(IrGraph open, int firstId) {
    /** The name of each input of an open body. */
    public static final String PARAMETER = "parameter";

    /** Bodies that stand alone, and the nodes around them that their last inputs stand for. */
    public record Closed(List<IrGraph> bodies, List<Node> captured) {}

    /** Makes graphs of drafts. They all take the same captured nodes, after their parameters. */
    public static Closed close(List<Draft> drafts) {
        return close(drafts, node -> false);
    }

    /** As {@link #close(List)}, with a copy in place of each node from outside that passes the test. */
    public static Closed close(List<Draft> drafts, Predicate<Node> copied) {
        Set<Node> captured = new TreeSet<>(Comparator.comparingInt(Node::id));
        List<List<Node>> contents = Lists.map(drafts, draft -> draft.contents(copied, captured));
        List<Node> shared = List.copyOf(captured);
        return new Closed(
                IntStream.range(0, drafts.size())
                        .mapToObj(i -> drafts.get(i).copy(contents.get(i), shared))
                        .toList(),
                shared);
    }

    /** Returns nodes as the outputs of a body, whose names are their positions. */
    public static Map<String, Node> byPosition(List<Node> nodes) {
        Map<String, Node> named = new LinkedHashMap<>();
        nodes.forEach(node -> named.put(Integer.toString(named.size()), node));
        return named;
    }

    /** Tells whether a size is made of what is known before the body runs, given the other names that are not. */
    boolean isKnownOutside(Size size, Collection<String> varying) {
        return Collections.disjoint(size.symbols(), varying)
                && Collections.disjoint(size.symbols(), open.sizesFromData());
    }

    /** Returns the nodes to copy, operands first, and notes those that are to be inputs. */
    private List<Node> contents(Predicate<Node> copied, Set<Node> captured) {
        Set<Node> seen = new HashSet<>(open.inputs());
        Deque<Node> pending = new ArrayDeque<>(open.roots());
        pending.addAll(open.sizeSources());
        List<Node> inside = new ArrayList<>();
        while (!pending.isEmpty()) {
            Node node = pending.pop();
            if (!seen.add(node)) {
                continue;
            }
            boolean madeHere = node.id() >= firstId && node.kind() != Kind.INPUT && node.kind() != Kind.STATE;
            // A routine has no value to capture. It is met only if the body has asked anew for one of its results.
            if (madeHere || node.kind() == Kind.ROUTINE || copied.test(node)) {
                inside.add(node);
                pending.addAll(node.operands());
            } else {
                captured.add(node);
            }
        }
        inside.sort(Comparator.comparingInt(Node::id));
        return inside;
    }

    private IrGraph copy(List<Node> contents, List<Node> captured) {
        GraphBuilder builder = new GraphBuilder();
        open.guards().forEach(builder.guards()::require);
        Map<Node, Node> copies = new HashMap<>();
        byPosition(Lists.concat(open.inputs(), captured))
                .forEach((name, node) -> copies.put(node, builder.input(name, node.dtype(), node.shape())));
        Function<Node, Node> copyOf = node -> Objects.requireNonNull(copies.get(node));
        for (Node node : contents) {
            List<Node> operands = Lists.map(node.operands(), copyOf);
            builder.setOrigin(node.origin());
            copies.put(node, GraphBuilder.isAlias(node) ? operands.get(0) : builder.add(node.op(), operands));
        }
        open.checks().forEach(check -> builder.keepCheck(check.on(copyOf.apply(check.indices()), check.bound())));
        return builder.build(byPosition(Lists.map(open.outputNodes(), copyOf)), Map.of());
    }
}
