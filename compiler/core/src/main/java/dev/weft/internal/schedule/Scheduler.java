package dev.weft.internal.schedule;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.Layouts;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.schedule.Access.Site;
import dev.weft.internal.schedule.Group.Output;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Fuses a graph into kernels in one walk from its roots to its inputs.
 *
 * <p>When the walk reaches a node, all its users are placed, so it is known at which coordinates each kernel needs it.
 * The node is then computed at each such access, or computed and stored by the earliest of those kernels, or given a
 * kernel of its own. {@link Legality} says what is possible and {@link FusionPolicy} what pays.
 */
public final class Scheduler {
    private final Set<Node> roots;

    /** The pieces that must be computed into the buffer of a concat. */
    private final Set<Node> wanted = new HashSet<>();

    private final StorageOrder order;
    private final FusionPolicy policy;
    private final Map<Node, List<Access>> pending = new HashMap<>();
    private final List<Group> groups = new ArrayList<>();
    private final Map<Node, Refusal> refusals = new LinkedHashMap<>();

    private Scheduler(List<Node> nodes, List<Node> roots) {
        this.roots = new HashSet<>(roots);
        for (Node node : nodes) {
            if (node.kind().hasResults()) {
                // The rest of the compiler knows nothing of these buffers' layout, as it knows nothing of an output's.
                node.operands()
                        .forEach(operand -> this.roots.add(Value.flat(operand).node()));
                this.roots.addAll(node.results());
            }
        }
        Epilogues epilogues = new Epilogues(nodes);
        this.order = new StorageOrder(nodes, this.roots, epilogues);
        this.policy = new FusionPolicy(nodes, order, epilogues);
    }

    /** Schedules a graph from which the passes have removed whatever no kernel shape expresses. */
    public static Schedule schedule(IrGraph graph) {
        List<Node> nodes = graph.nodes();
        Scheduler scheduler = new Scheduler(nodes, graph.roots());
        for (int i = nodes.size() - 1; i >= 0; i--) {
            scheduler.place(nodes.get(i));
        }
        Map<String, Kernel> distinct = new HashMap<>();
        List<Work> steps = new ArrayList<>();
        for (int i = scheduler.groups.size() - 1; i >= 0; i--) {
            Group group = scheduler.groups.get(i);
            if (group.root.kind().isControl()) {
                steps.add(new ControlStep(group.root));
                continue;
            }
            boolean once = scheduler.policy.cone(group.root).constant();
            steps.add(
                    group.shape == Kernel.Shape.ROUTINE
                            ? RoutineSteps.assemble(group.root, once, distinct)
                            : StepAssembler.assemble(group, once, distinct));
        }
        return new Schedule(List.copyOf(steps), Collections.unmodifiableMap(scheduler.refusals));
    }

    private void place(Node node) {
        List<Access> accesses = takeDistinctAccesses(node);
        if (node.kind().hasResults()) {
            placeWhole(node);
            return;
        }
        if (accesses.isEmpty() && !roots.contains(node) && !wanted.contains(node)) {
            return;
        }
        if (new Value(node).origin() != Value.Origin.COMPUTED || node.kind() == Kind.RESULT) {
            return;
        }
        if (node.type().count().is(0)) {
            storeNothing(node);
        } else if (order.concats().isAssembled(node)) {
            placePieces(node);
        } else if (order.concats().isHeld(node) && (Cone.isInlined(node) || node.kind() != Kind.CONCAT)) {
            placeHeld(node);
        } else if (!roots.contains(node) && Chains.canRecompute(node, policy.cone(node), accesses)) {
            accesses.forEach(
                    access -> compute(access, Cone.isInlined(node) ? OperandSites.of(access) : Chains.link(access)));
        } else if (Cone.isInlined(node)) {
            placeExpression(node, accesses);
        } else {
            switch (node.kind()) {
                case REDUCE, SCAN, CONTRACT, CONVOLVE, ATTENTION -> placeLoop(node, accesses);
                case SCATTER -> placeScatter(node);
                case CONCAT -> placePieces(node);
                default -> throw new IllegalStateException("the passes should have removed " + node);
            }
        }
    }

    private void placeExpression(Node node, List<Access> accesses) {
        Optional<Refusal> refusal = policy.refuseInlining(node, Lists.filter(accesses, access -> !access.isWhole()));
        if (refusal.isEmpty() && !roots.contains(node)) {
            accesses.forEach(access -> compute(access, OperandSites.of(access)));
            return;
        }
        Access host = earliest(accesses)
                .filter(access -> refusal.orElse(Refusal.SHARED) == Refusal.SHARED)
                .filter(access -> policy.refuseJoining(access).isEmpty() && Legality.canStore(access))
                .orElse(null);
        if (host == null) {
            refuse(node, accesses, refusal.orElse(Refusal.SHARED));
            host = besideOtherScalars(node, accesses).orElseGet(() -> ownGroup(node));
        }
        store(host);
        compute(host, OperandSites.of(host));
    }

    private void placeLoop(Node node, List<Access> accesses) {
        Optional<Access> user = earliest(accesses);
        Optional<Refusal> refusal = user.isEmpty() ? Optional.of(Refusal.SHARED) : policy.refuseJoining(user.get());
        Access host = null;
        Optional<List<Access>> operands = Optional.empty();
        if (refusal.isEmpty()) {
            host = user.orElseThrow();
            operands = join(host);
        }
        boolean fused = operands.isPresent();
        if (host == null || !fused) {
            refuse(node, accesses, refusal.orElse(Refusal.LOOPS_DIFFER));
            host = ownGroup(node);
            operands = join(host);
        }
        if (!fused || accesses.size() > 1 || roots.contains(node)) {
            store(host);
        }
        compute(host, operands.orElseThrow());
    }

    /** A kernel of its own runs before all that read the holder, which the kernel of another user need not. */
    private void placeHeld(Node node) {
        refusals.put(node, Refusal.IN_PLACE);
        Access host = ownGroup(node);
        List<Access> operands =
                Cone.isInlined(node) ? OperandSites.of(host) : join(host).orElseThrow();
        store(host);
        compute(host, operands);
    }

    private Optional<List<Access>> join(Access access) {
        Node node = access.node;
        return Chains.endsChain(node, policy.cone(node.operand(0))) ? Chains.join(access) : Legality.join(access);
    }

    /** Nothing joins such a group, and its accesses have the operands stored before it runs. */
    private void placeWhole(Node node) {
        Group group = newGroup(node, List.of());
        group.shape = Kernel.Shape.ROUTINE;
        for (Node operand : node.operands()) {
            need(new Access(
                    Value.flat(operand).node(), new Site(group, Access.Role.WHOLE, List.of(), List.of()), false));
        }
    }

    /** A scatter is a launch that copies the data, and then one that applies the updates. */
    private void placeScatter(Node node) {
        int axis = node.op(Op.Scatter.class).axis();
        refusals.put(node, Refusal.WRITES_IN_PARTS);
        // No index is right for an empty axis, so then there must be no updates at all.
        List<Size> extents = new ArrayList<>(node.operand(1).shape());
        extents.set(axis, extents.get(axis).times(node.dim(axis).min(Size.ONE)));
        Group group = newGroup(node, extents);
        Site site = group.ownSite();
        Var lookup = group.newVariable(node.dim(axis));
        List<Var> lanes = new ArrayList<>(group.loops);
        Var sequence = lanes.remove(axis);
        group.shape = Kernel.Shape.SCATTER;
        group.nests = List.of(lanes, List.of(sequence));
        group.anchor = need(new Access(node.operand(1), site, false));
        group.scatterPosition = lookup;
        Index position = Layouts.flatten(Axes.with(site.coordinates(), axis, Index.of(lookup)), node.shape());
        group.outputs.add(new Output(node, position, need(new Access(node.operand(2), site, false)), false));

        Group copy = newGroup(node, node.shape());
        Access data = need(new Access(node.operand(0), copy.ownSite(), false));
        copy.outputs.add(new Output(node, Layouts.flatten(copy.loops), data, false));
    }

    private void placePieces(Node node) {
        int axis = node.op(Op.Concat.class).axis();
        refusals.put(node, Refusal.WRITES_IN_PARTS);
        Size start = Size.ZERO;
        for (Node piece : node.operands()) {
            if (order.concats().isHeld(piece)) {
                wanted.add(piece);
            } else {
                Group group = newGroup(node, order.stored(node, piece.shape()));
                Site own = group.ownSite();
                Site site = own.at(order.logical(node, own.coordinates()));
                Index along = site.coordinates().get(axis).plus(group.argument(start));
                Index position = order.address(node, Axes.with(site.coordinates(), axis, along));
                group.outputs.add(new Output(node, position, need(new Access(piece, site, false)), false));
            }
            start = start.plus(piece.dim(axis));
        }
    }

    /** Gives an empty value a launch of no iterations, so that every computed value has a step that writes it. */
    private void storeNothing(Node node) {
        if (roots.contains(node)) {
            store(ownGroup(node));
        }
    }

    /** A launch costs far more than a scalar, so scalars share the earliest kernel if it runs before all their users. */
    private Optional<Access> besideOtherScalars(Node node, List<Access> accesses) {
        if (node.rank() > 0 || groups.isEmpty()) {
            return Optional.empty();
        }
        Group group = groups.get(groups.size() - 1);
        if (group.shape != Kernel.Shape.POINTWISE
                || group.root.rank() > 0
                || policy.cone(group.root).constant() != policy.cone(node).constant()
                || accesses.stream().anyMatch(user -> user.group() == group)) {
            return Optional.empty();
        }
        Access access = new Access(node, group.ownSite(), false);
        if (policy.refuseJoining(access).isPresent()) {
            return Optional.empty();
        }
        group.accesses.add(access);
        return Optional.of(access);
    }

    private Access ownGroup(Node node) {
        Group group = newGroup(node, order.stored(node, node.shape()));
        Site site = group.ownSite();
        Access access = new Access(node, site.at(order.logical(node, site.coordinates())), false);
        group.accesses.add(access);
        return access;
    }

    private Group newGroup(Node root, List<Size> extents) {
        Group group = new Group(groups.size(), root, extents, order);
        groups.add(group);
        return group;
    }

    private void refuse(Node node, List<Access> accesses, Refusal refusal) {
        if (!accesses.isEmpty()) {
            refusals.put(node, Lists.any(accesses, Access::isWhole) ? Refusal.NEEDED_WHOLE : refusal);
        }
    }

    private static void store(Access access) {
        boolean oncePerRow = Legality.isOncePerRow(access);
        access.group().outputs.add(new Output(access.node, access.address(), access, oncePerRow));
    }

    private void compute(Access access, List<Access> operands) {
        access.operands = operands;
        access.group().cost += Cone.ownCost(access.node);
        access.group().frontier.remove(access.node);
        operands.forEach(this::need);
    }

    private Access need(Access access) {
        pending.computeIfAbsent(access.node, unused -> new ArrayList<>()).add(access);
        if (policy.cone(access.node).loads() > 0) {
            access.group().frontier.add(access.node);
        }
        return access;
    }

    private List<Access> takeDistinctAccesses(Node node) {
        Map<Site, Access> distinct = new LinkedHashMap<>();
        for (Access access : pending.getOrDefault(node, List.of())) {
            access.site = access.group().current(access.site);
            Access twin = distinct.putIfAbsent(access.site, access);
            if (twin == null) {
                access.group().accesses.add(access);
            } else {
                access.twin = twin;
                twin.repeated &= access.repeated;
            }
        }
        pending.remove(node);
        return List.copyOf(distinct.values());
    }

    /** Returns the access of the kernel that runs first, if that kernel has only one. */
    private static Optional<Access> earliest(List<Access> accesses) {
        return accesses.stream()
                .max(Comparator.comparingInt(access -> access.group().number))
                .filter(first ->
                        accesses.stream().noneMatch(other -> other != first && other.group() == first.group()));
    }
}
