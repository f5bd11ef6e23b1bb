package dev.weft.internal.pass;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recognises and makes constants that have one value throughout. Their simplest form is one element, expanded. */
public final class Splats {
    private Splats() {}

    /** Returns the one element of a node, or null if it is no such constant. */
    public static @Nullable NdArray valueOf(Node node) {
        Node source = unexpanded(node);
        return (source.kind() == Kind.RESHAPE ? source.operand(0) : source).op() instanceof Op.Constant constant
                        && constant.type().count().is(1)
                ? constant.value()
                : null;
    }

    /** Tells whether every element is the value. The two zeros differ. */
    public static boolean is(Node node, double value) {
        NdArray element = valueOf(node);
        return element != null && Double.compare(element.getDouble(0), value) == 0;
    }

    /** Returns a node of the given type whose elements all equal an array's only one. */
    static Node of(GraphBuilder builder, NdArray element, List<Size> shape) {
        long[] ones = new long[shape.size()];
        Arrays.fill(ones, 1);
        return builder.expand(builder.constant(element.reshape(ones)), shape);
    }

    static Node zerosLike(GraphBuilder builder, Node model) {
        return of(builder, NdArray.zeros(model.dtype()), model.shape());
    }

    /** Returns what an expansion repeats, or any other node itself. */
    public static Node unexpanded(Node node) {
        return node.kind() == Kind.EXPAND ? node.operand(0) : node;
    }
}
