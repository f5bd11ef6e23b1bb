package dev.weft.internal.run;

import dev.weft.error.BadRequestException;
import dev.weft.internal.size.Guard;
import dev.weft.internal.size.Size;
import java.util.Map;
import java.util.function.ToLongFunction;

/** A run has come, midway, to sizes that its graph rules out. No state has changed, so another graph may try it. */
public final class BrokenGuardException extends BadRequestException {
    private static final long serialVersionUID = 1L;

    private final transient Map<Size, Long> corrections;

    BrokenGuardException(Guard guard, ToLongFunction<String> sizes) {
        super(guard.complaint(sizes));
        this.corrections = guard.isGuess() ? Map.of(guard.left(), guard.left().evaluate(sizes)) : Map.of();
    }

    /** Returns the true value of a size that the graph {@linkplain Guard#isGuess guessed} wrong, if that was the fault. */
    Map<Size, Long> corrections() {
        return corrections;
    }
}
