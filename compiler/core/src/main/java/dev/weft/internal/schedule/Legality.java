package dev.weft.internal.schedule;

import dev.weft.internal.graph.AttentionOperands;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Kernel.Shape;
import dev.weft.internal.kernel.Layouts;
import dev.weft.internal.kernel.Part;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.schedule.Access.Role;
import dev.weft.internal.schedule.Access.Site;
import dev.weft.internal.schedule.Group.Output;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decides whether a node with loops of its own can join a group, and reshapes the group when it does.
 *
 * <p>Everything rests on one test: an access <em>covers</em> some loops if their iterations and the node's elements
 * correspond one to one.
 */
final class Legality {
    private Legality() {}

    /** Tells whether the access's group could also store the whole node. */
    static boolean canStore(Access access) {
        Group group = access.group();
        if (!isPlain(access) || group.shape == Shape.SCATTER) {
            return false;
        }
        group.splitLoopsFor(access);
        return covers(access, group.loops) || isOncePerRow(access);
    }

    static boolean isOncePerRow(Access access) {
        Group group = access.group();
        return group.shape == Shape.ROW && covers(access, group.rows());
    }

    /** Makes a reduction, scan or product part of its access's group, and returns its operands' accesses. */
    static Optional<List<Access>> join(Access access) {
        if (!isPlain(access)) {
            return Optional.empty();
        }
        Group group = access.group();
        group.splitLoopsFor(access);
        if (access.node.op() instanceof Op.Reduce reduce) {
            return joinReduction(access, reduce.axes());
        }
        if (group.shape != Shape.POINTWISE) {
            return Optional.empty();
        }
        if (access.node.kind() == Kind.CONVOLVE) {
            return joinConvolution(access);
        }
        return access.node.op() instanceof Op.Scan scan
                ? joinScan(access, scan.axis())
                : joinProduct(access, access.node.shape());
    }

    /** Joins a node as a contraction whose result has this shape. A reduction of the last axis is one of one column. */
    static Optional<List<Access>> joinContraction(Access access, List<Size> shape) {
        if (!isPlain(access) || access.group().shape != Shape.POINTWISE) {
            return Optional.empty();
        }
        access.group().splitLoopsFor(access);
        return joinProduct(access, shape);
    }

    private static Optional<List<Access>> joinReduction(Access access, List<Integer> axes) {
        Group group = access.group();
        Node operand = access.node.operand(0);
        List<Size> reduced = axes.stream().map(operand::dim).toList();
        if (group.shape == Shape.POINTWISE) {
            Set<Part> used = access.position().terms().keySet();
            List<Var> others = moving(group.loops).stream()
                    .filter(loop -> !used.contains(loop))
                    .toList();
            if (!covers(access, group.loops.stream().filter(used::contains).toList())) {
                return Optional.empty();
            } else if (others.isEmpty()) {
                group.outputs.replaceAll(
                        output -> new Output(output.target(), output.position(), output.source(), true));
                List<Var> columns = group.newVariables(reduced);
                group.loops.addAll(columns);
                becomeRowKernel(group, columns, columns);
            } else if (Var.count(others).equals(Size.product(reduced))) {
                becomeRowKernel(group, others, others);
            } else {
                return Optional.empty();
            }
        } else if (!isOncePerRow(access) || !Var.count(group.columns).equals(Size.product(reduced))) {
            return Optional.empty();
        }
        group.reductions++;
        Iterator<Index> along = Layouts.reshape(Index.listOf(group.columns), Var.extents(group.columns), reduced)
                .iterator();
        List<Index> coordinates = new ArrayList<>(access.site.coordinates());
        axes.forEach(axis -> coordinates.add(axis, along.next()));
        return Optional.of(List.of(new Access(operand, access.site.at(coordinates), false)));
    }

    private static Optional<List<Access>> joinScan(Access access, int axis) {
        Group group = access.group();
        Size length = access.node.dim(axis);
        Index along = access.site.coordinates().get(axis);
        List<Var> candidates = length.is(1) ? List.of(group.newVariable(length)) : moving(group.loops);
        for (Var loop : candidates) {
            boolean backwards = !along.equals(Index.of(loop));
            List<Index> forwards = Axes.with(access.site.coordinates(), axis, Index.of(loop));
            if (loop.extent().equals(length)
                    && (!backwards || along.equals(flipped(loop)))
                    && covers(new Access(access.node, access.site.at(forwards), false), group.loops)) {
                Var column = backwards ? group.newVariable(length) : loop;
                if (backwards) {
                    group.replacements.put(loop, flipped(column));
                }
                becomeRowKernel(group, List.of(loop), List.of(column));
                return Optional.of(List.of(new Access(access.node.operand(0), access.site, false)));
            }
        }
        return Optional.empty();
    }

    /** Gives the group loops of this shape, which count through the node's elements as they lie in memory, if its own cover them. */
    private static Optional<List<Var>> takeOver(Access access, List<Size> shape) {
        Group group = access.group();
        return coveringOrder(access, group.loops).map(order -> {
            List<Var> own = group.newVariables(shape);
            Iterator<Index> rebased = Layouts.reshape(Index.listOf(own), shape, Var.extents(order))
                    .iterator();
            order.forEach(loop -> group.replacements.put(loop, rebased.next()));
            group.anchor = access;
            return own;
        });
    }

    private static Optional<List<Access>> joinConvolution(Access access) {
        Group group = access.group();
        Node node = access.node;
        return takeOver(access, group.order.stored(node, node.shape())).map(stored -> {
            List<Var> own = group.order.logical(node, stored);
            Node image = node.operand(0);
            Node weights = node.operand(1);
            List<Var> source = group.newVariables(List.of(image.dim(2), image.dim(3), image.dim(1)));
            List<Size> filter = List.of(weights.dim(2), weights.dim(3), weights.dim(1));
            Var k = group.newVariable(Size.product(filter));
            group.shape = Shape.CONVOLUTION;
            group.nests = Axes.append(List.of(own.get(0), own.get(2), own.get(3), own.get(1), k), source).stream()
                    .map(List::of)
                    .toList();
            List<Index> pixel = Index.listOf(List.of(own.get(0), source.get(2), source.get(0), source.get(1)));
            List<Index> tap = Layouts.unflatten(Index.of(k), filter);
            List<Index> weight = List.of(Index.of(own.get(1)), tap.get(2), tap.get(0), tap.get(1));
            return List.of(
                    new Access(image, new Site(group, Role.OPERAND, pixel, List.of()), true),
                    new Access(weights, new Site(group, Role.RIGHT_OPERAND, weight, List.of()), true));
        });
    }

    private static Optional<List<Access>> joinProduct(Access access, List<Size> shape) {
        Group group = access.group();
        Node node = access.node;
        List<Var> own = takeOver(access, shape).orElse(null);
        if (own == null) {
            return Optional.empty();
        }
        List<Var> batch = own.subList(0, shape.size() - 2);
        Var m = own.get(batch.size());
        Var last = own.get(batch.size() + 1);
        Var depth = group.newVariable(node.operand(0).dim(-1));
        if (node.kind() != Kind.ATTENTION) {
            group.shape = Shape.CONTRACTION;
            group.nests = List.of(batch, List.of(m), List.of(last), List.of(depth));
            Access left = matrix(access, 0, Role.OPERAND, m, depth);
            return Optional.of(
                    node.kind() == Kind.REDUCE
                            ? List.of(left)
                            : List.of(left, matrix(access, 1, Role.RIGHT_OPERAND, depth, last)));
        }
        Var n = group.newVariable(node.operand(1).dim(-2));
        group.shape = Shape.ATTENTION;
        group.nests = List.of(batch, List.of(m), List.of(n), List.of(depth), List.of(last));
        Var[][] axes = {{m, depth}, {n, depth}, {n, last}, {m, n}};
        int matrices = AttentionOperands.of(node.operands()).mask() == null ? 3 : 4;
        // The ends of a range of keys have a single column.
        Var only = group.newVariable(Size.ONE);
        group.replacements.put(only, Index.ZERO);
        return Optional.of(IntStream.range(0, node.operands().size())
                .mapToObj(i -> i < matrices
                        ? matrix(access, i, Role.OPERAND, axes[i][0], axes[i][1])
                        : matrix(access, i, Role.OPERAND, m, only))
                .toList());
    }

    /** Returns the access of an operand that has the group's batch axes and then the two given ones. */
    private static Access matrix(Access product, int operand, Role role, Var row, Var column) {
        List<Var> loops = new ArrayList<>(product.group().nests.get(0));
        loops.addAll(List.of(row, column));
        return new Access(
                product.node.operand(operand), new Site(product.group(), role, Index.listOf(loops), List.of()), true);
    }

    private static void becomeRowKernel(Group group, List<Var> columns, List<Var> finalColumns) {
        group.shape = Shape.ROW;
        group.columns = columns;
        group.nests = List.of(group.rows(), finalColumns);
    }

    private static Index flipped(Var loop) {
        return Index.of(loop).negate().plus(loop.extent().minus(1));
    }

    private static boolean isPlain(Access access) {
        return access.site.role() == Role.BODY && access.site.guards().isEmpty();
    }

    private static boolean covers(Access access, Collection<Var> loops) {
        return coveringOrder(access, loops).isPresent();
    }

    /** Returns the loops, outermost first, in the order in which they count through the node's elements. */
    private static Optional<List<Var>> coveringOrder(Access access, Collection<Var> loops) {
        Index position = access.position();
        List<Var> remaining = moving(loops);
        if (!position.offset().is(0) || position.terms().size() != remaining.size()) {
            return Optional.empty();
        }
        List<Var> order = new ArrayList<>();
        Map<Size, List<Var>> byWeight = remaining.stream().collect(Collectors.groupingBy(position::weight));
        Size stride = Size.ONE;
        while (order.size() < remaining.size()) {
            List<Var> next = byWeight.getOrDefault(stride, List.of());
            if (next.size() != 1 || stride.is(0)) {
                return Optional.empty();
            }
            order.add(0, next.get(0));
            stride = stride.times(next.get(0).extent());
        }
        return stride.equals(access.node.type().count()) ? Optional.of(order) : Optional.empty();
    }

    private static List<Var> moving(Collection<Var> loops) {
        return loops.stream().filter(loop -> !loop.extent().is(1)).toList();
    }
}
