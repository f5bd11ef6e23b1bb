package dev.weft.cpu.internal;

import dev.weft.cpu.internal.compile.JaninoCompiler;
import dev.weft.cpu.internal.compile.SourceCompiler;

/**
 * The settings of a CPU backend. Users set the threads; tests force the rest.
 *
 * @param vectorBits 128, 256 or 512, or 0 for scalar code
 * @param workPerThread the least work that is worth a further thread, in vector additions per element
 */
public record CpuOptions(int threads, int vectorBits, SourceCompiler compiler, long workPerThread) {
    /** About five microseconds: several times what handing work to a spinning thread costs. */
    private static final long WORK_PER_THREAD = 100_000;

    /** Returns the settings that suit this machine. */
    public static CpuOptions defaults() {
        return new CpuOptions(
                Runtime.getRuntime().availableProcessors(),
                Machine.vectorBits(),
                JaninoCompiler.INSTANCE,
                WORK_PER_THREAD);
    }

    public CpuOptions withThreads(int count) {
        return new CpuOptions(count, vectorBits, compiler, workPerThread);
    }

    public CpuOptions withVectorBits(int bits) {
        return new CpuOptions(threads, bits, compiler, workPerThread);
    }

    public CpuOptions withCompiler(SourceCompiler other) {
        return new CpuOptions(threads, vectorBits, other, workPerThread);
    }

    public CpuOptions withWorkPerThread(long work) {
        return new CpuOptions(threads, vectorBits, compiler, work);
    }

    /** Returns how many threads a launch of this much work should use. */
    int threadsFor(double work) {
        return (int) Math.max(1, Math.min(threads, work / (double) Math.max(1, workPerThread)));
    }
}
