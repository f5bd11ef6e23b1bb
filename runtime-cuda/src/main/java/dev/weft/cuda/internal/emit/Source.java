package dev.weft.cuda.internal.emit;

import java.util.List;

/** A self-contained CUDA C file, and the name of the kernel in it. */
public record Source(String name, String text) {
    /** Puts several files into one. Each keeps its own helpers and its own index type. */
    public static Source join(List<Source> sources) {
        if (sources.size() == 1) {
            return sources.get(0);
        }
        StringBuilder text = new StringBuilder();
        for (Source source : sources) {
            text.append("namespace for_" + source.name + " {\n\n" + source.text + "\n}\n\n");
        }
        return new Source(
                "stages_" + KernelFile.hash(text.toString()), text.toString().stripTrailing() + "\n");
    }
}
