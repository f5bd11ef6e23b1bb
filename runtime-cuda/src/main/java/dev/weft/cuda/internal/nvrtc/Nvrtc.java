package dev.weft.cuda.internal.nvrtc;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import dev.weft.cuda.internal.driver.CudaException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** NVIDIA's run-time compiler. It needs no GPU, and any number of threads may call it at once. */
public final class Nvrtc {
    /** The system property that names NVRTC's file or folder, ahead of the variable {@code WEFT_NVRTC}. */
    public static final String PROPERTY = "weft.nvrtc";

    /** RTLD_LAZY without JNA's default RTLD_GLOBAL, so that another NVRTC in the process keeps its own symbols. */
    private static final Map<String, Object> LOCAL = Map.of(Library.OPTION_OPEN_FLAGS, 1);

    /** NVRTC recurses along a chain of values. A thousand of them overflow a usual stack, which kills the JVM. */
    private static final long STACK_BYTES = 256L << 20;

    private final NvrtcLibrary library;

    /** Held only so that JNA does not unload them. */
    @SuppressWarnings("UnusedVariable")
    private final List<NativeLibrary> builtins;

    /** Machine code, and what the compiler printed. */
    public record Output(byte[] cubin, String log) {}

    private Nvrtc(String file) {
        builtins = loadBuiltins(Path.of(file).getParent());
        library = Native.load(file, NvrtcLibrary.class, LOCAL);
    }

    /** Finds and loads an NVRTC whose major version is at most {@code newestMajor}. */
    public static Nvrtc load(int newestMajor) {
        return load(newestMajor, System.getProperty(PROPERTY));
    }

    /** Loads the NVRTC in a file or folder, or searches for one if that is null. */
    public static Nvrtc load(int newestMajor, @Nullable String place) {
        NvrtcLocator locator = new NvrtcLocator(System.getenv(), place);
        int major = Math.min(newestMajor, 13);
        CudaException missing = new CudaException("no NVRTC: found no loadable libnvrtc.so." + major
                + (major > 12 ? " or .12" : "") + " in " + locator.places() + ". Install the CUDA toolkit, or"
                + " cuda-nvrtc from conda-forge, and set " + NvrtcLocator.VARIABLE + " to the folder that holds it.");
        for (String candidate : locator.candidates(newestMajor)) {
            try {
                Nvrtc nvrtc = new Nvrtc(candidate);
                if (nvrtc.versionParts()[0] <= newestMajor) {
                    return nvrtc;
                }
            } catch (UnsatisfiedLinkError e) {
                missing.addSuppressed(e);
            }
        }
        throw missing;
    }

    /**
     * Returns the options with which kernels are compiled. Without FMA contraction, every map rounds. The process's stack
     * limit, which NVRTC would raise, is the application's and does nothing for a Java thread.
     */
    public static List<String> options(int architecture) {
        return List.of(
                "--gpu-architecture=sm_" + architecture, "--std=c++17", "--fmad=false", "--modify-stack-limit=false");
    }

    /** Returns the version, such as {@code 13.0}. */
    public String version() {
        int[] parts = versionParts();
        return parts[0] + "." + parts[1];
    }

    /** Throws unless this version compiles for the architecture. */
    public void requireSupport(int architecture) {
        int[] count = new int[1];
        check(library.nvrtcGetNumSupportedArchs(count), "nvrtcGetNumSupportedArchs");
        int[] supported = new int[count[0]];
        check(library.nvrtcGetSupportedArchs(supported), "nvrtcGetSupportedArchs");
        if (Arrays.stream(supported).noneMatch(known -> known == architecture)) {
            boolean tooOld = Arrays.stream(supported).allMatch(known -> known > architecture);
            throw new CudaException("NVRTC " + version() + " cannot compile for this GPU, which is sm_" + architecture
                    + ". Set " + NvrtcLocator.VARIABLE + " to " + (tooOld ? "an older" : "a newer") + " NVRTC.");
        }
    }

    /** Compiles on a thread with a large stack. An interrupt is left for the caller to notice. */
    public Output compile(String name, String source, List<String> options) {
        Executor onLargeStack = task -> new Thread(null, task, "weft-nvrtc", STACK_BYTES).start();
        try {
            return CompletableFuture.supplyAsync(() -> compileHere(name, source, options), onLargeStack)
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof RuntimeException failure) {
                throw failure;
            }
            throw e;
        }
    }

    private Output compileHere(String name, String source, List<String> options) {
        PointerByReference handle = new PointerByReference();
        check(library.nvrtcCreateProgram(handle, source, name + ".cu", 0, null, null), "nvrtcCreateProgram");
        try {
            Pointer program = handle.getValue();
            int result = library.nvrtcCompileProgram(program, options.size(), options.toArray(String[]::new));
            String log = Native.toString(fetch(
                    "nvrtcGetProgramLog",
                    size -> library.nvrtcGetProgramLogSize(program, size),
                    bytes -> library.nvrtcGetProgramLog(program, bytes)));
            if (result != NvrtcLibrary.SUCCESS) {
                throw new CudaException("NVRTC " + version() + " could not compile " + name + " ("
                        + library.nvrtcGetErrorString(result) + "):\n" + log);
            }
            byte[] cubin = fetch(
                    "nvrtcGetCUBIN",
                    size -> library.nvrtcGetCUBINSize(program, size),
                    bytes -> library.nvrtcGetCUBIN(program, bytes));
            return new Output(cubin, log);
        } finally {
            check(library.nvrtcDestroyProgram(handle), "nvrtcDestroyProgram");
        }
    }

    private int[] versionParts() {
        int[] major = new int[1];
        int[] minor = new int[1];
        check(library.nvrtcVersion(major, minor), "nvrtcVersion");
        return new int[] {major[0], minor[0]};
    }

    private byte[] fetch(String call, Function<long[], Integer> measure, Function<byte[], Integer> fill) {
        long[] size = new long[1];
        check(measure.apply(size), call + "Size");
        byte[] bytes = new byte[Math.toIntExact(size[0])];
        check(fill.apply(bytes), call);
        return bytes;
    }

    private void check(int result, String call) {
        if (result != NvrtcLibrary.SUCCESS) {
            throw new CudaException(call + " failed with " + library.nvrtcGetErrorString(result));
        }
    }

    /** NVRTC opens its builtins by bare name, which outside the loader's path works only if they are loaded. */
    private static List<NativeLibrary> loadBuiltins(@Nullable Path folder) {
        List<NativeLibrary> loaded = new ArrayList<>();
        if (folder != null) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "libnvrtc-builtins.so.*")) {
                files.forEach(file -> loaded.add(NativeLibrary.getInstance(file.toString(), LOCAL)));
            } catch (IOException unlistable) {
                return List.of();
            }
        }
        return loaded;
    }
}
