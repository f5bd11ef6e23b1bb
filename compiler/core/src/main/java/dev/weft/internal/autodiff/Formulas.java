package dev.weft.internal.autodiff;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.List;

/** Shorthand in which the gradient rules read like their formulas. Operands have one shape. */
abstract class Formulas {
    final GraphBuilder b;

    Formulas(GraphBuilder b) {
        this.b = b;
    }

    final Node add(Node left, Node right) {
        return b.map(Fn.ADD, left, right);
    }

    final Node add(Node x, double number) {
        return add(x, b.filledLike(x, number));
    }

    final Node sub(Node left, Node right) {
        return b.map(Fn.SUB, left, right);
    }

    final Node oneMinus(Node x) {
        return sub(b.filledLike(x, 1), x);
    }

    final Node mul(Node left, Node right) {
        return b.map(Fn.MUL, left, right);
    }

    final Node mul(Node x, double number) {
        return mul(x, b.filledLike(x, number));
    }

    final Node div(Node left, Node right) {
        return b.map(Fn.DIV, left, right);
    }

    final Node neg(Node x) {
        return b.map(Fn.NEG, x);
    }

    final Node square(Node x) {
        return mul(x, x);
    }

    final Node equal(Node left, Node right) {
        return b.map(Fn.EQ, left, right);
    }

    final Node equal(Node x, double number) {
        return equal(x, b.filledLike(x, number));
    }

    /** Tells where a value is the extreme that was taken over it. A NaN makes the extreme NaN, so it is the one. */
    final Node attains(Node x, Node extreme) {
        return b.map(Fn.OR, equal(x, extreme), Elementwise.isNaN(b, x));
    }

    final Node where(Node condition, Node then, Node otherwise) {
        return b.map(Fn.WHERE, condition, then, otherwise);
    }

    /** Keeps {@code x} where the condition holds. Unlike a product with a mask, it drops NaNs and infinities too. */
    final Node onlyWhere(Node condition, Node x) {
        return where(condition, x, b.filledLike(x, 0));
    }

    final Node replace(Node condition, double number, Node x) {
        return where(condition, b.filledLike(x, number), x);
    }

    final Node sum(Node x, List<Integer> axes) {
        return b.reduce(Combiner.SUM, x, axes);
    }

    final Node transpose(Node matrices) {
        return b.swapAxes(matrices, matrices.rank() - 2, matrices.rank() - 1);
    }

    final Node moveAxis(Node x, int from, int to) {
        List<Integer> axes = new ArrayList<>(GraphBuilder.allAxes(x));
        axes.add(to, axes.remove(from));
        return b.permute(x, axes);
    }

    /** Undoes a permutation of the axes. */
    final Node unpermute(Node x, List<Integer> axes) {
        return b.permute(x, GraphBuilder.allAxes(x).stream().map(axes::indexOf).toList());
    }

    /** Replaces an axis and the one after it by their product. */
    final Node mergeWithNext(Node x, int axis) {
        return Reshaping.flatten(b, x, axis, axis + 1);
    }

    /** Lays {@code x} into an axis of zeros, from the offset on. Whatever falls outside is dropped. */
    final Node place(Node x, int axis, Size offset, Size length) {
        Size before = offset.max(Size.ZERO);
        Size after = length.minus(offset).minus(x.dim(axis)).max(Size.ZERO);
        Node padded = b.pad(x, axis, before, after, b.constant(NdArray.scalar(x.dtype(), 0L)));
        return b.slice(padded, axis, before.minus(offset), 1, length);
    }
}
