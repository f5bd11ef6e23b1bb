package dev.weft.onnx.internal.ops;

import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.Optional;
import java.util.Set;

/** Every supported operator, {@code If} and {@code Loop} aside. */
public final class Operators {
    private static final OperatorTable TABLE = new OperatorTable();

    static {
        ElementwiseOps.register(TABLE);
        ActivationOps.register(TABLE);
        ReductionOps.register(TABLE);
        CreationOps.register(TABLE);
        LayoutOps.register(TABLE);
        SlicingOps.register(TABLE);
        IndexingOps.register(TABLE);
        NormalisationOps.register(TABLE);
        MatrixOps.register(TABLE);
        QuantisationOps.register(TABLE);
        SequenceOps.register(TABLE);
        ResizeOps.register(TABLE);
        ConvolutionOps.register(TABLE);
        PoolingOps.register(TABLE);
        AttentionOps.register(TABLE);
    }

    private Operators() {}

    public static Optional<OperatorTable.Operator> find(String name) {
        return TABLE.find(name);
    }

    public static Set<String> names() {
        return TABLE.names();
    }
}
