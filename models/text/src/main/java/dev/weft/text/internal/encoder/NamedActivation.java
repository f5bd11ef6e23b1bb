package dev.weft.text.internal.encoder;

import dev.weft.AbstractTensor;
import dev.weft.text.internal.folder.Config;
import java.util.Locale;

/** The activations that models' settings name. */
public enum NamedActivation {
    IDENTITY,
    GELU,
    TANH_GELU,
    RELU,
    SILU,
    SIGMOID,
    TANH;

    /** Reads a name of transformers, such as {@code gelu_new}, or a class of PyTorch, such as {@code torch.nn.Tanh}. */
    public static NamedActivation of(Config name, NamedActivation fallback) {
        if (!name.isPresent()) {
            return fallback;
        }
        String text = name.asString();
        return switch (text.substring(text.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT)) {
            case "identity", "linear" -> IDENTITY;
            case "gelu", "gelu_python" -> GELU;
            case "gelu_new", "gelu_fast", "gelu_pytorch_tanh", "gelu_accurate" -> TANH_GELU;
            case "relu" -> RELU;
            case "silu", "swish" -> SILU;
            case "sigmoid" -> SIGMOID;
            case "tanh" -> TANH;
            default -> throw name.unsupported("It has GELU, ReLU, SiLU, the sigmoid, tanh and the identity.");
        };
    }

    public <S extends AbstractTensor<S>> S apply(S x) {
        return switch (this) {
            case IDENTITY -> x;
            case GELU -> x.gelu();
            case TANH_GELU -> x.fastGelu();
            case RELU -> x.relu();
            case SILU -> x.silu();
            case SIGMOID -> x.sigmoid();
            case TANH -> x.tanh();
        };
    }
}
