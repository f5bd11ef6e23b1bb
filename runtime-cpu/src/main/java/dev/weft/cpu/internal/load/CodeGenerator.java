package dev.weft.cpu.internal.load;

import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.EmittedKernel;
import dev.weft.cpu.internal.emit.JavaSource;
import dev.weft.cpu.internal.emit.KernelEmitter;
import dev.weft.cpu.internal.emit.RoutineEmitter;
import dev.weft.cpu.internal.emit.TransposerEmitter;
import dev.weft.cpu.internal.emit.sweep.EmittedLoop;
import dev.weft.cpu.internal.hotspot.Target;
import dev.weft.cpu.internal.hotspot.VectorLoop;
import dev.weft.cpu.internal.launch.Transposer;
import dev.weft.cpu.internal.launch.Worker;
import dev.weft.cpu.internal.product.Routine;
import dev.weft.internal.concurrent.BoundedCache;
import dev.weft.internal.kernel.Kernel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Emits, compiles and loads the second tier's code for one target. Its kernels share their vector loops. */
public final class CodeGenerator {
    /** HotSpot leaves longer methods to the interpreter for good. */
    private static final int LONGEST_COMPILED_METHOD = 8000;

    private static final int LOOPS = 512;

    private record LoadedLoop(Class<? extends VectorLoop> type, int longestMethod) {}

    private final Target target;
    private final Supplier<SourceCompiler> compiler;
    private final BoundedCache<String, LoadedLoop> loops = new BoundedCache<>(LOOPS, dropped -> {});

    /** Creates a generator that asks for the compiler only when it first needs it. */
    public CodeGenerator(Target target, Supplier<SourceCompiler> compiler) {
        this.target = target;
        this.compiler = compiler;
    }

    /** Stages are sized by an estimate, so one that turns out too long for the JIT is emitted again in halves. */
    public GeneratedKernel kernel(Kernel kernel, Function<DType, Transposer> transposers) {
        for (int capacity = KernelEmitter.STAGE_CAPACITY; ; capacity /= 2) {
            EmittedKernel emitted = KernelEmitter.of(kernel, target, capacity).emitted();
            SourceCompiler.Bytecode code = compile(emitted.source());
            int longestMethod = code.longestMethod();
            List<Class<? extends VectorLoop>> callees = new ArrayList<>();
            for (EmittedLoop loop : emitted.loops()) {
                LoadedLoop loaded = loops.get(loop.key(), absent -> loop(JavaSource.of(loop)));
                longestMethod = Math.max(longestMethod, loaded.longestMethod);
                callees.add(loaded.type);
            }
            if (longestMethod <= LONGEST_COMPILED_METHOD || capacity <= KernelEmitter.SMALLEST_STAGE) {
                Transposer[] byType = new Transposer[DType.values().length];
                emitted.transposedTypes().forEach(type -> byType[type.ordinal()] = transposers.apply(type));
                String name = emitted.source().qualifiedName();
                return new GeneratedKernel(
                        GeneratedClassLoader.define(name, code.classFile(), Worker.class, callees),
                        callees,
                        emitted.workload(),
                        byType);
            }
        }
    }

    /** Sees to it that no later kernel gets this one's loops. */
    public void forget(GeneratedKernel kernel) {
        loops.drop(loop -> kernel.calls(loop.type));
    }

    public <T> T routine(Routine<T> routine) {
        return instance(RoutineEmitter.emit(target, routine), routine.type());
    }

    public Transposer transposer(DType type) {
        return instance(TransposerEmitter.emit(target, type), Transposer.class);
    }

    private <T> T instance(JavaSource source, Class<T> type) {
        return GeneratedClassLoader.instantiate(GeneratedClassLoader.define(
                source.qualifiedName(), compile(source).classFile(), type));
    }

    private LoadedLoop loop(JavaSource source) {
        SourceCompiler.Bytecode code = compile(source);
        return new LoadedLoop(
                GeneratedClassLoader.define(source.qualifiedName(), code.classFile(), VectorLoop.class),
                code.longestMethod());
    }

    private SourceCompiler.Bytecode compile(JavaSource source) {
        return compiler.get().compile(source.qualifiedName(), source.text());
    }
}
