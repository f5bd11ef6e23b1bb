package dev.weft.internal.pass;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Merges stacked views, and moves expansions outwards so that work is done before its result is repeated. */
final class ViewRules {
    /** Steps are multiplied only below this, where the product cannot overflow. */
    private static final long MAX_MERGED_STEP = 1 << 20;

    static final List<Rule> ALL = List.of(
            Rule.on(Kind.STOP_GRADIENT, "gradients have been taken", (b, node) -> node.operand(0)),
            new Rule(
                    "a view of one repeated element repeats it",
                    EnumSet.of(Kind.RESHAPE, Kind.PERMUTE, Kind.SLICE, Kind.WINDOW),
                    ViewRules::viewOfOneElement),
            Rule.on(Kind.RESHAPE, "merge reshapes", ViewRules::mergeReshapes),
            Rule.on(Kind.RESHAPE, "expand after adding or dropping axes of size 1", ViewRules::reshapeBeforeExpanding),
            Rule.on(Kind.PERMUTE, "moving axes of size 1 is a reshape", ViewRules::permuteAsReshape),
            Rule.on(Kind.PERMUTE, "merge permutations", ViewRules::mergePermutations),
            Rule.on(Kind.PERMUTE, "expand after permuting", ViewRules::permuteBeforeExpanding),
            Rule.on(
                    Kind.EXPAND,
                    "merge expansions",
                    (b, node) -> b.expand(Splats.unexpanded(node.operand(0)), node.shape())),
            Rule.on(Kind.SLICE, "merge slices", ViewRules::mergeSlices),
            Rule.on(Kind.SLICE, "expand after slicing", ViewRules::sliceBeforeExpanding),
            Rule.on(Kind.SLICE, "a slice of one piece skips the concat", ViewRules::sliceOfPiece),
            Rule.on(Kind.CONCAT, "neighbouring slices are one", ViewRules::joinSlices),
            Rule.on(Kind.PAD, "drop empty padding", ViewRules::dropEmptyPadding),
            new Rule(
                    "expand after mapping",
                    EnumSet.of(Kind.MAP, Kind.CAST, Kind.BITCAST),
                    ViewRules::mapBeforeExpanding));

    private ViewRules() {}

    private static @Nullable Node viewOfOneElement(GraphBuilder builder, Node node) {
        Node source = Splats.unexpanded(node.operand(0));
        if (source == node.operand(0) || !withoutOnes(source.shape()).isEmpty()) {
            return null;
        }
        return builder.expand(builder.reshape(source, Collections.nCopies(node.rank(), Size.ONE)), node.shape());
    }

    private static Node mergeReshapes(GraphBuilder builder, Node node) {
        Node x = node.operand(0);
        return builder.reshape(x.kind() == Kind.RESHAPE ? x.operand(0) : x, node.shape());
    }

    private static @Nullable Node reshapeBeforeExpanding(GraphBuilder builder, Node node) {
        Node x = node.operand(0);
        if (x.kind() != Kind.EXPAND || !withoutOnes(x.shape()).equals(withoutOnes(node.shape()))) {
            return null;
        }
        Iterator<Size> stored = IntStream.range(0, x.rank())
                .filter(axis -> !x.dim(axis).is(1))
                .mapToObj(x.operand(0)::dim)
                .iterator();
        List<Size> shape = new ArrayList<>(node.shape());
        shape.replaceAll(length -> length.is(1) ? length : stored.next());
        return builder.expand(builder.reshape(x.operand(0), shape), node.shape());
    }

    private static @Nullable Node permuteAsReshape(GraphBuilder builder, Node node) {
        Node x = node.operand(0);
        List<Integer> moved = Lists.filter(
                node.op(Op.Permute.class).axes(), axis -> !x.dim(axis).is(1));
        return moved.equals(moved.stream().sorted().toList()) ? builder.reshape(x, node.shape()) : null;
    }

    private static @Nullable Node mergePermutations(GraphBuilder builder, Node node) {
        if (!(node.operand(0).op() instanceof Op.Permute inner)) {
            return null;
        }
        List<Integer> axes = Lists.map(node.op(Op.Permute.class).axes(), inner.axes()::get);
        return builder.permute(node.operand(0).operand(0), axes);
    }

    private static @Nullable Node permuteBeforeExpanding(GraphBuilder builder, Node node) {
        Node x = node.operand(0);
        return x.kind() == Kind.EXPAND ? builder.expand(builder.add(node.op(), x.operand(0)), node.shape()) : null;
    }

    private static Node mergeSlices(GraphBuilder builder, Node node) {
        Op.Slice outer = node.op(Op.Slice.class);
        Node x = node.operand(0);
        if (x.op() instanceof Op.Slice inner
                && inner.axis() == outer.axis()
                && isModest(inner.step())
                && isModest(outer.step())) {
            Size start = inner.start().plus(outer.start().times(inner.step()));
            return builder.slice(x.operand(0), outer.axis(), start, inner.step() * outer.step(), outer.length());
        }
        return builder.slice(x, outer.axis(), outer.start(), outer.step(), outer.length());
    }

    private static @Nullable Node sliceBeforeExpanding(GraphBuilder builder, Node node) {
        if (node.operand(0).kind() != Kind.EXPAND) {
            return null;
        }
        Node source = node.operand(0).operand(0);
        boolean repeated = source.dim(node.op(Op.Slice.class).axis()).is(1);
        return builder.expand(repeated ? source : builder.add(node.op(), source), node.shape());
    }

    private static @Nullable Node sliceOfPiece(GraphBuilder builder, Node node) {
        Op.Slice slice = node.op(Op.Slice.class);
        if (!(node.operand(0).op() instanceof Op.Concat concat) || concat.axis() != slice.axis() || slice.step() != 1) {
            return null;
        }
        Size start = slice.start();
        for (Node piece : node.operand(0).operands()) {
            if (!start.isNonNegative()) {
                break;
            }
            if (start.plus(slice.length()).isAtMost(piece.dim(slice.axis()))) {
                return builder.slice(piece, slice.axis(), start, 1, slice.length());
            }
            start = start.minus(piece.dim(slice.axis()));
        }
        return null;
    }

    private static @Nullable Node joinSlices(GraphBuilder builder, Node node) {
        int axis = node.op(Op.Concat.class).axis();
        List<Node> pieces = new ArrayList<>();
        for (Node piece : node.operands()) {
            Node last = pieces.isEmpty() ? piece : pieces.get(pieces.size() - 1);
            if (!pieces.isEmpty()
                    && last.op() instanceof Op.Slice first
                    && piece.op() instanceof Op.Slice second
                    && last.operand(0) == piece.operand(0)
                    && first.axis() == axis
                    && second.axis() == axis
                    && first.step() == 1
                    && second.step() == 1
                    && first.start().plus(first.length()).equals(second.start())) {
                pieces.set(
                        pieces.size() - 1,
                        builder.slice(
                                piece.operand(0),
                                axis,
                                first.start(),
                                1,
                                first.length().plus(second.length())));
            } else {
                pieces.add(piece);
            }
        }
        return pieces.size() < node.operands().size() ? builder.concat(pieces, axis) : null;
    }

    private static Node dropEmptyPadding(GraphBuilder builder, Node node) {
        Op.Pad pad = node.op(Op.Pad.class);
        return builder.pad(node.operand(0), pad.axis(), pad.before(), pad.after(), node.operand(1));
    }

    private static @Nullable Node mapBeforeExpanding(GraphBuilder builder, Node node) {
        for (Node operand : node.operands()) {
            if (operand.kind() != Kind.EXPAND) {
                return null;
            }
        }
        List<Size> varying = new ArrayList<>(node.shape());
        for (int axis = 0; axis < node.rank(); axis++) {
            int at = axis;
            if (Lists.all(node.operands(), operand -> operand.operand(0).dim(at).is(1))) {
                varying.set(axis, Size.ONE);
            }
        }
        List<Node> operands = Lists.map(node.operands(), operand -> builder.expand(operand.operand(0), varying));
        return builder.expand(builder.add(node.op(), operands), node.shape());
    }

    private static boolean isModest(long step) {
        return -MAX_MERGED_STEP < step && step < MAX_MERGED_STEP;
    }

    private static List<Size> withoutOnes(List<Size> shape) {
        return Lists.filter(shape, length -> !length.is(1));
    }
}
