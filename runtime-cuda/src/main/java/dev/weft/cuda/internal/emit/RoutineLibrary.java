package dev.weft.cuda.internal.emit;

import dev.weft.array.DType;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Kernels that are written out in a {@code .cuh} resource, in sections as {@link Helpers} reads them. A kernel's section
 * starts its definition with {@code KERNEL}. It may use types and constants that each variant defines. Thread-safe.
 */
public final class RoutineLibrary {
    public static final int THREADS = Emitter.THREADS;

    private final Helpers sections;
    private final Map<String, Source> variants = new ConcurrentHashMap<>();

    public RoutineLibrary(String resource) {
        sections = new Helpers(resource);
    }

    /** Returns the file of a variant. Each of its definitions is a {@link DType} or an integer. */
    public Source source(String kernel, Map<String, ?> definitions) {
        StringBuilder variant = new StringBuilder("\nconstexpr int THREADS = " + THREADS + ";\n");
        new TreeMap<>(definitions)
                .forEach((name, value) -> variant.append(
                        value instanceof DType
                                ? "typedef " + value + " " + name + ";\n"
                                : "constexpr int " + name + " = " + value + ";\n"));
        return variants.computeIfAbsent(kernel + variant, key -> write(kernel, variant + sections.neededBy(kernel)));
    }

    private static Source write(String kernel, String code) {
        String name = kernel + "_" + KernelFile.hash(code);
        return new Source(
                name,
                Code.fill(
                        """
                // Launch this kernel with blocks of $ threads. Compile it with --fmad=false, or it will not round as it must.

                typedef long long idx;
                $$""",
                        THREADS,
                        Helpers.COMMON.neededBy(code),
                        code.replace(
                                "KERNEL(", "extern \"C\" __global__ void __launch_bounds__(THREADS) " + name + "(")));
    }
}
