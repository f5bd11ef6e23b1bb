package dev.weft.cpu.internal;

import dev.weft.array.DType;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Uses a second core while the first program of a JVM goes through the passes: loads the source compiler and the Vector
 * API, and has the JIT start on the f32 matrix tile, which nearly every model needs and would otherwise wait for.
 */
final class WarmStart {
    private static final AtomicBoolean STARTED = new AtomicBoolean();

    private WarmStart() {}

    static void begin(KernelCompiler compiler, CpuOptions options) {
        if (options.threads() > 1 && compiler.target().hasVectors() && !STARTED.getAndSet(true)) {
            Thread thread = new Thread(() -> compiler.multiplier(DType.F32).warmUp(), "weft-warm-start");
            thread.setDaemon(true);
            thread.start();
        }
    }
}
