package dev.weft.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.AttentionOperands.KeyRange;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.size.Size;
import java.util.OptionalLong;

/** Builds the ranges of keys that queries see. Their ends are i64 tensors that broadcast to the queries' [..., heads, lq]. */
public final class KeyRanges {
    private static final String OPERATION = "attention";

    private KeyRanges() {}

    public static KeyRange<Node> of(GraphBuilder b, Node first, Node end) {
        return new KeyRange<>(asPositions(b, first), asPositions(b, end));
    }

    /** Returns where each of so many queries stands among the keys, if the first stands at the offset. */
    public static Node positions(GraphBuilder b, Size queries, Node offset) {
        return Elementwise.binary(b, OPERATION, Fn.ADD, b.iota(queries), asPositions(b, offset));
    }

    /** Returns the keys up to each position, or the last so many of them. */
    public static KeyRange<Node> upTo(GraphBuilder b, Node positions, OptionalLong window) {
        Node end = Elementwise.withNumber(b, Fn.ADD, positions, 1);
        Node first = window.isPresent()
                ? Elementwise.withNumber(b, Fn.SUB, end, (double) Math.min(window.getAsLong(), Integer.MAX_VALUE))
                : b.size(Size.ZERO);
        return new KeyRange<>(first, end);
    }

    public static KeyRange<Node> intersection(GraphBuilder b, KeyRange<Node> one, KeyRange<Node> other) {
        return new KeyRange<>(
                Elementwise.binary(b, OPERATION, Fn.MAX, one.first(), other.first()),
                Elementwise.binary(b, OPERATION, Fn.MIN, one.end(), other.end()));
    }

    static Node asPositions(GraphBuilder b, Node x) {
        Types.require(OPERATION, x, x.dtype().isInteger(), "integer positions");
        return b.cast(x, DType.I64);
    }
}
