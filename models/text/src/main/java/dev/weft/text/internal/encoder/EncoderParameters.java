package dev.weft.text.internal.encoder;

import dev.weft.nn.Parameter;
import dev.weft.text.internal.folder.ModelWeights;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** A model's parameters, under the names that transformers' class has for them. Each is made when it is first recorded. */
public final class EncoderParameters {
    private final Map<String, Parameter> known = new LinkedHashMap<>();
    private BiFunction<String, long[], Parameter> maker;

    EncoderParameters(BiFunction<String, long[], Parameter> maker) {
        this.maker = maker;
    }

    /** Takes a module's weights by the names that its file has. */
    public static EncoderParameters of(ModelWeights weights) {
        return new EncoderParameters((name, shape) -> Parameter.pretrained(weights.constant(name, shape)));
    }

    /** Returns a weight of an encoder, whose file may or may not have the prefix that a model with a head gives it. */
    static Parameter pretrained(ModelWeights weights, String prefix, String name, long[] shape) {
        boolean prefixed = weights.names().stream().anyMatch(other -> other.startsWith(prefix + "."));
        String expected = prefixed ? name : withoutPrefix(prefix, name);
        return Parameter.pretrained(
                weights.constant(storedName(weights, prefix, name).orElse(expected), shape));
    }

    static Optional<String> storedName(ModelWeights weights, String prefix, String name) {
        String bare = withoutPrefix(prefix, name);
        // The first BERTs were converted from TensorFlow, and keep its names.
        String converted =
                bare.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
        return Stream.of(prefix + "." + bare, prefix + "." + converted, bare, converted)
                .filter(weights::has)
                .findFirst();
    }

    private static String withoutPrefix(String prefix, String name) {
        return name.startsWith(prefix + ".") ? name.substring(prefix.length() + 1) : name;
    }

    Parameter get(String name, long... shape) {
        return known.computeIfAbsent(name, unknown -> maker.apply(name, shape));
    }

    /** Returns all that have been recorded, and lets go of the files, which would keep every weight as it was read. */
    Map<String, Parameter> complete() {
        maker = (name, shape) -> {
            throw new IllegalStateException(name + " was not recorded when the model was loaded");
        };
        return Collections.unmodifiableMap(known);
    }
}
