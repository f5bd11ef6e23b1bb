package dev.weft.onnx.internal.model;

import dev.weft.error.InsufficientMemoryException;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks into the causes of a failure to lower a model. */
public final class ModelFailures {
    private ModelFailures() {}

    /** Returns the first failure of a kind among another's causes. */
    public static <T extends Throwable> Optional<T> cause(Throwable failure, Class<T> kind) {
        return Stream.iterate(failure.getCause(), Objects::nonNull, Throwable::getCause)
                .filter(kind::isInstance)
                .map(kind::cast)
                .findFirst();
    }

    /** Tells whether the fault lies with shapes or values, and not with what Weft covers or the heap holds. */
    public static boolean isMisfit(InvalidInputException failure) {
        return !(failure instanceof UnsupportedModelException || failure instanceof InsufficientMemoryException);
    }
}
