package dev.weft.internal.ops;

import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import java.util.function.BinaryOperator;

/** The parts of complex numbers. A real number counts as a complex one with no imaginary part. */
public final class ComplexNumbers {
    private ComplexNumbers() {}

    public static Node real(GraphBuilder b, Node x) {
        return x.dtype().isComplex() ? b.map(Fn.REAL, x) : x;
    }

    public static Node imag(GraphBuilder b, Node x) {
        return x.dtype().isComplex() ? b.map(Fn.IMAG, x) : b.filledLike(x, 0);
    }

    public static Node conj(GraphBuilder b, Node x) {
        return x.dtype().isComplex() ? b.map(Fn.COMPLEX, real(b, x), b.map(Fn.NEG, imag(b, x))) : x;
    }

    /** Applies a function to one complex and one real operand, in either order and of one shape. */
    static Node withReal(GraphBuilder b, Fn fn, Node left, Node right) {
        boolean complexFirst = left.dtype().isComplex();
        Node complex = complexFirst ? left : right;
        if (fn == Fn.MUL || (fn == Fn.DIV && complexFirst)) {
            // Scaling each part alone keeps an infinite part from turning the other into NaN.
            Node factor = complexFirst ? right : left;
            return b.map(Fn.COMPLEX, b.map(fn, real(b, complex), factor), b.map(fn, imag(b, complex), factor));
        }
        return b.map(fn, b.cast(left, complex.dtype()), b.cast(right, complex.dtype()));
    }

    /** Extends a product of reals, such as a matrix product, to complex operands. */
    static Node bilinear(GraphBuilder b, Node left, Node right, BinaryOperator<Node> product) {
        Node real = b.map(
                Fn.SUB, product.apply(real(b, left), real(b, right)), product.apply(imag(b, left), imag(b, right)));
        Node imag = b.map(
                Fn.ADD, product.apply(real(b, left), imag(b, right)), product.apply(imag(b, left), real(b, right)));
        return b.map(Fn.COMPLEX, real, imag);
    }
}
