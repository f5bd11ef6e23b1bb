package dev.weft.conformance.random;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.conformance.bounds.Bounds;
import dev.weft.conformance.bounds.BoundsInterpreter;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.reference.Environment;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A random graph while it grows: its nodes with their values, its dimensions, and how to fill its inputs. */
final class Sketch {
    /** Lengths around the lane counts of every vector width, and around the tiles of a matrix product. */
    private static final int[] AWKWARD_LENGTHS = {7, 8, 9, 15, 16, 17, 19, 31, 32, 33, 37, 63, 64, 65, 67, 129, 259};

    private static final double[] IDENTITY_LIKE = {0.0, -0.0, 1, 1, -1, 2, 0.5, 3, 4};

    final SplittableRandom random;
    final GraphBuilder builder = new GraphBuilder();
    final List<Node> pool = new ArrayList<>();

    /** Outputs whose shapes may depend on data, so that no move can grow from them. */
    final List<Node> sideOutputs = new ArrayList<>();

    private final Values style;
    private final boolean dynamic;
    private final Map<Node, Bounds> bounds = new HashMap<>();
    private final Map<String, Long> dimensions = new LinkedHashMap<>();
    private final Map<String, InputRecipe> recipes = new LinkedHashMap<>();
    private final Map<String, NdArray> inputs = new LinkedHashMap<>();
    private final long seed;
    private int streams;

    /** Fills one input, under any binding of the dimensions. */
    interface InputRecipe extends BiFunction<SplittableRandom, Environment, NdArray> {}

    Sketch(long seed) {
        this.seed = seed;
        random = new SplittableRandom(seed);
        style = oneOf(Values.values());
        dynamic = oneIn(2);
    }

    boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    /** Returns a number from the first to the last, both included. */
    int between(long first, long last) {
        return (int) random.nextLong(first, last + 1);
    }

    <T> T oneOf(T[] choices) {
        return oneOf(Arrays.asList(choices));
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Returns a type that passes the test, favouring the one that models use. */
    DType type(Predicate<DType> test) {
        return test.test(DType.F32) && oneIn(4)
                ? DType.F32
                : oneOf(Arrays.stream(DType.values()).filter(test).toList());
    }

    /** Returns a length of at most the limit, which may be empty or dynamic. */
    Size length(long limit) {
        long length = drawLength(random, limit);
        if (!dynamic || oneIn(2)) {
            return Size.of(length);
        }
        List<String> known = dimensions.keySet().stream()
                .filter(name -> environment().dimension(name) <= limit)
                .toList();
        String name = !known.isEmpty() && oneIn(3) ? oneOf(known) : "n" + dimensions.size();
        dimensions.putIfAbsent(name, length);
        return Size.symbol(name);
    }

    static long drawLength(SplittableRandom random, long limit) {
        int choice = random.nextInt(40);
        long length = choice < 22 ? random.nextInt(1, 7) : AWKWARD_LENGTHS[random.nextInt(AWKWARD_LENGTHS.length)];
        length = choice == 39 ? random.nextLong(limit + 1) : length;
        return choice == 0 ? 0 : length <= limit ? length : random.nextLong(1, Math.max(limit, 1) + 1);
    }

    /** Returns a shape of about so many elements at most. */
    List<Size> shape(int rank, long limit) {
        List<Size> shape = new ArrayList<>();
        long room = limit;
        for (int axis = 0; axis < rank; axis++) {
            Size length = length(rank > 4 && axis > 0 ? Math.min(room, 3) : room);
            shape.add(oneIn(3) ? between(0, axis) : 0, length);
            room = Math.max(1, room / Math.max(1, valueOf(length)));
        }
        return shape;
    }

    long valueOf(Size size) {
        return size.evaluate(environment()::dimension);
    }

    long count(Node node) {
        return valueOf(node.type().count());
    }

    /** Returns a new input, constant or state. */
    Node source(DType type, List<Size> shape) {
        Values values = oneIn(6) ? oneOf(Values.values()) : style;
        TensorType tensorType = new TensorType(type, shape);
        InputRecipe recipe = (generator, bound) -> values.draw(generator, type, tensorType.evaluate(bound::dimension));
        if (tensorType.isStatic() && oneIn(4)) {
            NdArray value = recipe.apply(random, environment());
            return oneIn(4)
                    ? builder.add(new Op.State(new Placeholder("s" + streams++, value)))
                    : builder.constant(value);
        }
        return input(tensorType, recipe);
    }

    Node input(TensorType type, InputRecipe recipe) {
        String name = "x" + inputs.size();
        NdArray value = recipe.apply(random, environment());
        Node node = builder.input(name, type.dtype(), type.shape());
        recipes.put(name, recipe);
        inputs.put(name, value);
        bounds.put(node, Bounds.exactly(value));
        return node;
    }

    Node randomWords(List<Size> shape) {
        return builder.random(streams++, shape);
    }

    /** Returns a constant of rank 0, often one that invites algebra. */
    Node scalar(DType type) {
        return builder.constant(
                oneIn(3)
                        ? oneOf(Values.values()).draw(random, type)
                        : NdArray.scalar(type, IDENTITY_LIKE[random.nextInt(IDENTITY_LIKE.length)]));
    }

    /** Returns some operand of this type and shape: an earlier node, a broadcast, a view of a source or a source. */
    Node operand(DType type, List<Size> shape) {
        List<Node> fitting =
                pool.stream().filter(node -> node.shape().equals(shape)).toList();
        if (!fitting.isEmpty() && random.nextInt(5) < 2) {
            return builder.cast(oneOf(fitting), type);
        }
        int choice = random.nextInt(8);
        if (choice < 2) {
            return builder.broadcast(scalar(type), shape);
        }
        if (choice < 4) {
            return builder.expand(
                    source(
                            type,
                            shape.stream()
                                    .map(size -> oneIn(2) ? Size.ONE : size)
                                    .toList()),
                    shape);
        }
        return choice == 4 && !shape.isEmpty() && type != DType.BOOL && oneIn(2)
                ? builder.cast(builder.iota(shape, between(0, shape.size() - 1)), type)
                : denseOperand(type, shape);
    }

    /** Returns a source, at times stored transposed. */
    Node denseOperand(DType type, List<Size> shape) {
        if (shape.size() < 2 || !oneIn(3)) {
            return source(type, shape);
        }
        int axis = between(0, shape.size() - 2);
        List<Size> stored = new ArrayList<>(shape);
        Collections.swap(stored, axis, shape.size() - 1);
        return builder.swapAxes(source(type, stored), axis, shape.size() - 1);
    }

    /** Returns the node itself if its type passes the test, and otherwise casts it to one that does. */
    Node converted(Node x, Predicate<DType> test) {
        return test.test(x.dtype()) ? x : builder.cast(x, type(test));
    }

    /** Returns the node with axes of size 1 added until it has the rank. */
    Node withRankAtLeast(Node x, int rank) {
        List<Size> shape = new ArrayList<>(x.shape());
        while (shape.size() < rank) {
            shape.add(oneIn(3) ? shape.size() : 0, Size.ONE);
        }
        return builder.reshape(x, shape);
    }

    int axis(Node x) {
        return oneIn(3) ? x.rank() - 1 : between(0, x.rank() - 1);
    }

    /** Draws a body, whose nodes must not stay in the pool. */
    <T> T inBody(Supplier<T> drawing) {
        int before = pool.size();
        T body = drawing.get();
        pool.subList(before, pool.size()).clear();
        return body;
    }

    void mayOutput(Node node) {
        if (!builder.isInBody() && oneIn(2)) {
            sideOutputs.add(node);
        }
    }

    Bounds boundsOf(Node target) {
        BoundsInterpreter.complete(builder.build(Map.of("y", target), Map.of()), bounds, environment());
        return Objects.requireNonNull(bounds.get(target));
    }

    /** Returns the run on which the graph grew. */
    GraphTrial.Run firstRun() {
        return new GraphTrial.Run(inputs, dimensions);
    }

    /** Returns a run with other values and, for the most part, other sizes. It may break a guard. */
    GraphTrial.Run anotherRun(IrGraph graph) {
        Map<String, Long> changed = new LinkedHashMap<>();
        dimensions.forEach((name, value) -> changed.put(name, oneIn(3) ? value : drawLength(random, value + 2)));
        Environment environment = environment().withDimensions(changed);
        boolean negative = graph.inputs().stream()
                .flatMap(input -> input.shape().stream())
                .anyMatch(size -> size.evaluate(environment::dimension) < 0);
        Environment chosen = negative ? environment() : environment;
        Map<String, NdArray> values = new LinkedHashMap<>();
        recipes.forEach((name, recipe) -> values.put(name, recipe.apply(random, chosen)));
        return new GraphTrial.Run(values, chosen.dimensions());
    }

    private Environment environment() {
        return new Environment(dimensions, seed, 0);
    }
}
