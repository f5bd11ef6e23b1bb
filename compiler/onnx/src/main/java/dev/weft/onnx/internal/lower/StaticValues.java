package dev.weft.onnx.internal.lower;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.reference.Interpreter;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.ModelLimits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * Works out the small tensors that follow from constants and dimensions alone.
 *
 * <p>It reads primitives, not ONNX operators, so shape arithmetic folds through whatever operators an exporter chose.
 */
public final class StaticValues {
    /** Results up to this count are simplified as they are made, whether or not a shape will need them. */
    private static final int SIMPLIFIED_ELEMENTS = ModelLimits.RANK * 2;

    private sealed interface Knowledge {}

    /** A weight that a program has packed is unpacked only if its elements are asked for. */
    private record Concrete(Op.Constant constant) implements Knowledge {
        Concrete(NdArray array) {
            this(new Op.Constant(array));
        }

        NdArray array() {
            return constant.value();
        }
    }

    private record Symbolic(List<Fraction> elements) implements Knowledge {}

    private record Unknown() implements Knowledge {}

    private static final Knowledge UNKNOWN = new Unknown();

    private final GraphBuilder builder;
    private final Assumptions assumptions;
    private final SymbolicArithmetic arithmetic;
    private final Map<Node, Knowledge> values = new HashMap<>();

    StaticValues(GraphBuilder builder, Assumptions assumptions) {
        this.builder = builder;
        this.assumptions = assumptions;
        this.arithmetic = new SymbolicArithmetic(builder.guards());
    }

    /** Returns the value if it depends on nothing that a run supplies. */
    public Optional<NdArray> constant(Node node) {
        return valueOf(node) instanceof Concrete concrete ? Optional.of(concrete.array()) : Optional.empty();
    }

    /** As {@link #constant}, but the sizes of the waiting run may decide the value too. */
    Optional<NdArray> fixed(Node node) {
        return constant(node)
                .or(() -> sizes(node).map(sizes -> {
                    long[] values = sizes.stream()
                            .mapToLong(size -> fix(size, "an axis"))
                            .toArray();
                    return NdArrays.ofLongs(node.dtype(), values, staticShape(node));
                }));
    }

    /** Returns the elements in row-major order, if they are whole numbers that the dimensions decide. */
    public Optional<List<Size>> sizes(Node node) {
        return fractions(valueOf(node))
                .filter(elements -> Lists.all(elements, element -> element.denominator() == 1))
                .map(elements -> Lists.map(elements, Fraction::numerator));
    }

    public Assumptions assumptions() {
        return assumptions;
    }

    /** Returns the value of a size in the waiting run, and guards that later ones agree. */
    public long fix(Size size, String what) {
        return assumptions.fix(size, what);
    }

    /**
     * Tells whether one size is at most another, where an operator does something else if not. The waiting run
     * decides; without one the answer is yes unless that cannot be. Either way it becomes a guard.
     */
    public boolean expectAtMost(Size left, Size right, Supplier<String> context) {
        return assumptions.expectAtMost(left, right, builder.guards(), context);
    }

    /** Replaces a small integer or boolean result by its value, so that no trace of its computation stays. */
    public Node simplify(Node node) {
        boolean whole = node.dtype().isInteger() || node.dtype() == DType.BOOL;
        if (!whole || node.operands().isEmpty() || !hasAtMost(node, SIMPLIFIED_ELEMENTS)) {
            return node;
        }
        Optional<NdArray> constant = constant(node);
        if (constant.isPresent()) {
            return builder.constant(constant.get());
        }
        return sizes(node)
                .map(sizes -> builder.cast(builder.reshape(vector(sizes), node.shape()), node.dtype()))
                .orElse(node);
    }

    /** Returns a table of positions or weights as a constant, if it is one, so that no kernel computes it anew. */
    public Node folded(Node table) {
        return constant(table).map(builder::constant).orElse(table);
    }

    /** Returns the i64 vector that holds the sizes. */
    public Node vector(List<Size> sizes) {
        if (Lists.all(sizes, Size::isConstant)) {
            return builder.constant(
                    NdArray.of(sizes.stream().mapToLong(Size::constant).toArray(), sizes.size()));
        }
        List<Size> one = List.of(Size.ONE);
        return builder.concat(Lists.map(sizes, size -> builder.reshape(builder.size(size), one)), 0);
    }

    private Knowledge valueOf(Node root) {
        Deque<Node> pending = new ArrayDeque<>(List.of(root));
        while (!pending.isEmpty()) {
            Node node = pending.peek();
            if (!values.containsKey(node)) {
                boolean foldable = isFoldable(node);
                List<Node> missing = Lists.filter(node.operands(), operand -> !values.containsKey(operand));
                if (foldable && !missing.isEmpty()) {
                    missing.forEach(pending::push);
                    continue;
                }
                values.put(node, foldable ? evaluate(node) : UNKNOWN);
            }
            pending.pop();
        }
        return known(root);
    }

    static boolean isSmall(Node node) {
        return hasAtMost(node, ModelLimits.STATIC_ELEMENTS);
    }

    static boolean isFoldable(Node node) {
        return switch (node.kind()) {
            case CONSTANT, SIZE -> true;
            case INPUT, STATE, RANDOM, CONVOLVE, ATTENTION, ROUTINE, READ_SIZES, IF, WHILE -> false;
            default -> isSmall(node) && hasStaticAttributes(node.op());
        };
    }

    private static boolean hasAtMost(Node node, int elements) {
        double count = 1;
        for (Size size : node.shape()) {
            count *= size.isConstant() ? (double) Math.max(size.constant(), 1) : Double.POSITIVE_INFINITY;
        }
        return count <= elements;
    }

    private static boolean hasStaticAttributes(Op op) {
        return !(op instanceof Op.Slice slice && !slice.start().isConstant())
                && !(op instanceof Op.Pad pad && !pad.before().isConstant());
    }

    private Knowledge evaluate(Node node) {
        if (node.op() instanceof Op.Constant constant) {
            return new Concrete(constant);
        }
        if (node.op() instanceof Op.SizeValue size) {
            return new Symbolic(List.of(Fraction.whole(size.size())));
        }
        List<Knowledge> operands = Lists.map(node.operands(), this::known);
        if (operands.contains(UNKNOWN)) {
            return UNKNOWN;
        }
        boolean concrete = Lists.all(operands, Concrete.class::isInstance);
        if (concrete) {
            List<NdArray> arrays = Lists.map(operands, value -> ((Concrete) value).array());
            return new Concrete(Interpreter.evaluate(node, arrays));
        }
        try {
            return symbolic(node, operands)
                    .map(elements -> settle(node, elements))
                    .orElse(UNKNOWN);
        } catch (InvalidInputException overflow) {
            // Tensors wrap where sizes refuse to, so this one is left for the run to compute.
            return UNKNOWN;
        }
    }

    private Optional<List<Fraction>> symbolic(Node node, List<Knowledge> operands) {
        List<List<Fraction>> columns = new ArrayList<>();
        for (Knowledge operand : operands) {
            Optional<List<Fraction>> elements = fractions(operand);
            if (elements.isEmpty()) {
                return Optional.empty();
            }
            columns.add(elements.get());
        }
        DType type = node.operand(operands.size() - 1).dtype();
        return switch (node.kind()) {
            case MAP ->
                each(
                        node,
                        i -> arithmetic.apply(
                                node.op(Op.Apply.class).fn(), type, Lists.map(columns, column -> column.get(i))));
            case CAST -> each(node, i -> arithmetic.cast(columns.get(0).get(i), type, node.dtype()));
            case REDUCE -> reduceAll(node, columns.get(0));
            case RESHAPE, PERMUTE, EXPAND, SLICE, PAD, CONCAT -> Optional.of(move(node, columns, List.of()));
            case GATHER ->
                constant(node.operand(1)).map(indices -> move(node, columns.subList(0, 1), List.of(indices)));
            default -> Optional.empty();
        };
    }

    private static Optional<List<Fraction>> each(Node node, IntFunction<Optional<Fraction>> element) {
        return all((int) node.type().count().constant(), element);
    }

    private Optional<List<Fraction>> reduceAll(Node node, List<Fraction> elements) {
        Fn fn = node.op(Op.Reduce.class).combiner().fn();
        Optional<Fraction> total = elements.stream().findFirst();
        for (int i = 1; i < elements.size(); i++) {
            Fraction next = elements.get(i);
            total = total.flatMap(sum -> arithmetic.apply(fn, node.dtype(), List.of(sum, next)))
                    .filter(sum -> Sizes.isManageable(sum.numerator()));
        }
        return total.filter(sum -> node.type().count().is(1)).map(List::of);
    }

    /** Applies a primitive that only moves elements, by letting it move their positions. */
    static <T> List<T> move(Node node, List<List<T>> columns, List<NdArray> otherOperands) {
        List<T> pool = new ArrayList<>();
        List<NdArray> operands = new ArrayList<>();
        for (List<T> column : columns) {
            long[] positions = LongStream.range(pool.size(), (long) pool.size() + column.size())
                    .toArray();
            operands.add(NdArray.of(positions, staticShape(node.operand(operands.size()))));
            pool.addAll(column);
        }
        operands.addAll(otherOperands);
        return Arrays.stream(Interpreter.evaluate(node, operands).toIntArray())
                .mapToObj(pool::get)
                .toList();
    }

    private static Knowledge settle(Node node, List<Fraction> elements) {
        if (Lists.all(elements, element -> element.numerator().isConstant())) {
            long[] shape = staticShape(node);
            if (node.dtype().isFloat()) {
                double[] numbers = elements.stream()
                        .mapToDouble(
                                element -> (double) element.numerator().constant() / (double) element.denominator())
                        .toArray();
                return new Concrete(NdArrays.ofDoubles(node.dtype(), numbers, shape));
            }
            long[] numbers = elements.stream()
                    .mapToLong(element -> element.numerator().constant())
                    .toArray();
            return new Concrete(NdArrays.ofLongs(node.dtype(), numbers, shape));
        }
        boolean manageable = Lists.all(elements, element -> Sizes.isManageable(element.numerator()));
        return manageable ? new Symbolic(elements) : UNKNOWN;
    }

    private static Optional<List<Fraction>> fractions(Knowledge value) {
        if (value instanceof Concrete concrete
                && concrete.constant().type().count().constant() <= ModelLimits.STATIC_ELEMENTS) {
            NdArray array = concrete.array();
            return all((int) array.size(), i -> Fraction.of(array, i));
        }
        return value instanceof Symbolic symbolic ? Optional.of(symbolic.elements()) : Optional.empty();
    }

    private static Optional<List<Fraction>> all(int count, IntFunction<Optional<Fraction>> element) {
        List<Fraction> elements = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Optional<Fraction> next = element.apply(i);
            if (next.isEmpty()) {
                return Optional.empty();
            }
            elements.add(next.get());
        }
        return Optional.of(elements);
    }

    private Knowledge known(Node node) {
        return Objects.requireNonNull(values.get(node));
    }

    private static long[] staticShape(Node node) {
        return node.shape().stream().mapToLong(Size::constant).toArray();
    }
}
