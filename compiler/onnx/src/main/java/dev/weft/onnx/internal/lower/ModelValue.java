package dev.weft.onnx.internal.lower;

import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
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

    /**
     * A tensor that a branch may have left without a value. Only {@code Identity} and the results of branches pass it on as it is.
     *
     * @param unset an i32 scalar that is 1 if it has none, and otherwise 0
     */
    record Unsure(Node node, Node unset) implements ModelValue {}

    /** Returns the value for use. If it is {@link Unsure}, a run that gets here without it fails. */
    default ModelValue used(GraphBuilder builder) {
        if (!(this instanceof Unsure unsure)) {
            return this;
        }
        builder.addCheck(IndexCheck.ofFaults(
                unsure.unset(),
                "If",
                List.of("the branch that ran gives a scalar in place of a tensor that the loop goes on to use."
                        + " PyTorch exports a failed assertion so. Otherwise give both branches one rank")));
        return new Tensor(unsure.node());
    }

    default Node asTensor() {
        if (this instanceof Tensor tensor) {
            return tensor.node();
        }
        throw new UnsupportedModelException("unsupported: a sequence or an optional value in place of a tensor");
    }
}
