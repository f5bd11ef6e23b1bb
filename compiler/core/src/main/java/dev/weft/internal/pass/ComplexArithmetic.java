package dev.weft.internal.pass;

import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;

/** The complex functions that mix the two parts, in real maps. */
final class ComplexArithmetic {
    private final GraphBuilder builder;

    ComplexArithmetic(GraphBuilder builder) {
        this.builder = builder;
    }

    Parts multiply(Parts a, Parts b) {
        return new Parts(
                minus(times(a.re(), b.re()), times(a.im(), b.im())),
                plus(times(a.re(), b.im()), times(a.im(), b.re())));
    }

    /** Smith's method, which scales by the divisor's larger part and so never squares it. */
    Parts divide(Parts a, Parts b) {
        Node realIsLarger = builder.map(Fn.LE, abs(b.im()), abs(b.re()));
        Node larger = where(realIsLarger, b.re(), b.im());
        Node smaller = where(realIsLarger, b.im(), b.re());
        Node ratio = over(smaller, larger);
        Node scaledRe = times(a.re(), ratio);
        Node scaledIm = times(a.im(), ratio);
        Node re = where(realIsLarger, plus(a.re(), scaledIm), plus(scaledRe, a.im()));
        Node im = where(realIsLarger, minus(a.im(), scaledRe), minus(scaledIm, a.re()));
        Node byZero = builder.map(Fn.AND, is(b.re(), 0), is(b.im(), 0));
        Node scale = where(byZero, builder.filledLike(re, 0), plus(larger, times(smaller, ratio)));
        return new Parts(over(where(byZero, a.re(), re), scale), over(where(byZero, a.im(), im), scale));
    }

    /** As C's {@code hypot}: nothing overflows on the way, and an infinite part outweighs a NaN. */
    Node modulus(Parts z) {
        Node re = abs(z.re());
        Node im = abs(z.im());
        Node larger = builder.map(Fn.MAX, re, im);
        Node ratio = over(builder.map(Fn.MIN, re, im), larger);
        Node scaled = times(larger, builder.map(Fn.SQRT, plus(times(ratio, ratio), builder.filledLike(re, 1))));
        Node infinite = builder.map(Fn.OR, is(re, Double.POSITIVE_INFINITY), is(im, Double.POSITIVE_INFINITY));
        return where(infinite, builder.filledLike(re, Double.POSITIVE_INFINITY), where(is(larger, 0), larger, scaled));
    }

    Node equal(Parts a, Parts b) {
        return builder.map(Fn.AND, builder.map(Fn.EQ, a.re(), b.re()), builder.map(Fn.EQ, a.im(), b.im()));
    }

    private Node is(Node x, double value) {
        return builder.map(Fn.EQ, x, builder.filledLike(x, value));
    }

    private Node where(Node condition, Node ifTrue, Node ifFalse) {
        return builder.map(Fn.WHERE, condition, ifTrue, ifFalse);
    }

    private Node abs(Node x) {
        return builder.map(Fn.ABS, x);
    }

    private Node plus(Node a, Node b) {
        return builder.map(Fn.ADD, a, b);
    }

    private Node minus(Node a, Node b) {
        return builder.map(Fn.SUB, a, b);
    }

    private Node times(Node a, Node b) {
        return builder.map(Fn.MUL, a, b);
    }

    private Node over(Node a, Node b) {
        return builder.map(Fn.DIV, a, b);
    }
}
