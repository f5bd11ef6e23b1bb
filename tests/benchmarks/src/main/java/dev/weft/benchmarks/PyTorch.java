package dev.weft.benchmarks;

import dev.weft.benchmarks.work.ImportedModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Starts {@code peers.py} with the settings under which PyTorch is at its fastest. */
record PyTorch(Path python, Path root, int threads) {
    ProcessBuilder worker(String mode, Path folder) {
        return script(mode, folder.toString());
    }

    /** Exports a vision model to the cache, once. */
    void export(Path file) throws IOException, InterruptedException {
        if (!Files.exists(file)
                && script("export", file.toString()).inheritIO().start().waitFor() != 0) {
            throw new IOException("PyTorch could not export " + file);
        }
    }

    private ProcessBuilder script(String mode, String path) {
        ProcessBuilder command = new ProcessBuilder(
                python.toString(),
                root.resolve("tests/benchmarks/peers.py").toString(),
                mode,
                path,
                ImportedModel.CACHE.toString());
        Map<String, String> environment = command.environment();
        environment.put("PYTHONPATH", root.resolve("tests/fixtures").toString());
        environment.put("OMP_NUM_THREADS", String.valueOf(threads));
        environment.put("MKL_NUM_THREADS", String.valueOf(threads));
        // Otherwise glibc hands large tensors back to the system, and every call faults their pages in again.
        environment.put("MALLOC_MMAP_MAX_", "0");
        environment.put("MALLOC_TRIM_THRESHOLD_", String.valueOf(1L << 33));
        environment.put(
                "TORCHINDUCTOR_CACHE_DIR",
                ImportedModel.CACHE.resolve("inductor").toString());
        environment.put("TORCHINDUCTOR_FREEZING", "1");
        // A pool of compiling processes would not be stopped with the worker.
        environment.put("TORCHINDUCTOR_COMPILE_THREADS", "1");
        return command;
    }
}
