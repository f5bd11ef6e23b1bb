package dev.weft.benchmarks;

/** A contestant could not compute a row, or got another result. The other rows can still be measured. */
final class RowFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    RowFailure(String message) {
        super(message);
    }
}
