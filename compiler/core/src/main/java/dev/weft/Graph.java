package dev.weft;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.Internal;
import dev.weft.internal.collect.NamedOutputs;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.GraphPrinter;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.ops.Randoms;
import dev.weft.shape.Shape;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Records operations on tensors, to be compiled into a program. One thread at a time may record.
 *
 * <p>A loaded model is a graph like any other, unless the values of its inputs decide an axis, or their sizes its
 * form. Such a graph can only be compiled, saved, or called with constants for those values and sizes. One that
 * takes or gives text can only be compiled or saved.
 */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows @hidden on methods, but Error Prone does not.
public final class Graph extends CreationOperations {
    private final Recording recording = new Recording();
    private final Map<String, Tensor> inputs = new LinkedHashMap<>();
    private final Map<String, Tensor> outputs = new LinkedHashMap<>();
    private @Nullable GraphTemplate template;

    /** A loaded graph with a fallback. It is the source until more is declared, and is recorded only on demand. */
    private @Nullable IrGraph model;

    private boolean modelRecorded;

    /** The text and labels of a loaded model. The rest of this class holds its numeric graph. */
    private @Nullable HostedGraph hosted;

    /** Creates an empty graph. */
    public Graph() {}

    /**
     * Returns a graph that holds what a reader or an importer made.
     *
     * @hidden
     */
    @Internal
    public static Graph of(GraphSource source) {
        if (source instanceof HostedGraph hosted) {
            Graph numeric = of(hosted.numeric());
            numeric.hosted = hosted;
            return numeric;
        }
        Graph graph = new Graph();
        if (source instanceof GraphTemplate template) {
            template.inputTypes().forEach(graph::declare);
            graph.template = template;
        } else if (source instanceof IrGraph model && model.fallback().isPresent()) {
            model.inputTypes().forEach(graph::declare);
            graph.model = model;
        } else {
            ((IrGraph) source)
                    .inputs()
                    .forEach(input -> graph.declare(input.op(Op.Input.class).name(), input.type()));
            graph.tensors(graph.recording.call(source, graph.nodesOf(graph.inputs)))
                    .forEach(graph::output);
        }
        return graph;
    }

    /**
     * Returns the graph as it stands. Later recording does not change the result.
     *
     * @hidden
     */
    @Internal
    public GraphSource source() {
        return withHost(template != null ? template : model != null && isAsLoaded() ? model : recording.build());
    }

    private GraphSource withHost(GraphSource numeric) {
        return hosted == null ? numeric : hosted.withNumeric(numeric);
    }

    /**
     * Returns the builder that this graph records into.
     *
     * @hidden
     */
    @Internal
    @Override
    public GraphBuilder builder() {
        return recording().builder();
    }

    /**
     * Returns a new tensor with the value of a node of {@link #builder()}.
     *
     * @hidden
     */
    @Internal
    @Override
    public Tensor wrap(Node node) {
        return wrap(node, Shape.ofSizes(node.shape()));
    }

    /** Declares an input of fixed lengths, which each run supplies. */
    public Tensor input(String name, DType dtype, long... lengths) {
        return input(name, dtype, Shape.of(lengths));
    }

    /** Declares an input, which each run supplies and which binds the dynamic dimensions that it has. */
    @Override
    public Tensor input(String name, DType dtype, Shape shape) {
        if (inputs.containsKey(name)) {
            throw new InvalidInputException("input '" + name + "' is declared twice. Give each input its own name.");
        }
        Tensor input = new Tensor(this, builder().input(name, dtype, shape.sizes()), shape);
        inputs.put(name, input);
        return input;
    }

    /** Declares an output, which each run returns. */
    public void output(String name, AbstractTensor<?> value) {
        recording().output(name, nodeOf("output", value));
        outputs.put(name, value.untyped());
    }

    /** Returns the inputs by name, in the order in which they were declared. */
    public Map<String, Tensor> inputs() {
        requireNoHost();
        return Collections.unmodifiableMap(new LinkedHashMap<>(inputs));
    }

    /** Returns the outputs by name, in the order in which they were declared. */
    public Map<String, Tensor> outputs() {
        requireNoHost();
        requireKnownShapes();
        recordModel();
        return Collections.unmodifiableMap(new NamedOutputs<>(outputs));
    }

    /** Returns the names of the outputs, which are known even where their shapes are not. */
    public List<String> outputNames() {
        if (template != null) {
            return List.copyOf(template.outputNames());
        }
        return List.copyOf(model != null && isAsLoaded() ? model.outputs().keySet() : outputs.keySet());
    }

    /** Returns what {@link Program#inputs} will, without compiling. Unlike {@link #inputs}, it can describe text. */
    public Map<String, TensorSpec> inputSpecs() {
        return TensorSpec.inputsOf(source());
    }

    /** Returns what {@link Program#outputs} will, without compiling. */
    public Map<String, TensorSpec> outputSpecs() {
        return TensorSpec.outputsOf(source());
    }

    /** Tells whether runs assign no state and draw no random numbers, so that they may be split and repeated at will. */
    public boolean isPure() {
        IrGraph graph = numericGraph();
        return graph.assignments().isEmpty() && !graph.anyNode(node -> node.kind() == Kind.RANDOM);
    }

    /** Returns the dynamic dimensions that no input carries, to which {@link Program#bind} must give sizes. */
    public Set<String> unboundDimensions() {
        IrGraph graph = numericGraph();
        Set<String> unbound = new TreeSet<>(graph.dimensions());
        graph.inputs().forEach(input -> input.shape().forEach(size -> unbound.removeAll(size.symbols())));
        return unbound;
    }

    /**
     * Inlines another graph, with a tensor of this one for each of its inputs, and returns its outputs by name.
     *
     * <p>Its dynamic dimensions take the sizes of the arguments, its assignments and watches become this graph's, and each
     * call draws its own random numbers.
     */
    public Map<String, Tensor> call(Graph other, Map<String, ? extends AbstractTensor<?>> arguments) {
        other.requireNoHost();
        Set<String> required = new HashSet<>(arguments.keySet());
        boolean asLoaded = other.isAsLoaded() && other.recording.watches().isEmpty();
        if (asLoaded) {
            other.source()
                    .asTemplate()
                    .ifPresent(loaded ->
                            required.removeAll(loaded.optionalInputTypes().keySet()));
        }
        if (!required.equals(other.inputs.keySet())) {
            throw new InvalidInputException("call: the graph takes the inputs " + other.inputs.keySet()
                    + ", but was given " + new TreeSet<>(arguments.keySet()));
        }
        Map<String, Node> nodes = nodesOf(arguments);
        Recording caller = recording();
        return tensors(asLoaded ? caller.call(other.source().numeric(), nodes) : caller.call(other.recording, nodes));
    }

    /**
     * Gives the value of one of two branches, and runs only that one. The condition is a bool of one element.
     *
     * <p>Each branch is recorded once, and may use any tensor of this graph. Only what it returns can leave it.
     *
     * @param <T> a tensor, or a list or record of them. The branches must agree in element types and ranks, but not in sizes.
     */
    public <T> T cond(AbstractTensor<?> condition, Supplier<T> whenTrue, Supplier<T> whenFalse) {
        return new ControlFlow(this).cond(condition, whenTrue, whenFalse);
    }

    /**
     * Applies a body for as long as a condition holds, and gives the last value. An interrupt ends a run that never would.
     *
     * <p>The functions are called while recording, not in each round. If the body changes a size, they are called again with a
     * dynamic one in its place.
     *
     * @param <T> a tensor, or a list or record of them
     */
    public <T> T whileLoop(T initial, Function<T, ? extends AbstractTensor<?>> condition, UnaryOperator<T> body) {
        return new ControlFlow(this).whileLoop(initial, condition, body);
    }

    /**
     * Takes a step for each row of the sequences, along their first axis, and carries values from one step to the next. The step
     * is recorded as the body of a {@link #whileLoop} is, and compiled once whatever the number of rows.
     *
     * @param <C> what is carried: a tensor, or a list or record of them
     * @param <X> the sequences, and a row of each: likewise, but untyped. A typed tensor has a {@code scan} of its own.
     * @param <Y> a step's outputs, and those of all steps: likewise untyped
     */
    public <C, X, Y> ScanStep<C, Y> scan(C initial, X sequences, BiFunction<C, X, ScanStep<C, Y>> step) {
        return new ControlFlow(this).scan(initial, sequences, step);
    }

    /** Compiles the graph for the CPU. What is recorded afterwards does not change the program. */
    public Program compile() {
        return compile(Device.cpu());
    }

    /** Compiles the graph for a device, with the random seed 0. */
    public Program compile(Device device) {
        return compile(device, 0);
    }

    /** Compiles the graph for a device. The seed and the number of earlier runs decide each run's random numbers. */
    public Program compile(Device device, long seed) {
        Watches watches = recording.watches();
        return Program.compile(
                watches.isEmpty() ? source() : withHost(recording.buildWatched()), device, seed, watches);
    }

    /** Returns the value that a state has when a run starts, whatever the run assigns to it. */
    public <S> S read(State<S> state) {
        return state.typed(tensor(state.readInto(recording())));
    }

    /**
     * Returns the states that this graph reads or assigns, by name, such as those of a loaded file. If several have one
     * name, the second has {@code #2} after it, and so on.
     */
    public Map<String, State<Tensor>> states() {
        return isAsLoaded() ? Map.of() : recording.states();
    }

    /** Gives a state a new value at the end of each run that succeeds. A graph assigns each state at most once. */
    public <S extends AbstractTensor<S>> void assign(State<S> state, S value) {
        recording().assign(state.variable(), nodeOf("assign", value));
        recording.finishCall();
    }

    /** Returns the gradient of a loss with respect to one tensor. See {@link #grad(AbstractTensor, List)}. */
    public <S extends AbstractTensor<S>> S grad(AbstractTensor<?> loss, S x) {
        return x.withValue(grad(loss, List.of(x)).get(0));
    }

    /**
     * Returns the gradient of a float loss of one element with respect to each tensor, in that tensor's type and shape.
     * Gradients are tensors like any others, so they have gradients in turn.
     *
     * <p>Each operation gives a new tensor, whose gradient counts its own uses alone, whatever else has the same value.
     * It throws for a tensor that holds integers, that the loss was not recorded from, or that the loss depends on only
     * through integers.
     */
    public List<Tensor> grad(AbstractTensor<?> loss, List<? extends AbstractTensor<?>> tensors) {
        List<Node> targets = tensors.stream().map(x -> nodeOf("grad", x)).toList();
        List<Node> gradients = recording().gradients(nodeOf("grad", loss), targets);
        return IntStream.range(0, targets.size())
                .mapToObj(i -> new Tensor(this, gradients.get(i), tensors.get(i).shape()))
                .toList();
    }

    /**
     * Returns a copy of this graph in which each state that is only read has become a constant of its present value.
     * That is the form in which to serve or save a trained model, as the compiler can then fold and pack the weights.
     */
    public Graph freeze() {
        if (isAsLoaded() && recording.watches().isEmpty()) {
            return of(source());
        }
        Graph frozen = new Graph();
        inputs.forEach((name, input) -> frozen.declare(name, input.node().type()));
        frozen.tensors(frozen.recording.callFrozen(recording, frozen.nodesOf(frozen.inputs)))
                .forEach(frozen::output);
        frozen.hosted = hosted;
        return frozen;
    }

    /** Returns floats drawn evenly from [0, 1), anew in each run. */
    public Tensor uniform(DType dtype, long... lengths) {
        return uniform(dtype, Shape.of(lengths));
    }

    /** Returns floats drawn evenly from [0, 1), anew in each run. */
    @Override
    public Tensor uniform(DType dtype, Shape shape) {
        return wrap(Randoms.uniform(builder(), recording.newStream(), dtype, shape.sizes()), shape);
    }

    /** Returns floats drawn from the standard normal distribution, anew in each run. */
    public Tensor normal(DType dtype, long... lengths) {
        return normal(dtype, Shape.of(lengths));
    }

    /** Returns floats drawn from the standard normal distribution, anew in each run. */
    @Override
    public Tensor normal(DType dtype, Shape shape) {
        return wrap(Randoms.normal(builder(), recording.newStream(), dtype, shape.sizes()), shape);
    }

    /** Returns random u64 values, anew in each run. */
    public Tensor randomU64(long... lengths) {
        return randomU64(Shape.of(lengths));
    }

    /** Returns random u64 values, anew in each run. */
    @Override
    public Tensor randomU64(Shape shape) {
        return wrap(Randoms.u64(builder(), recording.newStream(), shape.sizes()), shape);
    }

    /** Returns the graph's primitives, one a line. The form is for reading and may change. */
    @Override
    public String toString() {
        return template != null
                ? "graph of " + inputs + " to " + outputNames()
                : GraphPrinter.print((IrGraph) source().numeric());
    }

    /** Returns a tensor's node, and refuses a tensor of another graph. */
    Node nodeOf(String operation, AbstractTensor<?> tensor) {
        if (tensor.graph() != this) {
            throw new InvalidInputException(operation + ": the tensor " + tensor
                    + " belongs to another graph. Use Graph.call to bring one graph into another.");
        }
        if (!recording.builder().owns(tensor.node())) {
            throw new InvalidInputException(operation + ": the tensor " + tensor
                    + " was made in the body of a cond, whileLoop or scan that has ended. Return it from the body.");
        }
        return tensor.node();
    }

    Recording recording() {
        requireNoHost();
        requireKnownShapes();
        recordModel();
        return recording;
    }

    private synchronized void recordModel() {
        if (model != null && !modelRecorded) {
            modelRecorded = true;
            tensors(recording.call(model, nodesOf(inputs))).forEach(this::output);
        }
    }

    /** Tells whether this is a template or a model with a fallback, to which nothing has been added. */
    private synchronized boolean isAsLoaded() {
        if (model == null || !modelRecorded) {
            return template != null || model != null;
        }
        return inputs.size() == model.inputs().size()
                && outputs.size() == model.outputs().size()
                && recording.assignments().isEmpty();
    }

    private Tensor wrap(Node value, Shape shape) {
        return new Tensor(this, recording().newTensor(value), shape);
    }

    /** Unlike {@link #wrap(Node)}, this is for a node that is a tensor already. */
    private Tensor tensor(Node node) {
        return new Tensor(this, node, Shape.ofSizes(node.shape()));
    }

    private Map<String, Tensor> tensors(Map<String, Node> nodes) {
        Map<String, Tensor> tensors = new NamedOutputs<>();
        nodes.forEach((name, node) -> tensors.put(name, tensor(node)));
        return Collections.unmodifiableMap(tensors);
    }

    private Map<String, Node> nodesOf(Map<String, ? extends AbstractTensor<?>> arguments) {
        Map<String, Node> nodes = new HashMap<>();
        arguments.forEach((name, tensor) -> nodes.put(name, nodeOf("call", tensor)));
        return nodes;
    }

    private void declare(String name, TensorType type) {
        input(name, type.dtype(), Shape.ofSizes(type.shape()));
    }

    private void requireNoHost() {
        if (hosted != null && hosted.needsHost()) {
            throw new InvalidInputException("this model works on text or counts n-grams, which tensors cannot do."
                    + " Compile or save it as it is, and see inputSpecs for what it takes.");
        }
    }

    private IrGraph numericGraph() {
        requireKnownShapes();
        return (IrGraph) source().numeric();
    }

    private void requireKnownShapes() {
        if (template != null) {
            String deciders = template.decidingInputs().isEmpty()
                    ? "the sizes of the inputs"
                    : "the values of the inputs " + template.decidingInputs();
            throw new InvalidInputException(
                    deciders + " decide this graph's shapes. Compile it as it is, or call it with constants for them.");
        }
    }
}
