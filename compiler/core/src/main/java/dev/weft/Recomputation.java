package dev.weft;

import java.util.function.Supplier;

/** Trades time for memory in training, as PyTorch's {@code torch.utils.checkpoint} does. */
public final class Recomputation {
    private Recomputation() {}

    /**
     * Records a block, and returns what it returns. Gradients keep only the block's inputs, and compute the rest again when
     * they reach it, with the same random numbers. The block is called once, so it updates a state once.
     *
     * <p>The results of loops, branches and sorts within it are kept. A block within another is part of the outer one.
     */
    public static <T> T of(Graph graph, Supplier<T> block) {
        return graph.recording().recomputed(block);
    }
}
