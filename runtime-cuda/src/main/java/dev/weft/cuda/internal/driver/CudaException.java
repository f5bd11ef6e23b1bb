package dev.weft.cuda.internal.driver;

/** CUDA is missing, too old or out of memory, or one of its calls failed. The message says which. */
public final class CudaException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    public CudaException(String message) {
        super(message);
    }

    public CudaException(String message, Throwable cause) {
        super(message, cause);
    }
}
