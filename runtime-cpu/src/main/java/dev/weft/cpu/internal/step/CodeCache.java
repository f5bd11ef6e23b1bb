package dev.weft.cpu.internal.step;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.TieredCode;
import dev.weft.cpu.internal.interpret.InterpretedKernel;
import dev.weft.cpu.internal.launch.Transposer;
import dev.weft.cpu.internal.load.CodeGenerator;
import dev.weft.cpu.internal.load.GeneratedKernel;
import dev.weft.cpu.internal.load.SourceCompiler;
import dev.weft.cpu.internal.lower.Costs;
import dev.weft.cpu.internal.product.Routine;
import dev.weft.internal.concurrent.BoundedCache;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.KernelPrinter;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The kernels and shared routines of one target, on both tiers. Programs that share a cache get the code that the JIT has warmed
 * for any of them.
 */
public final class CodeCache {
    private static final int KERNELS = 512;
    private static final int ROUTINES = 256;

    private static final int SIZES_IN_COMMITS = 16;

    /** A kernel on the first tier, and its code for the second. */
    record Forms(
            InterpretedKernel interpreted,
            TieredCode<GeneratedKernel> generated,
            BoundedCache<String, TieredCode<GeneratedKernel>> bySizes,
            PracticeBuffers.Slots slots,
            int costPerElement) {
        /**
         * Returns the generated code as a commit may take it: once it has won at these very sizes. At others it may meet a branch that
         * C2 has left out, and allocate until it is compiled again.
         */
        TieredCode<GeneratedKernel> generatedForCommit(long[] arguments) {
            return arguments.length == 0
                    ? generated
                    : bySizes.get(Arrays.toString(arguments), absent -> new TieredCode<>(generated::generate));
        }

        boolean isPromoted() {
            return generated.promoted() != null || bySizes.values().stream().anyMatch(code -> code.promoted() != null);
        }
    }

    private final Target target;
    private final CodeGenerator generator;
    private final BoundedCache<String, Forms> kernels = new BoundedCache<>(KERNELS, dropped -> {});
    private final BoundedCache<Routine<?>, TieredCode<?>> routines = new BoundedCache<>(ROUTINES, dropped -> {});
    private final Map<DType, TieredCode<Transposer>> transposers = new ConcurrentHashMap<>();

    /** Creates a cache that asks for the compiler only when it first generates code. */
    public CodeCache(Target target, Supplier<SourceCompiler> compiler) {
        this.target = target;
        this.generator = new CodeGenerator(target, compiler);
    }

    public Target target() {
        return target;
    }

    Forms forms(Kernel kernel) {
        return kernels.get(
                KernelPrinter.print(kernel),
                text -> new Forms(
                        InterpretedKernel.of(kernel, target),
                        new TieredCode<>(
                                () -> generator.kernel(
                                        kernel, type -> transposer(type).generate()),
                                generator::forget),
                        new BoundedCache<>(SIZES_IN_COMMITS, dropped -> {}),
                        PracticeBuffers.Slots.of(kernel),
                        Costs.perElement(kernel)));
    }

    @SuppressWarnings("unchecked") // Each routine is filed with code of its own type.
    <T> TieredCode<T> routine(Routine<T> routine) {
        return (TieredCode<T>) routines.get(routine, absent -> new TieredCode<>(() -> generator.routine(routine)));
    }

    TieredCode<Transposer> transposer(DType type) {
        return transposers.computeIfAbsent(type, absent -> new TieredCode<>(() -> generator.transposer(type)));
    }
}
