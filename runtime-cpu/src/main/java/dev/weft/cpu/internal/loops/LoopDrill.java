package dev.weft.cpu.internal.loops;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Calls the loops that nearly every model needs, so that C2 compiles them while a JVM's first program is still in the passes. Left
 * to the first run they would be fifty times slower for most of it, and tuned to whichever lengths it brought first.
 */
public final class LoopDrill {
    private static final int LENGTH = 256;

    /** C2 drops a method from its queue unless it is still being called, so the calls come in rounds. */
    private static final int ROUNDS = 80;

    private static final int CALLS_IN_A_ROUND = 150;
    private static final long NANOS_BETWEEN_ROUNDS = TimeUnit.MILLISECONDS.toNanos(5);

    private LoopDrill() {}

    public static void run() {
        ProductLoops.Update update = ProductLoops.update(DType.F32);
        Loop[] loops = {
            FloatLoops.multiplyAdd(),
            FloatLoops.productPlus(0),
            FloatLoops.scaledPlus(0),
            FloatLoops.affine(0, 0),
            FloatLoops.hornerSteps(0, 0),
            FloatLoops.atLeast(0),
            FloatLoops.atMost(0),
            FloatLoops.shiftedBits(1),
            FloatLoops.binary(Fn.DIV)
        };
        float[][] sums = new float[ProductLoops.ROWS][LENGTH];
        float[][] lines = new float[ProductLoops.STEPS][LENGTH];
        float[] operand = new float[LENGTH];
        float[] result = new float[LENGTH];
        int[] starts = new int[ProductLoops.ROWS];
        for (int round = 0; round < ROUNDS; round++) {
            for (int call = 0; call < CALLS_IN_A_ROUND; call++) {
                update.run(sums, 0, lines, 0, operand, starts, 0, 1, LENGTH);
            }
            for (Loop loop : loops) {
                for (int call = 0; call < CALLS_IN_A_ROUND / 4; call++) {
                    loop.run(operand, operand, operand, result, LENGTH);
                }
            }
            LockSupport.parkNanos(NANOS_BETWEEN_ROUNDS);
        }
    }
}
