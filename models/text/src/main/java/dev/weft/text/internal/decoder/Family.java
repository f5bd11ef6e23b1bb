package dev.weft.text.internal.decoder;

/** The ways in which families of models differ in structure. Sizes and other numbers are in {@link DecoderConfig}. */
enum Family {
    /** Llama, Mistral, SmolLM2 and Qwen2: rotary positions, RMS norms before each branch, and a gated feed-forward. */
    LLAMA,
    /** As Llama, with a norm on each head's queries and keys. */
    QWEN3,
    /** As Qwen3, with scaled embeddings, and norms after each branch too. */
    GEMMA3,
    /** Learned positions, layer norms, one projection for queries, keys and values, and a plain feed-forward. */
    GPT2;

    boolean normalisesHeads() {
        return this == QWEN3 || this == GEMMA3;
    }
}
