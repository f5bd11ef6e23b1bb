package dev.weft.cuda.internal.driver;

import static dev.weft.cuda.internal.driver.Driver.check;

import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/** A module on the device, and the one kernel in it. */
public final class LoadedKernel extends Resource {
    private final CUfunction function = new CUfunction();
    private final String name;

    private LoadedKernel(Gpu gpu, CUmodule module, String name) {
        super(gpu, "cuModuleUnload", () -> JCudaDriver.cuModuleUnload(module));
        this.name = name;
    }

    public static LoadedKernel load(Gpu gpu, byte[] cubin, String name) {
        gpu.makeCurrent();
        CUmodule module = new CUmodule();
        check(JCudaDriver.cuModuleLoadData(module, cubin), "cuModuleLoadData");
        LoadedKernel kernel = new LoadedKernel(gpu, module, name);
        check(JCudaDriver.cuModuleGetFunction(kernel.function, module, name), "cuModuleGetFunction");
        return kernel;
    }

    CUfunction function() {
        return function;
    }

    @Override
    public String toString() {
        return name;
    }
}
