package dev.weft.internal.schedule;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.kernel.Index;
import dev.weft.internal.kernel.Layouts;
import dev.weft.internal.kernel.Var;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.schedule.Access.Site;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;

/** Maps an access of a map or view to the accesses of its operands. This is where views become indices. */
final class OperandSites {
    private OperandSites() {}

    static List<Access> of(Access access) {
        Node node = access.node;
        Site site = access.site;
        List<Index> at = site.coordinates();
        return switch (node.kind()) {
            case RESHAPE ->
                through(
                        access,
                        Layouts.reshape(at, node.shape(), node.operand(0).shape()),
                        false);
            case PERMUTE -> through(access, permute(node.op(Op.Permute.class), at), false);
            case EXPAND -> through(access, expand(node.operand(0), at), true);
            case SLICE -> {
                Op.Slice slice = node.op(Op.Slice.class);
                Index position =
                        at.get(slice.axis()).times(Size.of(slice.step())).plus(slice.start());
                yield through(access, Axes.with(at, slice.axis(), position), false);
            }
            case WINDOW -> window(access, node.op(Op.Window.class));
            case PAD -> List.of(piece(access, 0), new Access(node.operand(1), site.at(List.of()), true));
            case CONCAT -> {
                List<Access> pieces = new ArrayList<>();
                for (int i = 0; i < node.operands().size(); i++) {
                    pieces.add(piece(access, i));
                }
                yield pieces;
            }
            case GATHER -> gather(access, node.op(Op.Gather.class).axis());
            default -> Lists.map(node.operands(), operand -> new Access(operand, site, access.repeated));
        };
    }

    /** Returns the two indices that are zero or more where an access of a pad or concat falls within an operand. */
    static List<Index> withinPiece(Access access, int piece) {
        int axis = joinedAxis(access.node);
        Index position = access.site
                .coordinates()
                .get(axis)
                .plus(start(access.node, piece).negate());
        Size length = access.node.operand(piece).dim(axis);
        return List.of(position, position.negate().plus(length.minus(1)));
    }

    static boolean overlaps(Op.Window window) {
        return window.dilation() > 1 || !window.size().isAtMost(Size.of(window.stride()));
    }

    private static Access piece(Access access, int piece) {
        Site site = access.site;
        List<Index> bounds = withinPiece(access, piece);
        List<Index> guards = new ArrayList<>(site.guards());
        bounds.stream().filter(bound -> !bound.isNonNegative()).forEach(guards::add);
        List<Index> coordinates = Axes.with(site.coordinates(), joinedAxis(access.node), bounds.get(0));
        return new Access(
                access.node.operand(piece), new Site(site.group(), site.role(), coordinates, guards), access.repeated);
    }

    private static int joinedAxis(Node node) {
        return node.op() instanceof Op.Pad pad
                ? pad.axis()
                : node.op(Op.Concat.class).axis();
    }

    private static Size start(Node node, int piece) {
        if (node.op() instanceof Op.Pad pad) {
            return pad.before();
        }
        return node.operands().subList(0, piece).stream()
                .map(earlier -> earlier.dim(joinedAxis(node)))
                .reduce(Size.ZERO, Size::plus);
    }

    private static List<Access> through(Access access, List<Index> coordinates, boolean repeats) {
        return List.of(new Access(access.node.operand(0), access.site.at(coordinates), access.repeated || repeats));
    }

    private static List<Index> permute(Op.Permute permute, List<Index> at) {
        List<Index> source = new ArrayList<>(at);
        for (int axis = 0; axis < at.size(); axis++) {
            source.set(permute.axes().get(axis), at.get(axis));
        }
        return source;
    }

    private static List<Index> expand(Node operand, List<Index> at) {
        List<Index> source = new ArrayList<>();
        for (int axis = 0; axis < at.size(); axis++) {
            source.add(operand.dim(axis).is(1) ? Index.ZERO : at.get(axis));
        }
        return source;
    }

    private static List<Access> window(Access access, Op.Window window) {
        List<Index> at = access.site.coordinates();
        Index tap = at.get(at.size() - 1).times(Size.of(window.dilation()));
        Index position = at.get(window.axis()).times(Size.of(window.stride())).plus(tap);
        return through(access, Axes.with(at.subList(0, at.size() - 1), window.axis(), position), overlaps(window));
    }

    private static List<Access> gather(Access access, int axis) {
        Node data = access.node.operand(0);
        Site site = access.site;
        Var lookup = site.group().newVariable(data.dim(axis));
        access.lookup = lookup;
        // No index is right for an empty axis, so clamping cannot keep the load inside the buffer.
        List<Index> guards = new ArrayList<>(site.guards());
        if (!Size.ONE.isAtMost(data.dim(axis))) {
            guards.add(Index.of(data.dim(axis).minus(1)));
        }
        Site dataSite =
                new Site(site.group(), site.role(), Axes.with(site.coordinates(), axis, Index.of(lookup)), guards);
        return List.of(new Access(data, dataSite, true), new Access(access.node.operand(1), site, access.repeated));
    }
}
