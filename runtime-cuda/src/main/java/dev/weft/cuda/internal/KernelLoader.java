package dev.weft.cuda.internal;

import dev.weft.cuda.internal.driver.Gpu;
import dev.weft.cuda.internal.driver.LoadedKernel;
import dev.weft.cuda.internal.emit.Source;
import dev.weft.cuda.internal.nvrtc.CubinCache;
import dev.weft.cuda.internal.nvrtc.Nvrtc;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Takes a kernel's source onto one GPU, from memory, from the disk cache or through NVRTC. Thread-safe. */
final class KernelLoader {
    /** Kernels that stay loaded for later programs. Any other is unloaded once no program refers to it. */
    private static final int MOST_KEPT = 1024;

    private final Gpu gpu;
    private final Nvrtc nvrtc;
    private final CubinCache cache;
    private final List<String> options;
    private final String toolchain;
    private final Map<Source, LoadedKernel> recent = new LinkedHashMap<>(16, 0.75f, true);

    KernelLoader(Gpu gpu, Nvrtc nvrtc, CubinCache cache) {
        nvrtc.requireSupport(gpu.architecture());
        this.gpu = gpu;
        this.nvrtc = nvrtc;
        this.cache = cache;
        options = Nvrtc.options(gpu.architecture());
        toolchain = "NVRTC " + nvrtc.version() + " " + options + "\n";
    }

    LoadedKernel load(Source source) {
        synchronized (recent) {
            LoadedKernel known = recent.get(source);
            if (known != null) {
                return known;
            }
        }
        // Compiling holds no lock. Two threads may then compile one kernel, which only wastes time.
        byte[] cubin = cache.get(
                toolchain + source.text(),
                () -> nvrtc.compile(source.name(), source.text(), options).cubin());
        LoadedKernel loaded = LoadedKernel.load(gpu, cubin, source.name());
        synchronized (recent) {
            recent.put(source, loaded);
            if (recent.size() > MOST_KEPT) {
                recent.remove(recent.keySet().iterator().next());
            }
        }
        return loaded;
    }
}
