package dev.weft;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import dev.weft.internal.state.StateCell;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A tensor that outlives runs, such as a parameter, an optimiser's moment or a key-value cache. It belongs to no
 * graph: every program that reads or assigns it shares the one value, which stays on the device that last used it.
 *
 * <p>A run that assigns a state has it to itself, and one that fails leaves it as it was.
 *
 * @param <S> the tensor type as which graphs read it
 */
public final class State<S> {
    private final StateCell cell;
    private final Function<Tensor, S> face;
    private @Nullable WeightPath place;

    private State(String name, NdArray initial, Function<Tensor, S> face) {
        this(new StateCell(name, initial), face);
    }

    private State(StateCell cell, Function<Tensor, S> face) {
        this.cell = cell;
        this.face = face;
    }

    /** Returns a state that starts as a copy of the array, and is read untyped. */
    public static State<Tensor> of(String name, NdArray initial) {
        return new State<>(name, initial, Function.identity());
    }

    /** Returns a state that starts as a copy of an array with these dimensions. */
    public static <A> State<Tensor1<A>> of(String name, NdArray initial, Dim<A> a) {
        return typed(name, initial, Shape.of(a), tensor -> tensor.as(a));
    }

    /** Returns a state that starts as a copy of an array with these dimensions. */
    public static <A, B> State<Tensor2<A, B>> of(String name, NdArray initial, Dim<A> a, Dim<B> b) {
        return typed(name, initial, Shape.of(a, b), tensor -> tensor.as(a, b));
    }

    /** Returns a state that starts as a copy of an array with these dimensions. */
    public static <A, B, C> State<Tensor3<A, B, C>> of(String name, NdArray initial, Dim<A> a, Dim<B> b, Dim<C> c) {
        return typed(name, initial, Shape.of(a, b, c), tensor -> tensor.as(a, b, c));
    }

    /** Returns a state that starts as a copy of an array with these dimensions. */
    public static <A, B, C, D> State<Tensor4<A, B, C, D>> of(
            String name, NdArray initial, Dim<A> a, Dim<B> b, Dim<C> c, Dim<D> d) {
        return typed(name, initial, Shape.of(a, b, c, d), tensor -> tensor.as(a, b, c, d));
    }

    /** Returns a state that starts as a copy of an array with these dimensions. */
    public static <A, B, C, D, E> State<Tensor5<A, B, C, D, E>> of(
            String name, NdArray initial, Dim<A> a, Dim<B> b, Dim<C> c, Dim<D> d, Dim<E> e) {
        return typed(name, initial, Shape.of(a, b, c, d, e), tensor -> tensor.as(a, b, c, d, e));
    }

    /** Returns a state that starts as a copy of an array with these dimensions. */
    public static <A, B, C, D, E, F> State<Tensor6<A, B, C, D, E, F>> of(
            String name, NdArray initial, Dim<A> a, Dim<B> b, Dim<C> c, Dim<D> d, Dim<E> e, Dim<F> f) {
        return typed(name, initial, Shape.of(a, b, c, d, e, f), tensor -> tensor.as(a, b, c, d, e, f));
    }

    /** Returns a state that starts as a copy of an array of rank 0. */
    public static State<Tensor0> scalar(String name, NdArray initial) {
        return typed(name, initial, Shape.of(), Tensor::as);
    }

    /** Returns the name, which appears in messages and files. */
    public String name() {
        return cell.name();
    }

    /** Names this state as a weight of a model, as a layer does with those that it holds. */
    public void placeAt(WeightPath path) {
        cell.rename(path.name());
        place = path;
    }

    /** Returns the element type. */
    public DType dtype() {
        return cell.type().dtype();
    }

    /** Returns the shape, which never changes. */
    public long[] shape() {
        return cell.type().shape().stream().mapToLong(Size::constant).toArray();
    }

    /** Returns a copy of the current value, never one that a run has half written. */
    public NdArray snapshot() {
        return cell.snapshot();
    }

    /** Replaces the value with a copy of an array of the same type and shape. No program needs recompiling. */
    public void set(NdArray value) {
        cell.set(value);
    }

    /** Returns what the graph has assigned to this state so far, or else what it reads. No gradient passes an assignment. */
    public S latest(Graph graph) {
        Node assigned = graph.recording().assignments().get(cell);
        return assigned == null ? graph.read(this) : typed(graph.wrap(assigned).stopGradient());
    }

    /** Assigns a function of the {@link #latest} value. Unlike {@link Graph#assign}, a graph may do this many times. */
    public void update(Graph graph, Function<S, ? extends AbstractTensor<?>> function) {
        graph.recording().reassign(cell, graph.nodeOf("update", function.apply(latest(graph))));
    }

    /** Returns a copy of each state by its name, all from one moment: no run or {@link #setAll} comes between any two. */
    public static Map<String, NdArray> snapshotAll(Map<String, ? extends State<?>> states) {
        Map<StateVariable, NdArray> values = StateVariable.snapshotAll(
                states.values().stream().map(State::variable).toList());
        Map<String, NdArray> named = new LinkedHashMap<>();
        states.forEach((name, state) -> named.put(name, Objects.requireNonNull(values.get(state.variable()))));
        return named;
    }

    /**
     * Sets each state to the array of its name, all at one moment: no run sees some of them set and others not. If any
     * name, type or shape differs, it throws and sets none.
     */
    public static void setAll(Map<String, ? extends State<?>> states, Map<String, NdArray> values) {
        if (!states.keySet().equals(values.keySet())) {
            throw new InvalidInputException("the values do not fit the states. Missing: " + absent(states, values)
                    + ". Unexpected: " + absent(values, states) + ".");
        }
        values.forEach((name, value) -> {
            TensorType type = Objects.requireNonNull(states.get(name)).cell.type();
            if (!type.equals(TensorType.of(value))) {
                throw new InvalidInputException("state '" + name + "' holds " + type + ", not " + TensorType.of(value));
            }
        });
        List<StateCell> cells = values.keySet().stream()
                .map(name -> Objects.requireNonNull(states.get(name)).cell)
                .toList();
        StateCell.setAll(cells, List.copyOf(values.values()));
    }

    /** Returns this same state, to be read and assigned as an untyped tensor. */
    public State<Tensor> untyped() {
        return over(cell);
    }

    static State<Tensor> over(StateCell cell) {
        return new State<>(cell, Function.identity());
    }

    /** States are equal when they are one value, however each is typed. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof State<?> that && cell.equals(that.cell);
    }

    @Override
    public int hashCode() {
        return cell.hashCode();
    }

    StateVariable variable() {
        return cell;
    }

    @Override
    public String toString() {
        return cell.toString();
    }

    Node readInto(Recording recording) {
        Node node = recording.builder().add(new Op.State(cell));
        if (place != null) {
            recording.reads(place);
            recording.finishCall();
        }
        return node;
    }

    S typed(Tensor value) {
        return face.apply(value);
    }

    private static List<String> absent(Map<String, ?> wanted, Map<String, ?> present) {
        return wanted.keySet().stream()
                .filter(name -> !present.containsKey(name))
                .sorted()
                .toList();
    }

    private static <S> State<S> typed(String name, NdArray initial, Shape shape, Function<Tensor, S> face) {
        if (shape.isDynamic() || !Arrays.equals(shape.lengths(), initial.shape())) {
            throw new InvalidInputException("state '" + name + "': the value " + initial.describe()
                    + " does not have the dimensions " + shape + ". A state's dimensions are fixed lengths.");
        }
        return new State<>(name, initial, face);
    }
}
