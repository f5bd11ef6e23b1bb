package dev.weft.onnx.internal.model;

import dev.weft.array.NdArray;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tensor in a model. Its value arrives after parsing, once the model is known to be supported and to fit. */
public final class Weight {
    private final String name;
    private @Nullable NdArray value;

    public Weight(String name) {
        this.name = name;
    }

    public Weight(String name, NdArray value) {
        this.name = name;
        this.value = value;
    }

    public String name() {
        return name;
    }

    public NdArray value() {
        return Objects.requireNonNull(value, "the weights have not been loaded");
    }

    public void load(NdArray loaded) {
        value = loaded;
    }
}
