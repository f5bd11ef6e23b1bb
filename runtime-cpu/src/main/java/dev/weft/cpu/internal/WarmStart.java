package dev.weft.cpu.internal;

import static dev.weft.array.DType.F32;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.cpu.internal.loops.LoopDrill;
import dev.weft.cpu.internal.step.Tiering;
import dev.weft.internal.concurrent.Daemon;
import dev.weft.internal.pass.Pipeline;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.Map;

/**
 * Compiles and runs a small layer on a spare thread, while a JVM's first program is still in the passes. That loads the code
 * which comes after them.
 */
final class WarmStart {
    private static final int ROWS = 6;
    private static final int DEPTH = 6;
    private static final int WIDTH = 256;

    private WarmStart() {}

    static void run() {
        // A dump is to show the user's graphs alone.
        if (Pipeline.isDumping()) {
            return;
        }
        Daemon.start("weft-drill", LoopDrill::run);
        Device device =
                Device.of(new CpuBackend(CpuOptions.defaults().withThreads(1).withTiering(Tiering.FIRST_ONLY)));
        Graph g = new Graph();
        Tensor x = g.input("x", F32, Shape.of(Dim.dynamic("rows"), Dim.of(DEPTH)));
        Tensor y = x.matmul(g.input("w", F32, DEPTH, WIDTH));
        g.output("y", y.mul(y.erf()).softmax(1));
        Map<String, NdArray> inputs =
                Map.of("x", NdArray.zeros(F32, ROWS, DEPTH), "w", NdArray.zeros(F32, DEPTH, WIDTH));
        try (Program program = g.compile(device)) {
            program.run(inputs);
        }
    }
}
