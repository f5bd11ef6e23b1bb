package dev.weft.cpu.internal;

import dev.weft.cpu.internal.emit.JavaSource;
import dev.weft.cpu.internal.emit.KernelEmitter;
import dev.weft.cpu.internal.hotspot.AlignedConstant;
import dev.weft.cpu.internal.hotspot.Ledger;
import dev.weft.cpu.internal.hotspot.Machine;
import dev.weft.cpu.internal.launch.CpuLane;
import dev.weft.cpu.internal.load.JaninoCompiler;
import dev.weft.cpu.internal.load.SourceCompiler;
import dev.weft.cpu.internal.lower.ConvolutionChoice;
import dev.weft.cpu.internal.lower.Costs;
import dev.weft.cpu.internal.routine.CpuRoutines;
import dev.weft.cpu.internal.step.CodeCache;
import dev.weft.cpu.internal.step.ConvolutionFilters;
import dev.weft.cpu.internal.step.StepContext;
import dev.weft.cpu.internal.step.Steps;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.backend.HostMemory;
import dev.weft.internal.backend.KernelSource;
import dev.weft.internal.backend.Lane;
import dev.weft.internal.backend.Memory;
import dev.weft.internal.backend.Preloading;
import dev.weft.internal.backend.PreparedStep;
import dev.weft.internal.backend.StepRequest;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Node;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.RoutineKernel;
import dev.weft.internal.size.Size;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Runs kernels on heap arrays: at once through a block interpreter, and as generated Java classes where those pay. */
public final class CpuBackend implements Backend {
    /** By vector width. They last as long as the JVM, so that a second program gets the code that the JIT has warmed. */
    private static final Map<Integer, CodeCache> SHARED_CACHES = new ConcurrentHashMap<>();

    private final CpuOptions options;
    private final CodeCache cache;
    private final CodeCache scalarCache;

    public CpuBackend(CpuOptions options) {
        this.options = options;
        this.cache = cache(options.vectorBits(), options.compiler());
        this.scalarCache = cache(0, options.compiler());
    }

    private static CodeCache cache(int vectorBits, @Nullable SourceCompiler compiler) {
        return compiler != null
                ? new CodeCache(Machine.target(vectorBits), () -> compiler)
                : SHARED_CACHES.computeIfAbsent(
                        vectorBits, bits -> new CodeCache(Machine.target(bits), () -> JaninoCompiler.INSTANCE));
    }

    @Override
    public KernelSource source(Kernel kernel) {
        if (kernel instanceof RoutineKernel routine) {
            return CpuRoutines.source(routine);
        }
        JavaSource source = KernelEmitter.of(kernel, cacheFor(kernel).target(), KernelEmitter.STAGE_CAPACITY)
                .listing();
        return new KernelSource(source.className() + ".java", source.text());
    }

    @Override
    public boolean wantsConvolutionKernel(Node convolution, boolean channelsLast) {
        return ConvolutionChoice.pays(convolution, channelsLast);
    }

    @Override
    public void connect() {
        Preloading.begin();
    }

    @Override
    public Memory memory() {
        return HostMemory.INSTANCE;
    }

    @Override
    public List<PreparedStep> prepare(List<StepRequest> steps) {
        Iterator<PreparedStep> tiered = prepareTiered(
                        Lists.filter(steps, step -> !(step.kernel() instanceof RoutineKernel)))
                .iterator();
        return Lists.map(
                steps,
                step -> step.kernel() instanceof RoutineKernel routine
                        ? CpuRoutines.prepare(
                                routine,
                                step.constants(),
                                work -> StepContext.threadsFor(work, options.threads(), options.workPerThread()))
                        : tiered.next());
    }

    private List<PreparedStep> prepareTiered(List<StepRequest> steps) {
        Ledger ledger = new Ledger();
        return ConvolutionFilters.around(
                steps,
                all -> Steps.prepare(
                        all,
                        kernel -> new StepContext(
                                cacheFor(kernel),
                                options.tiering(),
                                ledger,
                                options.threads(),
                                options.workPerThread()),
                        options.threads(),
                        memory().capacityBytes()));
    }

    @Override
    public List<Object> hostBuffers(List<ConstantData> constants) {
        return AlignedConstant.buffersOf(constants);
    }

    @Override
    public Lane openLane() {
        return new CpuLane(options.threads());
    }

    /** Products are never scalar for being small, as their tiles are shared and so are warm anyway. */
    private CodeCache cacheFor(Kernel kernel) {
        if (!kernel.operands().isEmpty()) {
            return cache;
        }
        Size elements = Costs.iterations(kernel);
        return elements.isConstant() && elements.constant() < options.fewestVectorElements() ? scalarCache : cache;
    }
}
