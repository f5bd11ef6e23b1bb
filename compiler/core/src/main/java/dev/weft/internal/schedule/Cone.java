package dev.weft.internal.schedule;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What it would take to inline a node: a summary of the maps and views beneath it, down to what is in memory.
 *
 * @param cost the work per element, in additions, counting shared nodes once for each use
 * @param loads the reads per element, counted likewise
 * @param endsContraction whether a contraction, convolution or attention beneath it serves this node alone
 * @param endsRow whether a reduction or scan beneath it serves this node alone
 * @param recomputed whether it is, or has beneath it, a contraction that should not be stored
 * @param constant whether the node is the same in every run
 * @param largestConstant the elements of the largest constant beneath it
 */
record Cone(
        int cost,
        int loads,
        boolean endsContraction,
        boolean endsRow,
        boolean recomputed,
        boolean constant,
        long largestConstant) {
    private static final int SATURATED = 1 << 20;
    private static final int DIVISION_COST = 4;
    private static final int ELEMENTARY_COST = 16;

    /** Processors have few vector instructions that convert 64-bit integers. */
    private static final int WIDE_CONVERSION_COST = 48;

    /** Summarises each of the nodes, which come operands first. */
    static Map<Node, Cone> ofAll(List<Node> nodes, Epilogues epilogues, InPlaceConcats concats) {
        Map<Node, Integer> users = users(nodes);

        Map<Node, Cone> cones = new HashMap<>();
        for (Node node : nodes) {
            Cone cone = alone(node, Epilogues.isProduct(node) || epilogues.contains(node));
            for (Node operand : node.operands().stream().distinct().toList()) {
                Cone below = Objects.requireNonNull(cones.get(operand));
                below = epilogues.endAt(operand) || concats.isHeld(operand) || concats.isAssembled(operand)
                        ? below.stored()
                        : below;
                cone = isInlined(node) ? cone.over(below, users.getOrDefault(operand, 0) == 1) : cone.after(below);
            }
            cones.put(node, cone);
        }
        return cones;
    }

    /** Counts the nodes that have each node as an operand. */
    static Map<Node, Integer> users(List<Node> nodes) {
        Map<Node, Integer> users = new HashMap<>();
        for (Node node : nodes) {
            node.operands().stream().distinct().forEach(operand -> users.merge(operand, 1, Integer::sum));
        }
        return users;
    }

    /** Tells whether the node is an expression of its operands' elements, with no loop of its own. */
    static boolean isInlined(Node node) {
        return switch (node.kind()) {
            case MAP, CAST, BITCAST, SIZE, IOTA, RESHAPE, PERMUTE, EXPAND, SLICE, WINDOW, PAD, GATHER -> true;
            case CONCAT -> node.operands().size() <= FusionPolicy.MOST_FUSED_PIECES;
            default -> false;
        };
    }

    /** Tells whether the node is a constant that kernels hold as a literal. */
    static boolean isLiteral(Node node) {
        return node.kind() == Kind.CONSTANT && node.type().count().is(1);
    }

    /** Returns the work per element of the node itself. */
    static int ownCost(Node node) {
        return switch (node.kind()) {
            case MAP -> {
                Fn fn = node.op(Op.Apply.class).fn();
                if (fn.isElementary() || fn == Fn.FLOOR_DIV || fn == Fn.MOD || fn == Fn.FMOD) {
                    yield ELEMENTARY_COST;
                }
                yield fn == Fn.DIV || fn == Fn.SQRT ? DIVISION_COST : 1;
            }
            case CAST -> isWideConversion(node.operand(0), node.dtype()) ? WIDE_CONVERSION_COST : 1;
            case GATHER -> 2;
            case PAD, CONCAT -> 1;
            default -> 0;
        };
    }

    boolean endsKernel() {
        return endsContraction || endsRow;
    }

    private static boolean isWideConversion(Node operand, DType target) {
        DType source = operand.dtype();
        return source.isInteger() && source.bits() == Long.SIZE && target.isFloat() && operand.kind() != Kind.IOTA;
    }

    private static Cone alone(Node node, boolean endsContraction) {
        Kind kind = node.kind();
        boolean varies = kind == Kind.INPUT
                || kind == Kind.STATE
                || kind == Kind.SIZE
                || kind.isControl()
                || hasDynamicSizes(node)
                || Lists.any(node.results(), Cone::hasDynamicSizes);
        return new Cone(
                ownCost(node),
                isInlined(node) || isLiteral(node) ? 0 : 1,
                endsContraction,
                kind == Kind.REDUCE || kind == Kind.SCAN,
                node.op() instanceof Op.Contract contract && contract.recomputed(),
                !varies,
                kind == Kind.CONSTANT ? node.type().count().constant() : 0);
    }

    private static boolean hasDynamicSizes(Node node) {
        return !node.type().isStatic()
                || (node.op() instanceof Op.Slice slice && !slice.start().isConstant())
                || (node.op() instanceof Op.Pad pad && !pad.before().isConstant())
                || (node.op() instanceof Op.Routine routine
                        && !routine.options().values().stream().allMatch(Size::isConstant));
    }

    private Cone stored() {
        return new Cone(0, 1, false, false, recomputed, constant, largestConstant);
    }

    private Cone over(Cone below, boolean soleUser) {
        return new Cone(
                Math.min(cost + below.cost, SATURATED),
                Math.min(loads + below.loads, SATURATED),
                endsContraction || (soleUser && below.endsContraction),
                endsRow || (soleUser && below.endsRow),
                recomputed || below.recomputed,
                constant && below.constant,
                Math.max(largestConstant, below.largestConstant));
    }

    private Cone after(Cone below) {
        long largest = Math.max(largestConstant, below.largestConstant);
        return new Cone(cost, loads, endsContraction, endsRow, recomputed, constant && below.constant, largest);
    }
}
