package dev.weft.onnx.internal.ops;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import java.util.List;
import java.util.Optional;

/** Arranges the operands of attention as [batch, heads, length, width]. */
final class Heads {
    static final int HEADS = 1;
    static final int LENGTH = 2;
    static final int WIDTH = 3;

    private Heads() {}

    /** Takes [batch, length, heads * width]. */
    static Node split(Call call, Node x, long heads) {
        GraphBuilder b = call.builder();
        call.require(
                x.rank() == 3, "heads cannot be taken from " + x.shape() + ", which is not [batch, length, width]");
        List<Size> shape = List.of(x.dim(0), x.dim(1), Size.of(heads), x.dim(2).floorDiv(heads));
        Node whole = b.coerce(
                x,
                2,
                shape.get(WIDTH).times(heads),
                () -> call.operator() + ": the last axis of " + x.shape() + " does not divide into " + heads
                        + " heads");
        return b.swapAxes(b.reshape(whole, shape), HEADS, LENGTH);
    }

    static Node merge(GraphBuilder b, Node x) {
        return Reshaping.flatten(b, b.swapAxes(x, HEADS, LENGTH), LENGTH, WIDTH);
    }

    static Node afterPast(GraphBuilder b, Optional<Node> past, Node present) {
        return past.map(earlier -> Reshaping.concat(b, List.of(earlier, present), LENGTH))
                .orElse(present);
    }

    /** Repeats each head of keys or values for its group of the heads of another tensor. */
    static Node shared(GraphBuilder b, Node x, Node grouped) {
        return Reshaping.repeatEach(b, x, HEADS, grouped.dim(HEADS).floorDiv(x.dim(HEADS)));
    }
}
