package dev.weft.cpu.internal.hotspot;

import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Generated code that takes over from plain loops once it has won a {@link Trial}. All programs of a JVM share it. */
public final class TieredCode<T> {
    enum State {
        UNWANTED,
        /** Waiting for the {@link Promoter}, or being practised by it. */
        WANTED,
        PROMOTED,
        REJECTED
    }

    private final Supplier<T> generator;
    private final Consumer<T> onDiscard;
    private volatile @Nullable T generated;

    /** How often the code was thrown away. Only the promoter counts. */
    int discards;

    volatile State state = State.UNWANTED;

    public TieredCode(Supplier<T> generator) {
        this(generator, code -> {});
    }

    /** Takes also what must forget a piece of code, if the generator is not to give any part of it again. */
    public TieredCode(Supplier<T> generator, Consumer<T> onDiscard) {
        this.generator = generator;
        this.onDiscard = onDiscard;
    }

    /** Returns the code if it has taken over. */
    public @Nullable T promoted() {
        return state == State.PROMOTED ? generated : null;
    }

    /** Tells whether the code has won or lost for good. */
    public boolean isDecided() {
        State now = state;
        return now == State.PROMOTED || now == State.REJECTED;
    }

    public boolean isWanted() {
        return state == State.WANTED;
    }

    /** Throws away code that the JIT has compiled badly, so that it gets new classes to compile. */
    synchronized void discard() {
        onDiscard.accept(Objects.requireNonNull(generated));
        generated = null;
        discards++;
    }

    /** Returns the code however cold it is, generating it if need be. */
    public synchronized T generate() {
        T code = generated;
        if (code == null) {
            code = generator.get();
            generated = code;
        }
        return code;
    }
}
