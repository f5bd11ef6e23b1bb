package dev.weft.onnx.internal.lower;

import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.Node;
import java.util.List;

/** What a name in a model stands for. */
public sealed interface ModelValue {
    record Tensor(Node node) implements ModelValue {}

    /** A sequence whose length is known at compile time. */
    record Sequence(List<Node> elements) implements ModelValue {}

    /**
     * A sequence whose length a run decides. Its elements have one type and rank.
     *
     * @param padded the elements along a new first axis, each padded to the largest. Along an axis whose size is not read
     *     from data, all are equally long.
     * @param shapes i64 [elements, rank]
     */
    record Packed(Node padded, Node shapes) implements ModelValue {}

    /** An optional tensor, as a sequence of one element or none. */
    record Maybe(ModelValue contents) implements ModelValue {}

    default Node asTensor() {
        if (this instanceof Tensor tensor) {
            return tensor.node();
        }
        throw new UnsupportedModelException("unsupported: a sequence or an optional value in place of a tensor");
    }
}
