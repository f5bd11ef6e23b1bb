package dev.weft.internal.pass;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.origin.Origin;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Has a run fail at the first operation that makes a NaN or an infinity.
 *
 * <p>A tensor's <i>severity</i> is its worst value, in the order finite, -infinity, +infinity, NaN. An operation is at fault if
 * its result is more severe than all its operands, so what is given on purpose may pass through. The checks are ordinary roots,
 * and so work on every device, in bodies, and before any state changes.
 */
public final class FiniteChecks {
    private static final int FINITE = 0;
    private static final int NEGATIVE_INFINITY = 1;
    private static final int POSITIVE_INFINITY = 2;
    private static final int NAN = 3;

    /** By severity, and then for a NaN of an operation that was given an infinity. */
    private static final List<String> FINDINGS =
            List.of("-infinity", "+infinity", "a NaN", "a NaN that comes from an infinity in an operand");

    private final GraphBuilder b;
    private final Relevance relevance;
    private final boolean trustsInputs;

    /** What each node's value excuses in the operations that use it. */
    private final Map<Node, Node> excuses = new HashMap<>();

    private final List<IndexCheck> checks = new ArrayList<>();

    private FiniteChecks(GraphBuilder b, IrGraph graph, boolean trustsInputs) {
        this.b = b;
        this.relevance = new Relevance(b, graph);
        this.trustsInputs = trustsInputs;
    }

    /**
     * Returns the graph with the checks.
     *
     * @param trustsInputs whether inputs may hold anything, as a table's do where NaN is a missing number
     */
    public static IrGraph add(IrGraph original, boolean trustsInputs) {
        GraphBuilder b = new GraphBuilder();
        IrGraph graph = GraphRewriter.rewriteInto(
                b,
                original,
                (builder, node, operands) -> builder.add(
                        node.op() instanceof Control control
                                ? control.with(Lists.map(control.bodies(), body -> add(body, true)), control.types())
                                : node.op(),
                        operands));
        FiniteChecks pass = new FiniteChecks(b, graph, trustsInputs);
        Set<Node> results = resultsOfOperations(graph);
        graph.nodes().stream().filter(results::contains).forEach(pass::examine);
        List<IndexCheck> all = Lists.concat(pass.checks, Lists.map(graph.checks(), pass::afterOwn));
        return b.build(graph.outputs(), graph.assignments()).withChecks(all);
    }

    /** Returns the floats that leave the operation that made them. What an operation does within itself is its own affair. */
    private static Set<Node> resultsOfOperations(IrGraph graph) {
        Set<Node> results = new HashSet<>(graph.roots());
        for (Node user : graph.nodes()) {
            results.addAll(Lists.filter(user.operands(), operand -> !isWithin(user, operand)));
        }
        results.removeIf(node -> !node.dtype().realType().isFloat());
        return results;
    }

    private static boolean isWithin(Node user, Node operand) {
        return operand.kind() == Kind.ROUTINE
                || (user.origin() != Origin.UNKNOWN
                        && user.origin().equals(operand.origin())
                        && !operand.operands().isEmpty()
                        && !user.kind().isControl()
                        && !isResultOfControl(operand));
    }

    /** A body has checks of its own. */
    private static boolean isResultOfControl(Node node) {
        return node.kind() == Kind.RESULT && node.operand(0).kind().isControl();
    }

    private void examine(Node node) {
        if (isCache(node)
                || (node.op() instanceof Op.Constant constant && constant.data().blocks() != null)) {
            excuses.put(node, code(FINITE));
        } else if (node.kind() == Kind.CONSTANT) {
            // A single number was written as it is. A table may hold anything, so what it spoils is blamed.
            Node severity = severity(node);
            excuses.put(node, isSingle(node) ? severity : b.map(Fn.MIN, severity, code(NEGATIVE_INFINITY)));
        } else if (isResultOfControl(node) || (node.kind() == Kind.INPUT && trustsInputs)) {
            excuses.put(node, severity(node));
        } else if (node.op() instanceof Op.Input input) {
            checkGiven(node, "input '" + input.name() + "'");
        } else if (node.op() instanceof Op.State state) {
            checkGiven(node, "state '" + state.variable().name() + "'");
        } else {
            checkComputed(node);
        }
    }

    /** What is given may be a mask, or a single number that is a limit. */
    private void checkGiven(Node node, String name) {
        Node allowed = code(isSingle(node) ? POSITIVE_INFINITY : NEGATIVE_INFINITY);
        require(node, allowed, code(FINITE), name, Origin.UNKNOWN);
    }

    private void checkComputed(Node node) {
        Node given = code(FINITE);
        Set<Node> seen = new LinkedHashSet<>();
        Deque<Node> pending = new ArrayDeque<>(List.of(node));
        boolean computes = false;
        while (!pending.isEmpty()) {
            Node user = pending.pop();
            computes |= !user.kind().isPureView();
            for (Node operand : Lists.filter(user.operands(), seen::add)) {
                if (isWithin(user, operand)) {
                    pending.push(operand);
                } else if (excuses.containsKey(operand)) {
                    given = b.map(Fn.MAX, given, excuses.get(operand));
                }
            }
        }
        if (computes) {
            Node allowed = relevance.isMask(node) ? b.map(Fn.MAX, given, code(NEGATIVE_INFINITY)) : given;
            require(node, allowed, given, nameOf(node), node.origin());
        } else {
            excuses.put(node, given);
        }
    }

    private void require(Node node, Node allowed, Node given, String name, Origin origin) {
        Node severity = severity(node);
        excuses.put(node, severity);
        Node fromInfinity = b.map(Fn.AND, b.map(Fn.EQ, severity, code(NAN)), b.map(Fn.NE, given, code(FINITE)));
        Node finding = b.map(Fn.WHERE, fromInfinity, code(NAN + 1), severity);
        Node code = b.map(Fn.WHERE, b.map(Fn.LT, allowed, severity), finding, code(FINITE));
        String subject = (node.operands().isEmpty() ? "the value " : "the result ") + node.type() + " has ";
        checks.add(IndexCheck.ofFaults(code, name, Lists.map(FINDINGS, subject::concat))
                .at(origin));
    }

    private Node severity(Node node) {
        Node each = node.dtype().isComplex()
                ? b.map(Fn.MAX, severities(b.map(Fn.REAL, node)), severities(b.map(Fn.IMAG, node)))
                : severities(node);
        Node worst = b.reduce(Combiner.MAX, relevance.whereUsed(node, each), GraphBuilder.allAxes(node));
        // The maximum of no elements is the least integer.
        return b.map(Fn.MAX, worst, code(FINITE));
    }

    private Node severities(Node x) {
        Node severities = b.broadcast(code(FINITE), x.shape());
        List<Node> tests = List.of(
                Elementwise.withNumber(b, Fn.EQ, x, Double.NEGATIVE_INFINITY),
                Elementwise.withNumber(b, Fn.EQ, x, Double.POSITIVE_INFINITY),
                Elementwise.isNaN(b, x));
        for (int severity = NEGATIVE_INFINITY; severity <= NAN; severity++) {
            severities = b.map(Fn.WHERE, tests.get(severity - 1), b.filledLike(severities, severity), severities);
        }
        return severities;
    }

    /**
     * An optimiser's check reports a symptom, of which these find the cause. Checks are read in the order of their nodes, so it
     * is made to depend on the last of these.
     */
    private IndexCheck afterOwn(IndexCheck check) {
        if (check.rule().faults().isEmpty() || checks.isEmpty()) {
            return check;
        }
        Node code = check.indices();
        Node last = b.cast(checks.get(checks.size() - 1).indices(), code.dtype());
        return check.on(b.map(Fn.MAX, code, b.broadcast(last, code.shape())), check.bound());
    }

    private Node code(int severity) {
        return b.constant(NdArray.scalar(DType.I32, severity));
    }

    /** A key-value cache holds only what earlier runs have checked, and must not be read whole. */
    private static boolean isCache(Node node) {
        Node stored = node.kind() == Kind.SCATTER ? node.operand(0) : node;
        return stored.kind() == Kind.STATE && !stored.type().isStatic();
    }

    private static boolean isSingle(Node node) {
        return node.type().count().is(1);
    }

    private static String nameOf(Node node) {
        String name = node.origin().operation();
        if (!name.isEmpty()) {
            return name;
        }
        return node.op() instanceof Op.Apply apply
                ? apply.fn().toString()
                : node.kind().toString();
    }
}
