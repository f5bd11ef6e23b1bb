package dev.weft.error;

/**
 * The arrays given to one run do not suit the program: one is missing, unknown, mistyped or misshapen, their sizes
 * contradict each other, or an index is out of range. The program and its state are unharmed.
 */
public class BadRequestException extends InvalidInputException {
    private static final long serialVersionUID = 1L;

    /** Creates an exception whose message names the input or the operation. */
    public BadRequestException(String message) {
        super(message);
    }

    /** Creates an exception that explains a lower-level failure. */
    public BadRequestException(String message, Throwable cause) {
        super(message, cause);
    }
}
