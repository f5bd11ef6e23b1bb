package dev.weft.benchmarks.work;

import dev.weft.array.NdArray;

/** The work of one row, ready to be repeated. */
public interface ReadyWork extends Runnable, AutoCloseable {
    /** Computes what is compared among the contestants. It is called once, before any run. */
    NdArray check();

    /** Does what a user would do before serving. */
    default void warmUp() {}

    /** Does the work, or a typical part of it where the whole takes many seconds. */
    default void practise() {
        run();
    }

    @Override
    void close();
}
