package dev.weft.internal.state;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;

/**
 * One array of a key-value cache as graphs see it. It has no value of its own: each run brings a {@link CacheStore}, whose
 * length binds {@link #BLOCKS}. The first axis counts the heads, and each head's elements lie block after block.
 *
 * <p>Only one scatter reads it, and that writes in place in mid-run. No commit is needed, since what a failed run has written
 * lies past the tokens that its caller counts.
 */
public final class CacheSlot implements StateVariable {
    /** The dynamic dimension that counts a cache's blocks of tokens. */
    public static final String BLOCKS = "cacheBlocks";

    private final String name;
    private final TensorType type;

    public CacheSlot(String name, TensorType type) {
        this.name = name;
        this.type = type;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public TensorType type() {
        return type;
    }

    @Override
    public NdArray snapshot() {
        throw new InvalidInputException(
                "'" + name + "' is part of a key-value cache, which only a run has. A graph that attends"
                        + " through a CacheLayout can be compiled, but not saved.");
    }

    int heads() {
        return (int) type.shape().get(0).constant();
    }

    long length(long blocks) {
        return type.count().evaluate(any -> blocks);
    }

    @Override
    public String toString() {
        return name + ": " + type;
    }
}
