package dev.weft.onnx.internal.model;

import dev.weft.error.InvalidInputException;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The model may be valid ONNX, but it uses something that Weft does not cover. */
public final class UnsupportedModelException extends InvalidInputException {
    private static final long serialVersionUID = 1L;

    public UnsupportedModelException(String message) {
        super(message);
    }

    public UnsupportedModelException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Returns the first failure of a kind among this one's causes. */
    public <T extends Throwable> Optional<T> cause(Class<T> kind) {
        return Stream.iterate(getCause(), Objects::nonNull, Throwable::getCause)
                .filter(kind::isInstance)
                .map(kind::cast)
                .findFirst();
    }

    /** Returns the failure with its place put before the message, still marked as unsupported if it was. */
    public static InvalidInputException locate(String place, InvalidInputException failure) {
        String message = place + ": " + failure.getMessage();
        return failure instanceof UnsupportedModelException
                ? new UnsupportedModelException(message, failure)
                : new InvalidInputException(message, failure);
    }
}
