package dev.weft.onnx.internal.model;

import dev.weft.error.InvalidInputException;

/** What a model may hold. Each limit lies well above real models and keeps a broken file from exhausting the JVM. */
public final class ModelLimits {
    public static final int NEWEST_OPSET = 27;

    /** Nodes, counted with local functions expanded and loops unrolled. */
    public static final int NODES = 2_000_000;

    public static final int RANK = 32;

    /** Subgraphs within subgraphs, and functions calling functions. */
    public static final int NESTING = 32;

    public static final int NAME_BYTES = 1 << 16;

    /** The elements of a tensor that gives a shape, axes or the like. */
    public static final int STATIC_ELEMENTS = 4096;

    /** The dimensions and operators in the expression for one size. */
    public static final int SIZE_TERMS = 256;

    /** The iterations of one loop, and the tensors in a sequence. */
    public static final int ITERATIONS = 4096;

    /** The nodes that run on the host, each of which may need a graph of its own. */
    public static final int HOST_STEPS = 1024;

    /** The width of a row of n-gram counts. */
    public static final int NGRAM_COLUMNS = 1 << 24;

    private ModelLimits() {}

    /** Throws if the count exceeds the limit. */
    public static void require(long count, long limit, String what) {
        if (count > limit) {
            throw new InvalidInputException("too many " + what + ": " + count + ", and the limit is " + limit);
        }
    }
}
