package dev.weft.cuda.internal.driver;

import static dev.weft.cuda.internal.driver.Driver.check;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import jcuda.Pointer;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUresult;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/** A queue of work that the device does in order. For one thread at a time. */
public final class CudaStream extends Resource {
    private final Gpu gpu;
    private final CUstream stream;

    /** What queued work refers to, kept from the reclaimer until that work is done. */
    private final List<Object> inUse = new ArrayList<>();

    private CudaStream(Gpu gpu, CUstream stream) {
        super(gpu, "cuStreamDestroy", () -> JCudaDriver.cuStreamDestroy(stream));
        this.gpu = gpu;
        this.stream = stream;
    }

    public static CudaStream create(Gpu gpu) {
        CUstream stream = new CUstream();
        gpu.call("cuStreamCreate", () -> JCudaDriver.cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING));
        return new CudaStream(gpu, stream);
    }

    /**
     * Queues a launch on a one-dimensional grid. The kernel takes the buffers' addresses and then the integers, of
     * which the driver reads as many low bytes as each parameter has.
     */
    public void launch(LoadedKernel kernel, int blocks, int threads, DeviceMemory[] buffers, long[] integers) {
        Pointer[] pointers = new Pointer[buffers.length + integers.length];
        for (int i = 0; i < pointers.length; i++) {
            long argument = i < buffers.length ? buffers[i].address() : integers[i - buffers.length];
            pointers[i] = Pointer.to(new long[] {argument});
        }
        inUse.add(buffers);
        inUse.add(kernel);
        int result = gpu.attempt(() -> JCudaDriver.cuLaunchKernel(
                kernel.function(), blocks, 1, 1, threads, 1, 1, 0, stream, Pointer.to(pointers), null));
        if (result != CUresult.CUDA_SUCCESS) {
            check(result, "cuLaunchKernel of " + kernel);
        }
    }

    public void upload(PinnedMemory from, int fromOffset, DeviceMemory to, long toOffset, int bytes) {
        inUse.add(to);
        gpu.call(
                "cuMemcpyHtoDAsync",
                () -> JCudaDriver.cuMemcpyHtoDAsync(to.at(toOffset), from.at(fromOffset), bytes, stream));
    }

    public void download(DeviceMemory from, long fromOffset, PinnedMemory to, int toOffset, int bytes) {
        inUse.add(from);
        gpu.call(
                "cuMemcpyDtoHAsync",
                () -> JCudaDriver.cuMemcpyDtoHAsync(to.at(toOffset), from.at(fromOffset), bytes, stream));
    }

    public void copy(DeviceMemory from, long fromOffset, DeviceMemory to, long toOffset, long bytes) {
        inUse.add(from);
        inUse.add(to);
        gpu.call(
                "cuMemcpyDtoDAsync",
                () -> JCudaDriver.cuMemcpyDtoDAsync(to.at(toOffset), from.at(fromOffset), bytes, stream));
    }

    /**
     * Records what {@code work} queues on this stream, without doing it. The work may not wait for it.
     *
     * <p>The capture is relaxed, because a stricter one forbids the allocation of a temporary that an interrupted run
     * never reached, and must end on the operating system's thread on which it began, which a virtual thread cannot promise.
     */
    public CapturedGraph record(Runnable work) {
        gpu.call(
                "cuStreamBeginCapture",
                () -> JCudaDriver.cuStreamBeginCapture(stream, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED));
        CUgraph graph = new CUgraph();
        IntSupplier end = () -> JCudaDriver.cuStreamEndCapture(stream, graph);
        IntSupplier destroy = () -> JCudaDriver.cuGraphDestroy(graph);
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            // The stream is useless until its capture has ended.
            if (gpu.attempt(end) == CUresult.CUDA_SUCCESS) {
                gpu.release("cuGraphDestroy", destroy);
            }
            throw e;
        }
        gpu.call("cuStreamEndCapture", end);
        try {
            CUgraphExec executable = new CUgraphExec();
            gpu.call("cuGraphInstantiate", () -> JCudaDriver.cuGraphInstantiate(executable, graph, 0L));
            return new CapturedGraph(gpu, executable, List.copyOf(inUse));
        } finally {
            gpu.release("cuGraphDestroy", destroy);
        }
    }

    public void replay(CapturedGraph recording) {
        inUse.add(recording);
        gpu.call("cuGraphLaunch", () -> JCudaDriver.cuGraphLaunch(recording.graph(), stream));
    }

    /** Returns the milliseconds that the device, by its own clock, spends on what {@code work} queues. Waits for it. */
    public float time(Runnable work) {
        try (CudaEvent start = CudaEvent.create(gpu);
                CudaEvent end = CudaEvent.create(gpu)) {
            start.placeIn(stream);
            work.run();
            end.placeIn(stream);
            synchronize();
            return end.millisSince(start);
        }
    }

    /** Waits for all queued work, and reports a failure in any of it. */
    public void synchronize() {
        int result = gpu.attempt(() -> JCudaDriver.cuStreamSynchronize(stream));
        inUse.clear();
        Reclaimer.noteUse();
        check(result, "cuStreamSynchronize");
    }
}
