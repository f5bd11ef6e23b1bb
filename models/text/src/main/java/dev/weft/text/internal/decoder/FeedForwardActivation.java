package dev.weft.text.internal.decoder;

import dev.weft.AbstractTensor;
import dev.weft.text.internal.folder.Config;

/** The function between the two halves of a feed-forward network. */
enum FeedForwardActivation {
    SILU,
    GELU,
    TANH_GELU,
    RELU;

    /** Reads one of transformers' names, and gives the family's usual function if there is none. */
    static FeedForwardActivation of(Config name, Family family) {
        return switch (name.asString(family == Family.GEMMA3 || family == Family.GPT2 ? "gelu_new" : "silu")) {
            case "silu", "swish" -> SILU;
            case "gelu" -> GELU;
            case "gelu_new", "gelu_fast", "gelu_pytorch_tanh" -> TANH_GELU;
            case "relu" -> RELU;
            default -> throw name.unsupported("It has silu, gelu, gelu_new, gelu_pytorch_tanh and relu.");
        };
    }

    <S extends AbstractTensor<S>> S apply(S x) {
        return switch (this) {
            case SILU -> x.silu();
            case GELU -> x.gelu();
            case TANH_GELU -> x.fastGelu();
            case RELU -> x.relu();
        };
    }
}
