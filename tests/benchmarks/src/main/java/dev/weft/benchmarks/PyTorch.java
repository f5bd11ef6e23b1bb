package dev.weft.benchmarks;

import dev.weft.benchmarks.work.ModelFiles;
import dev.weft.benchmarks.work.TextProblem;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Starts the Python scripts, with the settings under which PyTorch is at its fastest. */
record PyTorch(Path python, Path root, int threads) {
    ProcessBuilder worker(String mode, Path folder) {
        return script("peers.py", List.of(mode, folder.toString(), ModelFiles.FOLDER.toString()));
    }

    /** Scores forests with the {@code library} that trained each, or with {@code lleaves}. */
    ProcessBuilder forestWorker(String mode, Path folder) {
        return script("forests.py", List.of(mode, folder.toString(), ModelFiles.FOLDER.toString()));
    }

    void trainForest(String name) throws IOException, InterruptedException {
        List<String> arguments = List.of("train", ModelFiles.FOLDER.toString(), name);
        if (script("forests.py", arguments).inheritIO().start().waitFor() != 0) {
            throw new IOException("forests.py could not train " + name);
        }
    }

    /** Exports models to the cache. */
    void export(List<String> names) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(ModelFiles.FOLDER.toString()));
        arguments.addAll(names);
        if (script("zoo.py", arguments).inheritIO().start().waitFor() != 0) {
            throw new IOException("PyTorch could not export all of " + String.join(", ", names));
        }
    }

    /** Fetches and writes the files of the rows that embed texts. */
    void provideTexts() throws IOException, InterruptedException {
        List<String> arguments = List.of(TextProblem.EXPORT.toString(), TextProblem.FOLDER.toString());
        if (script("texts.py", arguments).inheritIO().start().waitFor() != 0) {
            throw new IOException("texts.py could not provide the texts and their model");
        }
    }

    private ProcessBuilder script(String name, List<String> arguments) {
        ProcessBuilder command = new ProcessBuilder(
                python.toString(),
                root.resolve("tests/benchmarks").resolve(name).toString());
        command.command().addAll(arguments);
        Map<String, String> environment = command.environment();
        environment.put("PYTHONPATH", root.resolve("tests/fixtures").toString());
        environment.put("OMP_NUM_THREADS", String.valueOf(threads));
        environment.put("MKL_NUM_THREADS", String.valueOf(threads));
        // Otherwise glibc hands large tensors back to the system, and every call faults their pages in again.
        environment.put("MALLOC_MMAP_MAX_", "0");
        environment.put("MALLOC_TRIM_THRESHOLD_", String.valueOf(1L << 33));
        environment.put(
                "TORCHINDUCTOR_CACHE_DIR", ModelFiles.CACHE.resolve("inductor").toString());
        environment.put("TORCHINDUCTOR_FREEZING", "1");
        // A pool of compiling processes would not be stopped with the worker.
        environment.put("TORCHINDUCTOR_COMPILE_THREADS", "1");
        return command;
    }
}
