package dev.weft.internal.schedule;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.ChainKernel;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel.Shape;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.schedule.Access.Role;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Forms {@link ChainKernel}s. A contraction that is marked as recomputed, and the maps above it, are computed within each
 * contraction or reduction that consumes them. If anything else needs one of them, it is stored like any other node.
 */
final class Chains {
    /** Bounds the left operand's code, in additions as in {@link Cone}. */
    private static final int LEFT_BUDGET = 512;

    private Chains() {}

    /** Tells whether the node can be a chain's last step, given what lies beneath its first operand. */
    static boolean endsChain(Node node, Cone below) {
        if (!below.recomputed() || !isWideFloat(node)) {
            return false;
        }
        if (node.op() instanceof Op.Reduce reduce) {
            return node.rank() > 0
                    && reduce.axes().equals(List.of(node.rank()))
                    && (reduce.combiner() == Combiner.SUM || reduce.combiner() == Combiner.MAX);
        }
        return node.kind() == Kind.CONTRACT && isNarrow(node.dim(-1));
    }

    /** Makes the access's group a chain that ends in its node, and returns the operands' accesses. */
    static Optional<List<Access>> join(Access access) {
        Node node = access.node;
        boolean folds = node.kind() == Kind.REDUCE;
        List<Size> shape = new ArrayList<>(node.shape());
        if (folds) {
            shape.add(Size.ONE);
        }
        Optional<List<Access>> operands = Legality.joinContraction(access, shape);
        operands.ifPresent(joined -> access.group().shape = Shape.CHAIN);
        return operands;
    }

    /** Tells whether the node is needed only as the large matrix of chains and attention, which can all compute it. */
    static boolean canRecompute(Node node, Cone cone, List<Access> accesses) {
        if (Cone.isInlined(node)) {
            return cone.cost() <= LEFT_BUDGET
                    && Lists.any(accesses, Chains::isInLeftOperand)
                    && Lists.all(accesses, access -> isInLeftOperand(access) || isInMask(access));
        }
        return cone.recomputed()
                && isWideFloat(node)
                && isNarrow(node.operand(0).dim(-1))
                && accesses.stream().map(Access::group).distinct().count() == accesses.size()
                && Lists.all(accesses, Chains::canLink);
    }

    /** Makes a contraction a link of its access's chain, and returns the accesses of its factors in m and in k. */
    static List<Access> link(Access access) {
        Group group = access.group();
        List<Index> at = access.site.coordinates();
        Var depth = group.newVariable(access.node.operand(0).dim(-1));
        Access left =
                new Access(access.node.operand(0), access.site.at(Axes.with(at, at.size() - 1, Index.of(depth))), true);
        Access right =
                new Access(access.node.operand(1), access.site.at(Axes.with(at, at.size() - 2, Index.of(depth))), true);
        group.links.add(access);
        group.nests = new ArrayList<>(group.nests);
        group.nests.add(List.of(depth));
        return at.get(at.size() - 2).equals(position(group, 1)) ? List.of(left, right) : List.of(right, left);
    }

    private static boolean canLink(Access access) {
        Group group = access.group();
        return isInLeftOperand(access)
                && group.links.size() < ChainKernel.MAX_LINKS
                && access.node.dtype()
                        == Objects.requireNonNull(group.anchor).node.dtype();
    }

    private static boolean isInLeftOperand(Access access) {
        return access.group().shape == Shape.CHAIN && runsAlong(access, 1, 3);
    }

    private static boolean isInMask(Access access) {
        return access.group().shape == Shape.ATTENTION && runsAlong(access, 1, 2);
    }

    /** Tells whether an operand's last two coordinates are the loops of these nests, in either order, and no other is. */
    private static boolean runsAlong(Access access, int firstNest, int secondNest) {
        Group group = access.group();
        List<Index> at = access.site.coordinates();
        if (access.site.role() != Role.OPERAND || !access.site.guards().isEmpty() || at.size() < 2) {
            return false;
        }
        List<Var> batch = group.nests.get(0);
        List<Index> loops = List.of(position(group, firstNest), position(group, secondNest));
        return !loops.contains(Index.ZERO)
                && at.subList(at.size() - 2, at.size()).containsAll(loops)
                && !Lists.any(at.subList(0, at.size() - 2), index -> index.hasLeaf(leaf -> !batch.contains(leaf)));
    }

    private static Index position(Group group, int nest) {
        return Index.of(group.nests.get(nest).get(0));
    }

    private static boolean isWideFloat(Node node) {
        return node.dtype().isFloat() && !node.dtype().isHalf();
    }

    private static boolean isNarrow(Size width) {
        return width.isConstant() && width.constant() > 0 && width.constant() <= ChainKernel.MAX_WIDTH;
    }
}
