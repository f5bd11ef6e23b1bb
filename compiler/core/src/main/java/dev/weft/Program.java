package dev.weft;

import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.Internal;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.host.HostStage;
import dev.weft.internal.kernel.Kernel;
import dev.weft.internal.kernel.KernelPrinter;
import dev.weft.internal.pass.FiniteChecks;
import dev.weft.internal.run.Executable;
import dev.weft.internal.run.Executables;
import dev.weft.internal.run.LaunchTiming;
import dev.weft.internal.run.Rehearsal;
import dev.weft.internal.state.CacheStore;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A compiled graph. Dynamic dimensions take their sizes from each run's inputs, with no recompilation.
 *
 * <p>Any number of threads may run one program at once; they share its weights, and each gets the bits that it would
 * get alone. Runs that assign the same {@link State}, or draw random numbers, take turns.
 *
 * <p>A run throws {@link BadRequestException} for inputs that do not fit and for an index out of range, and {@link
 * dev.weft.error.InsufficientMemoryException} when the heap or the device is full. If its thread is interrupted, it
 * stops between kernels with a {@link java.util.concurrent.CancellationException} and leaves the interrupt flag set. In
 * each case no state has changed and the program stays usable.
 */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows @hidden on methods, but Error Prone does not.
public final class Program implements AutoCloseable {
    private static final Duration USUAL_WARM_UP = Duration.ofSeconds(30);

    private final Executables executables;
    private final @Nullable HostStage host;
    private final Map<String, TensorSpec> inputs;
    private final Map<String, TensorSpec> outputs;
    private final Map<String, Long> dimensions;
    private final @Nullable CacheStore cache;
    private final Watches watches;
    private final Executables.Work<Map<String, NdArray>, Map<String, NdArray>> filling = this::fill;

    private Program(
            Executables executables,
            @Nullable HostStage host,
            Map<String, TensorSpec> inputs,
            Map<String, TensorSpec> outputs,
            Map<String, Long> dimensions,
            @Nullable CacheStore cache,
            Watches watches) {
        this.executables = executables;
        this.host = host;
        this.inputs = inputs;
        this.outputs = outputs;
        this.dimensions = dimensions;
        this.cache = cache;
        this.watches = watches;
    }

    /**
     * Compiles a graph of primitives.
     *
     * @hidden
     */
    @Internal
    public static Program compile(GraphSource source, Device device, long seed) {
        return compile(source, device, seed, Watches.NONE);
    }

    static Program compile(GraphSource source, Device device, long seed, Watches watches) {
        boolean tabular = source instanceof HostedGraph hosted && hosted.tabular();
        UnaryOperator<IrGraph> checks =
                device.checksFinite() ? graph -> FiniteChecks.add(graph, tabular) : graph -> graph;
        Executables executables = new Executables(source.numeric(), device.backend(), seed, checks);
        HostStage host = source instanceof HostedGraph hosted && hosted.needsHost()
                ? new HostStage(hosted, device.backend(), seed)
                : null;
        return new Program(
                executables,
                host,
                TensorSpec.inputsOf(source),
                Collections.unmodifiableMap(watches.hide(TensorSpec.outputsOf(source))),
                Map.of(),
                null,
                watches);
    }

    /** Returns what a run takes, by name, in the order of declaration. */
    public Map<String, TensorSpec> inputs() {
        return inputs;
    }

    /** Returns what a run gives, by name, in the order of declaration. */
    public Map<String, TensorSpec> outputs() {
        return outputs;
    }

    /**
     * Returns a view of this program whose runs give a dynamic dimension this size. That is how a dimension that no
     * input carries gets one: {@code program.bind("steps", 50).run(inputs)}. Views cost next to nothing and share
     * everything else, so closing one closes all.
     */
    public Program bind(String dimension, long size) {
        if (size < 0) {
            throw new BadRequestException("bind: dimension '" + dimension + "' cannot have the size " + size);
        }
        executables.requireBindable(dimension);
        Map<String, Long> bound = new HashMap<>(dimensions);
        bound.put(dimension, size);
        return new Program(executables, host, inputs, outputs, Map.copyOf(bound), cache, watches);
    }

    /**
     * Returns a view of this program whose runs read and write this cache, for a graph that attends through a {@link CacheLayout}.
     * As with {@link #bind}, views cost next to nothing and share everything else.
     */
    public Program with(KeyValueCache conversation) {
        return new Program(executables, host, inputs, outputs, dimensions, conversation.store(), watches);
    }

    /** Runs the program and returns every output, in order, each in a new array. The inputs are only read. */
    public Map<String, NdArray> run(Map<String, NdArray> inputs) {
        return host == null ? runNumeric(inputs) : host.run(inputs, this::runNumeric);
    }

    private Map<String, NdArray> runNumeric(Map<String, NdArray> inputs) {
        Map<String, NdArray> outputs =
                executables.serve(inputs, executable -> executable.run(inputs, dimensions, cache));
        executables.countRun();
        return watches.deliver(outputs);
    }

    /**
     * Runs the program and fills the caller's arrays; once warm, it allocates next to nothing. After a failure their
     * contents are undefined.
     *
     * @param outputs an array of the right type and shape for each output, as from {@link #allocateOutputs}. None may
     *     share its storage with an input or with another output.
     */
    public void runInto(Map<String, NdArray> inputs, Map<String, NdArray> outputs) {
        if (host == null) {
            runNumericInto(inputs, outputs);
        } else {
            host.runInto(inputs, outputs, this::runNumericInto);
        }
    }

    private void runNumericInto(Map<String, NdArray> inputs, Map<String, NdArray> outputs) {
        Map<String, NdArray> all =
                watches.isEmpty() ? outputs : watches.complete(outputs, allocateNumericOutputs(inputs));
        executables.serve(inputs, all, filling);
        executables.countRun();
        watches.deliver(all);
    }

    private Map<String, NdArray> fill(
            Executable executable, Map<String, NdArray> inputs, Map<String, NdArray> outputs) {
        executable.runInto(inputs, dimensions, cache, outputs);
        return outputs;
    }

    /**
     * Returns arrays that {@link #runInto} can fill for inputs of these shapes. Nothing runs, unless data decide the shape of an
     * output: then one run that changes no state finds the shapes for these very inputs.
     */
    public Map<String, NdArray> allocateOutputs(Map<String, NdArray> inputs) {
        return host == null
                ? watches.hide(allocateNumericOutputs(inputs))
                : host.run(inputs, this::allocateNumericOutputs);
    }

    private Map<String, NdArray> allocateNumericOutputs(Map<String, NdArray> inputs) {
        return executables.serve(inputs, executable -> executable.allocateOutputs(inputs, dimensions, cache));
    }

    /** As {@link #warmUp(Map, Duration)}, for at most thirty seconds. It logs a warning if that was not enough. */
    public void warmUp(Map<String, NdArray> inputs) {
        if (!warmUp(inputs, USUAL_WARM_UP)) {
            System.getLogger("dev.weft")
                    .log(
                            Level.WARNING,
                            "The program was still getting faster when its warm-up ended. Give warmUp a longer budget.");
        }
    }

    /**
     * Runs the program on typical inputs until it stops getting faster, so that the first real request meets its final speed. No
     * state changes.
     *
     * @param budget the time after which no further run begins
     * @return false if the budget ran out first. The program works either way, and goes on getting faster as it is used.
     */
    public boolean warmUp(Map<String, NdArray> inputs, Duration budget) {
        if (budget.isNegative()) {
            throw new InvalidInputException("warmUp: the budget cannot be negative, but is " + budget);
        }
        Map<String, NdArray> numbers = host == null ? inputs : host.prepare(inputs);
        long nanos = TimeUnit.NANOSECONDS.convert(budget);
        return executables.serve(
                numbers, executable -> new Rehearsal(executable, numbers, dimensions, cache).warmUp(nanos));
    }

    /** Runs once, changing no state, and times each launch on its own. They come in the order of launching. */
    public List<LaunchProfile> profile(Map<String, NdArray> inputs) {
        IdentityHashMap<Kernel, Integer> kernels = new IdentityHashMap<>();
        List<LaunchProfile> launches = new ArrayList<>();
        Map<String, NdArray> numbers = host == null ? inputs : host.prepare(inputs);
        for (LaunchTiming timing : executables.serve(
                numbers, executable -> new Rehearsal(executable, numbers, dimensions, cache).profile())) {
            Kernel kernel = timing.kernel();
            kernels.putIfAbsent(kernel, kernels.size());
            launches.add(new LaunchProfile(
                    kernels.get(kernel),
                    kernel.shape().name().toLowerCase(Locale.ROOT),
                    timing.loops(),
                    KernelPrinter.operations(kernel),
                    timing.interpreted(),
                    timing.repeats(),
                    Duration.ofNanos(timing.nanos())));
        }
        return launches;
    }

    /** Returns what the program has done so far, and what it holds. */
    public ProgramStatistics statistics() {
        Executables.Census census = executables.census();
        return new ProgramStatistics(
                census.runs(),
                census.compilations(),
                census.interpretedKernels(),
                census.generatedKernels(),
                census.weightBytes(),
                census.workspaceBytes());
    }

    /** Returns the seed from which the program's random numbers follow. */
    public long seed() {
        return executables.random().seed();
    }

    /** Returns the random step, which starts at 0 and grows by one with each run that draws random numbers. */
    public long randomStep() {
        return executables.random().step();
    }

    /** Sets the random step, so that a resumed job draws the numbers that it would have drawn. */
    public void setRandomStep(long step) {
        executables.random().setStep(step);
    }

    /** Returns the random step as an {@code i64} scalar, to read or set at one moment with other states. */
    public State<Tensor> randomStepState() {
        return State.over(executables.random().stepVariable());
    }

    /**
     * Frees the program's memory once the runs in progress end; later runs throw. States keep their values. On the CPU
     * this is optional, as the garbage collector does the same.
     */
    @Override
    public void close() {
        executables.close();
        if (host != null) {
            host.close();
        }
    }
}
