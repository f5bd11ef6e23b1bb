package dev.weft.internal.backend;

import dev.weft.internal.array.ConstantData;
import dev.weft.internal.graph.Node;
import dev.weft.internal.kernel.ConvolutionKernel;
import dev.weft.internal.kernel.Kernel;
import java.util.List;

/**
 * What a runtime provides: memory, compiled kernels and lanes to launch them on. It is used from many threads.
 *
 * <p>Work moves as early as it can. A step is {@linkplain #prepare prepared} once per program, {@linkplain
 * PreparedStep#bind bound} once per set of sizes, and {@linkplain BoundStep#launch launched} in each run.
 */
public interface Backend {
    /** Returns a kernel's self-contained source. It needs no hardware and no {@link #connect()}. */
    KernelSource source(Kernel kernel);

    /** Tells whether products are much faster on 16-bit floats than on f32. It needs no hardware either. */
    default boolean favoursHalfProducts() {
        return false;
    }

    /**
     * Tells whether a convolution should reach this backend as a {@link ConvolutionKernel}, and not as a contraction of patches or
     * a sum over taps. It is asked only about those that such a kernel can express, and needs no hardware.
     *
     * @param channelsLast whether the channels of a pixel of its input will lie side by side
     */
    default boolean wantsConvolutionKernel(Node convolution, boolean channelsLast) {
        return false;
    }

    /**
     * Reaches the hardware, or throws an exception that says what is missing. It comes before any method below, and
     * may be called again.
     */
    void connect();

    /** Returns where the buffers live. Backends on one physical device must return the same object. */
    Memory memory();

    /** Compiles steps, in parallel if that helps, and returns them in the same order. */
    List<PreparedStep> prepare(List<StepRequest> steps);

    /**
     * Returns a buffer for each constant that launches read, where the memory is the host's. It may be one that only
     * launches and a lane's copies can read.
     */
    default List<Object> hostBuffers(List<ConstantData> constants) {
        return constants.stream().map(ConstantData::borrow).toList();
    }

    /** Opens a lane, which one workspace keeps for many runs. */
    Lane openLane();
}
