package dev.weft.onnx.internal.write;

import dev.weft.array.DType;
import org.jspecify.annotations.Nullable;

/** A value of an ONNX graph. It is compared by identity, and gets its name as the model is written. */
public final class Edge {
    /** Stands for an optional operand that is left out. */
    public static final Edge ABSENT = new Edge(DType.BOOL);

    private final DType dtype;
    private final @Nullable StoredTensor initialiser;

    public Edge(DType dtype) {
        this(dtype, null);
    }

    public Edge(DType dtype, @Nullable StoredTensor initialiser) {
        this.dtype = dtype;
        this.initialiser = initialiser;
    }

    /** Returns the element type or, where Weft lacks that, the type that would stand for it. */
    public DType dtype() {
        return dtype;
    }

    public @Nullable StoredTensor initialiser() {
        return initialiser;
    }
}
