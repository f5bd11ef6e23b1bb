package dev.weft.cuda.internal.driver;

import jcuda.driver.CUgraphExec;
import jcuda.driver.JCudaDriver;

/** An executable CUDA graph: launches with fixed arguments, which one driver call repeats. */
public final class Recording extends Resource {
    private final CUgraphExec graph;

    Recording(Gpu gpu, CUgraphExec graph) {
        super(gpu, "cuGraphExecDestroy", () -> JCudaDriver.cuGraphExecDestroy(graph));
        this.graph = graph;
    }

    CUgraphExec graph() {
        return graph;
    }
}
