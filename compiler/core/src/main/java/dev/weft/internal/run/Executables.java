package dev.weft.internal.run;

import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.error.InsufficientMemoryException;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.backend.Backend;
import dev.weft.internal.concurrent.BoundedCache;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Premises;
import dev.weft.internal.ops.OpenBroadcasts;
import dev.weft.internal.plan.Lowering;
import dev.weft.internal.plan.Signature;
import dev.weft.internal.size.Size;
import dev.weft.internal.state.RandomState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The compiled forms of one program: one for a graph's usual runs, and one per specialisation of a template or fallback. */
public final class Executables {
    static final int MAX_SPECIALISATIONS = 16;

    /** The constants that specialisations compute for themselves may take one part in so many of the memory. */
    private static final int PARTS_OF_MEMORY = 8;

    private final Backend backend;
    private final UnaryOperator<IrGraph> addChecks;
    private final RandomState random;
    private final WorkspacePool pool;
    private final @Nullable GraphTemplate template;
    private final @Nullable Premises usual;
    private final Set<String> sizesFromData;
    private final BoundedCache<Occasion, Executable> specialisations =
            new BoundedCache<>(MAX_SPECIALISATIONS, Executable::close);
    private final AtomicBoolean closed = new AtomicBoolean();
    private final AtomicLong runs = new AtomicLong();
    private final AtomicLong compilations = new AtomicLong();
    private volatile @Nullable Executable single;

    /** What is done with an executable. It is given all that varies, so that a warm run need not allocate a closure. */
    public interface Work<A, T> {
        T apply(Executable executable, Map<String, NdArray> inputs, A argument);
    }

    /** The runs that a specialisation serves: those that meet its premises, once they have corrected these guesses. */
    private record Occasion(Premises premises, Map<Size, Long> learnt) {}

    /** The figures of all the executables together. */
    public record Census(
            long runs,
            long compilations,
            int interpretedKernels,
            int generatedKernels,
            long weightBytes,
            long workspaceBytes) {}

    /**
     * Compiles the usual graph, if there is one.
     *
     * @param addChecks is applied to each graph before it is compiled
     */
    public Executables(GraphSource source, Backend backend, long seed, UnaryOperator<IrGraph> addChecks) {
        backend.connect();
        this.backend = backend;
        this.addChecks = addChecks;
        this.random = new RandomState(seed);
        this.pool = WorkspacePool.open(backend.memory());
        if (source instanceof IrGraph recorded) {
            IrGraph graph = OpenBroadcasts.forUsualRuns(recorded);
            template = graph.fallback().orElse(null);
            usual = new Premises(graph, Map.of());
            sizesFromData = graph.sizesFromData();
            single = compiling(() -> load(graph));
        } else {
            template = (GraphTemplate) source;
            usual = null;
            sizesFromData = Set.of();
        }
    }

    public RandomState random() {
        return random;
    }

    public void countRun() {
        runs.incrementAndGet();
    }

    public Census census() {
        List<Executable> all = new ArrayList<>(specialisations.values());
        Optional.ofNullable(single).ifPresent(all::add);
        Map<Boolean, Integer> kernels = new HashMap<>();
        IdentityHashMap<ConstantData, Long> weights = new IdentityHashMap<>();
        long unsharedBytes = 0;
        for (Executable executable : all) {
            executable
                    .loaded()
                    .kernelsInterpreted()
                    .values()
                    .forEach(interpreted -> kernels.merge(interpreted, 1, Integer::sum));
            executable.loaded().hostConstants().forEach(constant -> weights.put(constant, constant.heapBytes()));
            unsharedBytes += executable.loaded().deviceConstantBytes();
        }
        long weightBytes = unsharedBytes
                + weights.values().stream().mapToLong(Long::longValue).sum();
        return new Census(
                runs.get(),
                compilations.get(),
                kernels.getOrDefault(true, 0),
                kernels.getOrDefault(false, 0),
                weightBytes,
                pool.idleBytes());
    }

    /** Refuses a name to which no caller can give a size. */
    public void requireBindable(String dimension) {
        if (sizesFromData.contains(dimension)) {
            throw new BadRequestException("bind: dimension '" + dimension
                    + "' depends on data, so each run finds its size. Read it from the shape of an output.");
        }
    }

    /** As {@link #serve(Map, Object, Work)}, for a caller that can afford a closure. */
    public <T> T serve(Map<String, NdArray> inputs, Function<Executable, T> work) {
        return serve(inputs, work, (executable, same, closure) -> closure.apply(executable));
    }

    /**
     * Does some work with the executable for these inputs. If that finds in mid-run that its graph does not serve them, the work
     * begins again: with the fallback's after the usual graph, and then for as long as each attempt corrects another guess.
     */
    public <A, T> T serve(Map<String, NdArray> inputs, A argument, Work<A, T> work) {
        boolean isUsual = template == null || (usual != null && usual.hold(inputs));
        Map<Size, Long> learnt = Map.of();
        while (true) {
            try (Executable.Lease lease = lease(inputs, isUsual, learnt)) {
                return work.apply(lease.executable(), inputs, argument);
            } catch (BrokenGuardException e) {
                if (template == null
                        || (!isUsual
                                && learnt.keySet().containsAll(e.corrections().keySet()))) {
                    throw e;
                }
                // The usual graph's names for its sizes need not be the fallback's.
                learnt = isUsual ? learnt : merged(learnt, e.corrections());
                isUsual = false;
            }
        }
    }

    private static Map<Size, Long> merged(Map<Size, Long> first, Map<Size, Long> second) {
        Map<Size, Long> both = new HashMap<>(first);
        both.putAll(second);
        return both;
    }

    /** Returns an executable, which stays alive until the lease is closed. */
    private Executable.Lease lease(Map<String, NdArray> inputs, boolean isUsual, Map<Size, Long> learnt) {
        while (!closed.get()) {
            // Another thread may close or evict the executable between finding and leasing it.
            Executable executable = isUsual || template == null ? single : specialise(template, inputs, learnt);
            Executable.Lease lease = executable == null ? null : executable.tryLease();
            if (lease != null) {
                return lease;
            }
        }
        throw new IllegalStateException("the program is closed. Compile the graph again.");
    }

    public void close() {
        if (closed.compareAndSet(false, true)) {
            Executable executable = single;
            single = null;
            if (executable != null) {
                executable.close();
            }
            specialisations.clear();
        }
    }

    private Executable specialise(GraphTemplate declared, Map<String, NdArray> inputs, Map<Size, Long> learnt) {
        Executable known =
                specialisations.search(occasion -> occasion.learnt.equals(learnt) && occasion.premises.hold(inputs));
        if (known != null) {
            return known;
        }
        Executable executable = compiling(() -> {
            GraphTemplate source = declared.accepting(inputs).knowing(learnt);
            Map<String, Long> dimensions = new Signature(source.inputTypes(), Map.of()).dimensions(inputs, Map.of());
            Map<String, NdArray> deciding = new HashMap<>();
            // Copies, as the caller may reuse its arrays while the cache and the graph still hold them.
            source.decidingInputs()
                    .forEach(name -> deciding.put(
                            name, Objects.requireNonNull(inputs.get(name)).copy()));
            try {
                IrGraph graph = source.specialise(deciding, dimensions);
                return specialisations.get(new Occasion(new Premises(graph, deciding), learnt), any -> load(graph));
            } catch (InvalidInputException e) {
                throw Failures.ofRequest(e);
            }
        });
        specialisations.trim(Executable::computedBytes, backend.memory().capacityBytes() / PARTS_OF_MEMORY);
        if (closed.get()) {
            specialisations.clear();
        }
        return executable;
    }

    private Executable load(IrGraph graph) {
        Lowering lowering = Lowering.of(addChecks.apply(graph), random, backend);
        compilations.incrementAndGet();
        try {
            return new Executable(lowering, backend, pool);
        } catch (InsufficientMemoryException e) {
            if (!IdleWorkspaces.release(backend.memory())) {
                throw e;
            }
            return new Executable(lowering, backend, pool);
        }
    }

    private static Executable compiling(Supplier<Executable> compilation) {
        try {
            return compilation.get();
        } catch (RuntimeException | Error e) {
            InsufficientMemoryException shortage = Failures.asShortage(e, "compile the program");
            if (shortage != null) {
                throw shortage;
            }
            throw e;
        }
    }
}
