package dev.weft.internal.pass;

import dev.weft.internal.graph.GraphBuilder;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Holds what a pass keeps during one rewrite, which it can make only once a rule is shown the builder. */
final class PerBuilder<T> {
    private final Function<GraphBuilder, T> factory;
    private @Nullable T value;

    PerBuilder(Function<GraphBuilder, T> factory) {
        this.factory = factory;
    }

    T in(GraphBuilder builder) {
        if (value == null) {
            value = factory.apply(builder);
        }
        return value;
    }

    /** Returns the value after a rewrite in which a rule asked for it. */
    T get() {
        return Objects.requireNonNull(value);
    }
}
