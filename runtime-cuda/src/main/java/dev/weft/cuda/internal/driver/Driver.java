package dev.weft.cuda.internal.driver;

import jcuda.driver.CUresult;
import jcuda.driver.JCudaDriver;

/** Starts the driver, and turns its return codes into exceptions. */
final class Driver {
    private static final int OLDEST_VERSION = 12_000;
    private static final String OR_CPU = ", or run on the CPU.";

    private Driver() {}

    /** Loads and initialises the driver, and returns its CUDA version as 1000 * major + 10 * minor. */
    static int start() {
        int result;
        try {
            result = JCudaDriver.cuInit(0);
        } catch (LinkageError e) {
            throw new CudaException(whyNotLoaded(), e);
        }
        switch (result) {
            case CUresult.CUDA_ERROR_NO_DEVICE -> throw noDevice();
            case CUresult.CUDA_ERROR_STUB_LIBRARY ->
                throw new CudaException("the libcuda.so.1 that was loaded is the CUDA toolkit's stub, not a driver."
                        + " Take the 'stubs' folder off LD_LIBRARY_PATH" + OR_CPU);
            case CUresult.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH ->
                throw new CudaException("libcuda.so.1 and the NVIDIA kernel module have different versions."
                        + " Reboot if the driver was just upgraded" + OR_CPU);
            default -> check(result, "cuInit");
        }
        int[] version = new int[1];
        check(JCudaDriver.cuDriverGetVersion(version), "cuDriverGetVersion");
        if (version[0] < OLDEST_VERSION) {
            throw new CudaException("the NVIDIA driver supports CUDA " + version[0] / 1000 + "."
                    + version[0] % 1000 / 10 + ", and Weft needs 12.0. Install driver 525 or newer" + OR_CPU);
        }
        return version[0];
    }

    static CudaException noDevice() {
        return new CudaException("no CUDA device: the NVIDIA driver is installed but sees no GPU."
                + " Check nvidia-smi and CUDA_VISIBLE_DEVICES" + OR_CPU);
    }

    static void check(int result, String call) {
        if (result != CUresult.CUDA_SUCCESS) {
            throw new CudaException(call + " failed with " + describe(result));
        }
    }

    private static String describe(int result) {
        String[] text = new String[1];
        boolean known = JCudaDriver.cuGetErrorString(result, text) == CUresult.CUDA_SUCCESS;
        return CUresult.stringFor(result) + (known ? ": " + text[0] : "");
    }

    private static String whyNotLoaded() {
        String system = System.getProperty("os.name");
        String processor = System.getProperty("os.arch");
        if (!"Linux".equals(system) || !"amd64".equals(processor)) {
            return "the CUDA runtime needs Linux on x86-64, and this is " + system + " on " + processor
                    + ". Run on the CPU.";
        }
        return "no NVIDIA driver: libcuda.so.1 could not be loaded. Install the driver (in a container, start it"
                + " with --gpus all)" + OR_CPU;
    }
}
