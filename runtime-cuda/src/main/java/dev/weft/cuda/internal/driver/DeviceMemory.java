package dev.weft.cuda.internal.driver;

import static dev.weft.cuda.internal.driver.Driver.check;

import java.util.Locale;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/** An allocation on the device, aligned to 256 bytes. */
public final class DeviceMemory extends Resource {
    private final Address address;
    private final long bytes;

    private DeviceMemory(Gpu gpu, Address address, long bytes) {
        super(gpu, "cuMemFree", () -> JCudaDriver.cuMemFree(address));
        this.address = address;
        this.bytes = bytes;
    }

    /** Allocates memory of undefined content, or says how much the device lacks. */
    public static DeviceMemory allocate(Gpu gpu, long bytes) {
        gpu.makeCurrent();
        Address address = new Address();
        // The driver refuses an empty allocation.
        int result = JCudaDriver.cuMemAlloc(address, Math.max(bytes, 1));
        if (result == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
            throw outOfMemory(gpu, bytes);
        }
        check(result, "cuMemAlloc");
        return new DeviceMemory(gpu, address, bytes);
    }

    /** Returns the address that a kernel takes as its argument. */
    public long address() {
        return address.value();
    }

    public long bytes() {
        return bytes;
    }

    CUdeviceptr at(long offset) {
        return address.withByteOffset(offset);
    }

    private static CudaException outOfMemory(Gpu gpu, long bytes) {
        long[] free = new long[1];
        long[] total = new long[1];
        check(JCudaDriver.cuMemGetInfo(free, total), "cuMemGetInfo");
        return new CudaException("out of device memory on " + gpu + " (" + gpu.name() + "): " + mebibytes(bytes)
                + " more are needed, and " + mebibytes(free[0]) + " of " + mebibytes(total[0]) + " are free."
                + " Use a smaller batch, or close programs and arrays that are no longer needed.");
    }

    private static String mebibytes(long bytes) {
        return String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1 << 20));
    }

    /** JCuda shows a pointer's value only to subclasses. */
    private static final class Address extends CUdeviceptr {
        long value() {
            return getNativePointer();
        }
    }
}
