package dev.weft.onnx.internal.export;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;
import org.jspecify.annotations.Nullable;

/**
 * A weight that is to be an initialiser under its own name and in its own shape. It poses as a state, which no pass folds or
 * copies.
 */
record InitialiserState(String name, Op.Constant constant) implements StateVariable {
    /** Returns the value of a weight or a constant, or null for any other node. */
    static @Nullable NdArray valueOf(Node node) {
        if (node.op() instanceof Op.State state) {
            return state.variable().snapshot();
        }
        return node.op() instanceof Op.Constant small ? small.value() : null;
    }

    @Override
    public TensorType type() {
        return constant.type();
    }

    @Override
    public NdArray snapshot() {
        return constant.value();
    }
}
