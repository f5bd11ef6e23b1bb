package dev.weft.blas;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The arithmetic of each routine, on real tensors. A complex operand arrives with a last axis of 2. */
enum BlasRoutine {
    ASUM,
    DOT,
    NRM2,
    AXPY,
    COPY,
    SWAP,
    FILL,
    SCAL,
    GEMM;

    boolean accepts(DType dtype) {
        return switch (this) {
            case COPY, SWAP, FILL -> true;
            case SCAL -> AXPY.accepts(dtype.realType());
            default -> dtype == DType.F32 || dtype == DType.F64;
        };
    }

    /**
     * Returns the new value of each operand that is written, by its position.
     *
     * @param operands the arrays in the order of the routine's signature, then the scalars or the result
     */
    Map<Integer, Node> apply(GraphBuilder builder, List<Node> operands) {
        Node x = operands.get(0);
        Node second = operands.get(1);
        return switch (this) {
            case ASUM -> Map.of(1, sum(builder, builder.map(Fn.ABS, x)));
            case DOT -> Map.of(2, sum(builder, builder.map(Fn.MUL, x, second)));
            case NRM2 -> Map.of(1, norm(builder, x));
            case AXPY -> Map.of(1, builder.map(Fn.ADD, times(builder, x, operands.get(2)), second));
            case COPY -> Map.of(1, x);
            case SWAP -> Map.of(0, second, 1, x);
            case FILL -> Map.of(0, builder.broadcast(second, x.shape()));
            case SCAL -> Map.of(0, second.rank() == 0 ? times(builder, x, second) : rotate(builder, x, second));
            case GEMM -> Map.of(2, gemm(builder, operands));
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Divides by the largest magnitude first, so that no square overflows and the ones that matter do not vanish. */
    private static Node norm(GraphBuilder builder, Node x) {
        Node largest = builder.reduce(Combiner.MAX, builder.map(Fn.ABS, x), GraphBuilder.allAxes(x));
        Node usable = builder.map(
                Fn.AND,
                builder.map(Fn.LT, builder.filledLike(largest, 0), largest),
                builder.map(Fn.LT, largest, builder.filledLike(largest, Double.POSITIVE_INFINITY)));
        Node scale = builder.map(Fn.WHERE, usable, largest, builder.filledLike(largest, 1));
        Node scaled = builder.map(Fn.DIV, x, builder.broadcast(scale, x.shape()));
        return builder.map(Fn.MUL, scale, builder.map(Fn.SQRT, sum(builder, builder.map(Fn.MUL, scaled, scaled))));
    }

    /** Multiplies interleaved complex numbers: (a, b) (c, d) = (a, b) c + (b, a) (-d, d). */
    private static Node rotate(GraphBuilder builder, Node x, Node factor) {
        Node real = builder.slice(factor, 0, Size.ZERO, 1, Size.ONE);
        Node imaginary = builder.slice(factor, 0, Size.ONE, 1, Size.ONE);
        Node signed = builder.concat(List.of(builder.map(Fn.NEG, imaginary), imaginary), 0);
        return builder.map(Fn.ADD, times(builder, x, real), times(builder, builder.flip(x, x.rank() - 1), signed));
    }

    private static Node gemm(GraphBuilder builder, List<Node> operands) {
        Node a = operands.get(0);
        Node b = operands.get(1);
        Node c = operands.get(2);
        Node beta = operands.get(4);
        // An operand's axes carry the names of c's, which tells whether it is stored transposed.
        Node left = a.dim(0).equals(c.dim(0)) ? a : builder.swapAxes(a, 0, 1);
        Node right = b.dim(1).equals(c.dim(1)) ? b : builder.swapAxes(b, 0, 1);
        Node product = times(builder, builder.contract(left, right), operands.get(3));
        Node ignoresC = builder.broadcast(builder.map(Fn.EQ, beta, builder.filledLike(beta, 0)), c.shape());
        return builder.map(Fn.WHERE, ignoresC, product, builder.map(Fn.ADD, product, times(builder, c, beta)));
    }

    private static Node sum(GraphBuilder builder, Node x) {
        return builder.reduce(Combiner.SUM, x, GraphBuilder.allAxes(x));
    }

    private static Node times(GraphBuilder builder, Node x, Node factor) {
        return builder.map(Fn.MUL, x, builder.broadcast(factor, x.shape()));
    }
}
