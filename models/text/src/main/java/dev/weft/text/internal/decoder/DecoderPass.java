package dev.weft.text.internal.decoder;

import dev.weft.AttentionOptions;
import dev.weft.Tensor;

/** What differs between the ways to run a decoder: over a cache to generate, or over whole texts to train. */
interface DecoderPass {
    /** Returns the tokens, as one row. */
    Tensor ids();

    Tensor positions();

    /** Returns {@link Rotary#factors} for the positions. */
    Tensor rotation(Rotary rotary);

    /** Multiplies rows by a module's weight, which has a row for each output. */
    Tensor project(String module, Tensor x, Tensor weight);

    /** Attends causally. Queries, keys, values and the result are [heads, tokens, width]. */
    Tensor attend(int layer, Tensor queries, Tensor keys, Tensor values, AttentionOptions options);

    /** Returns the rows of the tokens whose logits are wanted. */
    Tensor wanted(Tensor rows);

    /** Does to the embeddings what only training needs. */
    default Tensor endEmbedding(Tensor x) {
        return x;
    }

    /** Applies the dropout that ends each branch. */
    default Tensor dropBranch(Tensor x) {
        return x;
    }
}
