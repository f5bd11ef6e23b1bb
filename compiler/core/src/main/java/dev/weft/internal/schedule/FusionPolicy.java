package dev.weft.internal.schedule;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel.Shape;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.schedule.Access.Role;
import dev.weft.internal.size.Size;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** The cost model: says when a legal fusion would not pay. Budgets are in additions per element, as in {@link Cone}. */
final class FusionPolicy {
    /** A fused concat evaluates every piece for every element, so longer ones are written piece by piece. */
    static final int MOST_FUSED_PIECES = 8;

    /** Work that is cheaper than the memory traffic of storing its result. */
    private static final int TRIVIAL_COST = 4;

    /** What may be redone for an element that needs no loads, or that one kernel needs in several places. */
    private static final int REPEAT_BUDGET = 40;

    private static final int ONCE_A_ROW_BUDGET = 128;

    /** What storing an element and loading it again costs, and what a further launch does. */
    private static final int STORE_COST = 8;

    private static final int LAUNCH_COST = 20_000;

    /** What a dynamic dimension is taken to be. */
    private static final int TYPICAL_LENGTH = 32;

    /** What may be redone each time a contraction fetches a tile of an operand. */
    private static final int OPERAND_BUDGET = 8;

    // Limits on one kernel, which keep its compile time and its argument list bounded.
    private static final int KERNEL_COST = 4096;
    private static final int KERNEL_ACCESSES = 1024;
    private static final int KERNEL_BUFFERS = 48;
    private static final int KERNEL_REDUCTIONS = 12;
    private static final int INDEX_DIVISIONS = 40;
    private static final int INDEX_GUARDS = 16;

    /** A small operand that is read this often is worth transposing first. */
    private static final int REPEATS_WORTH_A_TRANSPOSE = 16;

    private static final Size SMALL_OPERAND = Size.of(1 << 16);

    private final StorageOrder order;
    private final Map<Node, Cone> cones;

    /** The nodes over which overlapping windows slide. */
    private final Set<Node> windowed = new HashSet<>();

    /** The nodes that are one cheap step from a node with other users. Storing that one serves them all. */
    private final Set<Node> besideShared = new HashSet<>();

    /** For each map that is a function of a single other node, that node. */
    private final Map<Node, Node> arguments = new HashMap<>();

    private final Set<Node> widenedWeights;

    FusionPolicy(List<Node> nodes, StorageOrder order, Epilogues epilogues) {
        this.order = order;
        this.cones = Cone.ofAll(nodes, epilogues, order.concats());
        this.widenedWeights = WidenedWeights.among(nodes, this::cone);
        Map<Node, Integer> users = Cone.users(nodes);
        for (Node node : nodes) {
            noteArgument(node);
            if (node.kind() == Kind.MAP && Cone.ownCost(node) == 1) {
                List<Node> loaded = node.operands().stream()
                        .distinct()
                        .filter(x -> cone(x).loads() > 0)
                        .toList();
                if (loaded.size() == 1
                        && loaded.get(0).dtype() == node.dtype()
                        && users.getOrDefault(loaded.get(0), 0) > 1
                        && !besideShared.contains(loaded.get(0))) {
                    besideShared.add(node);
                }
            }
            if (node.kind() == Kind.CONVOLVE
                    || (node.op() instanceof Op.Window window && OperandSites.overlaps(window))) {
                Node source = node.operand(0);
                while (source.kind() == Kind.WINDOW || source.kind() == Kind.RESHAPE) {
                    source = source.operand(0);
                }
                windowed.add(source);
            }
        }
    }

    Cone cone(Node node) {
        return Objects.requireNonNull(cones.get(node));
    }

    /** Says why a map or view should not be computed anew at each of its accesses. */
    Optional<Refusal> refuseInlining(Node node, List<Access> accesses) {
        Cone cone = cone(node);
        for (Access access : accesses) {
            if (isTooComplex(access.site)) {
                return Optional.of(Refusal.INDEX_TOO_COMPLEX);
            }
            // A contraction fetches such an element once for each tap, so even padding is better done beforehand.
            if (windowed.contains(node) && access.site.role() != Role.BODY && cone.cost() > 0) {
                return Optional.of(Refusal.REPEATED);
            }
            if (isBetterStoredInOrder(access)) {
                return Optional.of(Refusal.EPILOGUE);
            }
            if (isBetterTransposedFirst(access)) {
                return Optional.of(Refusal.REPEATED);
            }
            if (node.kind().isPureView()
                    || cone.cost() == 0
                    || padsWholeSweeps(node)
                    || widenedWeights.contains(node)) {
                continue;
            }
            // Under a pad or concat the product must be stored anyway, and its epilogue does this work at no further
            // cost in memory.
            if (cone.endsContraction() && !access.site.guards().isEmpty()) {
                return Optional.of(Refusal.PIECE);
            }
            if (isBetterComputedOnce(access)) {
                return Optional.of(Refusal.CONSTANT);
            }
            boolean trivial = cone.loads() == 0 ? cone.cost() <= REPEAT_BUDGET : isTrivial(cone);
            if (isFull(access.group()) && !(trivial && cone.loads() == 0)) {
                return Optional.of(Refusal.KERNEL_FULL);
            }
            if (!trivial
                    && accesses.size() > 1
                    && !besideShared.contains(node)
                    && !followsFromWhatIsRead(node, accesses)
                    && !isCheapWithinOneKernel(node, cone, accesses)) {
                return Optional.of(Refusal.SHARED);
            }
            if (!trivial
                    && access.site.role() == Role.BODY
                    && !access.site.guards().isEmpty()
                    && !cone.endsRow()
                    && repaysStoring(node, cone, evaluations(access))) {
                return Optional.of(Refusal.REPEATED);
            }
            if (!trivial && access.repeated) {
                boolean operand = access.site.role() != Role.BODY;
                if (cone.endsContraction() || (operand && cone.endsRow())) {
                    return Optional.of(Refusal.EPILOGUE);
                }
                if (operand ? cone.cost() > OPERAND_BUDGET : isCheaperStored(access, cone)) {
                    return Optional.of(Refusal.REPEATED);
                }
            }
        }
        return Optional.empty();
    }

    /** Says why a node should not be computed, once, by the kernel of this access. */
    Optional<Refusal> refuseJoining(Access access) {
        Group group = access.group();
        Cone cone = cone(access.node);
        if (isFull(group)) {
            return Optional.of(Refusal.KERNEL_FULL);
        }
        if (cone.constant() && !cone(group.root).constant()) {
            return Optional.of(Refusal.CONSTANT);
        }
        if (cone.endsContraction() && group.shape != Shape.POINTWISE) {
            return Optional.of(Refusal.SHAPE_TAKEN);
        }
        if (group.shape == Shape.ROW && Cone.isInlined(access.node) && endsOtherRows(access.node, group)) {
            return Optional.of(Refusal.SHAPE_TAKEN);
        }
        return Optional.empty();
    }

    /** Tells whether a reduction beneath a node could share a kernel of the node's own, but not this one. */
    private boolean endsOtherRows(Node node, Group group) {
        Node end = node;
        while (Cone.isInlined(end) && cone(end).endsRow()) {
            end = Lists.filter(end.operands(), operand -> cone(operand).endsRow())
                    .get(0);
        }
        return end.op() instanceof Op.Reduce reduce
                && !Size.product(Lists.map(reduce.axes(), end.operand(0)::dim)).equals(Var.count(group.columns));
    }

    /** An epilogue stores its rows anywhere for free, where an operand that merges moved axes is fetched in bits. */
    private boolean isBetterStoredInOrder(Access access) {
        return access.node.op() instanceof Op.Permute permute
                && permute.axes().get(access.node.rank() - 1) == access.node.rank() - 1
                && access.site.role() != Role.BODY
                && cone(access.node).endsContraction()
                && access.site.coordinates().get(access.node.rank() - 1).divisions() > 0;
    }

    /** A depthwise convolution's filters are such an operand: every position reads them across the channels. */
    private boolean isBetterTransposedFirst(Access access) {
        Node node = access.node;
        if (!(node.op() instanceof Op.Permute permute) || !access.repeated || access.site.role() != Role.BODY) {
            return false;
        }
        Size count = node.type().count();
        return count.isAtMost(SMALL_OPERAND)
                && cone(node).loads() > 0
                && order.columnAxis(node).isEmpty()
                && !Var.count(access.group().loops).isAtMost(count.times(REPEATS_WORTH_A_TRANSPOSE))
                && permute.axes().get(lastMovingAxis(node)) != lastMovingAxis(node.operand(0));
    }

    private static int lastMovingAxis(Node node) {
        int axis = node.rank() - 1;
        while (axis > 0 && node.dim(axis).is(1)) {
            axis--;
        }
        return axis;
    }

    /** Padding across the axis of the sweeps is decided once for each sweep, so it costs no more than a view. */
    private boolean padsWholeSweeps(Node node) {
        return node.op() instanceof Op.Pad pad
                && order.columnAxis(node).filter(axis -> axis != pad.axis()).isPresent();
    }

    private boolean isBetterComputedOnce(Access access) {
        Cone cone = cone(access.node);
        if (!cone.constant() || cone(access.group().root).constant() || cone.loads() == 0) {
            return false;
        }
        // A constant right operand is packed once anyway, and computing a broadcast once would only enlarge it.
        boolean packed = access.site.role() == Role.RIGHT_OPERAND && cone.cost() <= OPERAND_BUDGET;
        return !packed && access.node.type().count().isAtMost(Size.of(cone.largestConstant()));
    }

    private void noteArgument(Node node) {
        List<Node> sources =
                Lists.distinct(Lists.map(Lists.filter(node.operands(), x -> cone(x).loads() > 0), this::argumentOf));
        if (node.kind() == Kind.MAP && sources.size() == 1) {
            arguments.put(node, sources.get(0));
        }
    }

    private Node argumentOf(Node node) {
        return arguments.getOrDefault(node, node);
    }

    /**
     * Tells whether each of several kernels needs the argument of a modest function anyway, as an activation and its gradient do.
     * Applying the function again then takes less time than a trip to memory, and none of the room.
     */
    private boolean followsFromWhatIsRead(Node node, List<Access> accesses) {
        Node argument = argumentOf(node);
        return argument != node
                && cone(node).cost() - cone(argument).cost() <= REPEAT_BUDGET
                && accesses.stream().map(Access::group).distinct().count() == accesses.size()
                && Lists.all(
                        accesses,
                        access -> access.site.role() == Role.BODY
                                && !access.repeated
                                && access.group().frontier.stream()
                                        .anyMatch(other -> other != node && argumentOf(other) == argument));
    }

    private static boolean isTrivial(Cone cone) {
        return cone.loads() == 1 && cone.cost() <= TRIVIAL_COST && !cone.endsKernel();
    }

    private static boolean isCheapWithinOneKernel(Node node, Cone cone, List<Access> accesses) {
        Group group = accesses.get(0).group();
        return !cone.endsKernel()
                && (long) cone.cost() * (accesses.size() - 1) <= REPEAT_BUDGET
                && accesses.stream().allMatch(access -> access.group() == group)
                && !repaysStoring(
                        node,
                        cone,
                        accesses.stream().mapToDouble(FusionPolicy::evaluations).sum());
    }

    private static boolean isCheaperStored(Access access, Cone cone) {
        boolean slides = access.site.coordinates().stream()
                .anyMatch(index -> index.terms().size() > 1);
        if (cone.endsRow() && !slides) {
            // It joins the row kernel, which computes it once for each row whatever the order of the loops.
            return cone.cost() > ONCE_A_ROW_BUDGET;
        }
        return repaysStoring(access.node, cone, evaluations(access));
    }

    /** Compares computing the node so many times with computing it once for each of its elements. */
    private static boolean repaysStoring(Node node, Cone cone, double evaluations) {
        double elements = typical(node.type().count());
        return cone.cost() * (evaluations - elements) > STORE_COST * elements + LAUNCH_COST;
    }

    /** What does not change in a pointwise or row kernel's innermost loop is computed outside it. */
    private static double evaluations(Access access) {
        List<Var> loops = access.group().loops;
        List<Index> coordinates = access.site.coordinates();
        boolean gathered = coordinates.stream().anyMatch(index -> index.hasLeaf(leaf -> !loops.contains(leaf)));
        double count = 1;
        double sinceLastUsed = 1;
        for (Var loop : loops) {
            sinceLastUsed *= typical(loop.extent());
            if (gathered || coordinates.stream().anyMatch(index -> index.hasLeaf(loop::equals))) {
                count *= sinceLastUsed;
                sinceLastUsed = 1;
            }
        }
        return count;
    }

    private static double typical(Size size) {
        return (double) size.evaluate(name -> TYPICAL_LENGTH);
    }

    private static boolean isFull(Group group) {
        return group.cost >= KERNEL_COST
                || group.accesses.size() >= KERNEL_ACCESSES
                || group.frontier.size() + group.outputs.size() >= KERNEL_BUFFERS
                || group.reductions >= KERNEL_REDUCTIONS;
    }

    private static boolean isTooComplex(Access.Site site) {
        return site.guards().size() > INDEX_GUARDS
                || site.coordinates().stream().mapToInt(Index::divisions).sum() > INDEX_DIVISIONS;
    }
}
