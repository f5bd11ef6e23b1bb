package dev.weft.internal.pass;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphRewriter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Leaves only contractions that reuse their operands, each with as many rows as it can have. */
final class ContractionShaping {
    private final GraphBuilder builder;
    private final Simplifier simplifier;

    private ContractionShaping(GraphBuilder builder) {
        this.builder = builder;
        this.simplifier = new Simplifier(builder);
    }

    static IrGraph run(IrGraph graph) {
        List<Node> nodes = graph.nodes();
        Set<Node> constants = constants(nodes);
        Set<Node> recomputed = recomputed(nodes);
        Predicate<Node> reshaped = node -> node.kind() == Kind.CONTRACT
                && !recomputed.contains(node)
                && !recomputed.contains(node.operand(0))
                && (firstSharedAxis(node.operand(1)) < node.rank() - 2
                        || isThin(node.operand(0), node.operand(1), constants.contains(node.operand(1))));
        if (!Lists.any(nodes, reshaped)) {
            return graph;
        }
        PerBuilder<ContractionShaping> pass = new PerBuilder<>(ContractionShaping::new);
        return GraphRewriter.rewrite(graph, (builder, node, operands) -> {
            ContractionShaping shaping = pass.in(builder);
            return shaping.simplifier.simplify(
                    reshaped.test(node)
                            ? shaping.reshape(node, operands, constants.contains(node.operand(1)))
                            : builder.add(node.op(), operands));
        });
    }

    /** Multiplies two operands, broadcast to a shape, and sums over axes, rounding only as a contraction does. */
    static Node sumOfProducts(
            GraphBuilder builder, Node left, Node right, List<Size> shape, List<Integer> axes, DType result) {
        DType working = result.isHalf() ? DType.F32 : result;
        UnaryOperator<Node> factor = x -> builder.broadcast(builder.cast(builder.cast(x, result), working), shape);
        Node products = builder.map(Fn.MUL, factor.apply(left), factor.apply(right));
        return builder.cast(builder.reduce(Combiner.SUM, products, axes), result);
    }

    private Node reshape(Node node, List<Node> operands, boolean rightIsConstant) {
        Node left = operands.get(0);
        Node right = operands.get(1);
        int shared = firstSharedAxis(right);
        int rowAxis = node.rank() - 2;
        if (shared < rowAxis) {
            List<Size> batch = node.shape().subList(0, shared);
            List<Size> once = new ArrayList<>(right.shape());
            Collections.fill(once.subList(shared, rowAxis), Size.ONE);
            Size rows = Size.product(node.shape().subList(shared, rowAxis + 1));
            left = builder.reshape(left, extend(batch, rows, left.dim(-1)));
            right = builder.reshape(
                    builder.expand(Splats.unexpanded(right), once), extend(batch, right.dim(-2), right.dim(-1)));
        }
        Node product = isThin(left, right, rightIsConstant)
                ? asReduction(left, right, node.dtype())
                : builder.add(node.op(), left, right);
        return builder.reshape(product, node.shape());
    }

    private Node asReduction(Node left, Node right, DType result) {
        List<Size> batch = left.shape().subList(0, left.rank() - 2);
        Size m = left.dim(-2);
        Size k = left.dim(-1);
        Size n = right.dim(-1);
        return sumOfProducts(
                builder,
                builder.reshape(left, extend(batch, m, k, Size.ONE)),
                builder.reshape(right, extend(batch, Size.ONE, k, n)),
                extend(batch, m, k, n),
                List.of(batch.size() + 1),
                result);
    }

    /** Packing pays only if elements are reused. A constant right operand is packed once, so one row is enough. */
    private static boolean isThin(Node left, Node right, boolean rightIsConstant) {
        return right.dim(-1).is(1) || left.dim(-1).is(1) || (left.dim(-2).is(1) && !rightIsConstant);
    }

    /** Returns where the last batch axes begin along which the right operand stays the same. */
    private static int firstSharedAxis(Node right) {
        Node stored = Splats.unexpanded(right);
        int axis = right.rank() - 2;
        while (axis > 0 && stored.dim(axis - 1).is(1)) {
            axis--;
        }
        return axis;
    }

    /** Returns the recomputed contractions and the maps and views of them, whose axes a chain needs as they are. */
    private static Set<Node> recomputed(List<Node> nodes) {
        Set<Node> found = new HashSet<>();
        for (Node node : nodes) {
            boolean passes = node.kind() == Kind.MAP || node.kind() == Kind.PERMUTE;
            if ((node.op() instanceof Op.Contract contract && contract.recomputed())
                    || (passes && Lists.any(node.operands(), found::contains))) {
                found.add(node);
            }
        }
        return found;
    }

    private static Set<Node> constants(List<Node> nodes) {
        Set<Node> constants = new HashSet<>();
        for (Node node : nodes) {
            boolean varies = node.kind() == Kind.INPUT || node.kind() == Kind.STATE || node.kind() == Kind.SIZE;
            if (!varies && constants.containsAll(node.operands())) {
                constants.add(node);
            }
        }
        return constants;
    }

    private static List<Size> extend(List<Size> batch, Size... axes) {
        List<Size> shape = new ArrayList<>(batch);
        shape.addAll(List.of(axes));
        return shape;
    }
}
