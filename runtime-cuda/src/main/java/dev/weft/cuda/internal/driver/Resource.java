package dev.weft.cuda.internal.driver;

import java.lang.ref.Cleaner;
import java.util.function.IntSupplier;

/** Something that the driver holds for us until {@link #close}, or else until it is garbage. */
abstract class Resource implements AutoCloseable {
    private static final Cleaner CLEANER = Cleaner.create();

    private final Cleaner.Cleanable cleanable;

    /** The action {@code release}, which makes the driver call named {@code call}, must not refer to this object. */
    @SuppressWarnings("this-escape") // The cleaner keeps only a phantom reference.
    Resource(Gpu gpu, String call, IntSupplier release) {
        cleanable = CLEANER.register(this, () -> {
            gpu.makeCurrent();
            Driver.check(release.getAsInt(), call);
        });
    }

    /** Gives the resource back. Later calls do nothing. */
    @Override
    public final void close() {
        cleanable.clean();
    }
}
