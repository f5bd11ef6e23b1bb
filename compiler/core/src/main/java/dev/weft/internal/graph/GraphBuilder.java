package dev.weft.internal.graph;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.origin.Origin;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes nodes, checking their types. Asking twice for one node gives the same object, which removes common
 * subexpressions; {@link #duplicate}, {@link #alias} and {@link #withoutMerging} are the ways around that. The named
 * methods return their operand where they would change nothing. Not thread-safe.
 */
public final class GraphBuilder {
    private static final TensorType NO_VALUE = new TensorType(DType.BOOL, List.of());

    private static final String FOREIGN =
            "a value belongs to another graph, or to the body of a loop or branch, which only its results can leave";

    private record Key(Op op, List<Node> operands) {}

    private final Map<Key, Node> interned = new HashMap<>();
    private final List<Node> nodes = new ArrayList<>();
    private final Map<String, Node> inputs = new LinkedHashMap<>();

    /** The ids of the nodes of finished bodies, which have no value outside them. */
    private final BitSet ended = new BitSet();

    private final Set<String> sizesFromData = new HashSet<>();
    private final Scope outermost = new Scope(this::origin);
    private Scope scope = outermost;
    private int sizesNamed;
    private final BroadcastRule broadcastRule;
    private boolean merging = true;
    private Origin origin = Origin.UNKNOWN;

    public GraphBuilder() {
        this(BroadcastRule.DECLARED);
    }

    public GraphBuilder(BroadcastRule broadcastRule) {
        this.broadcastRule = broadcastRule;
    }

    /** Returns the node that applies the primitive to the operands. */
    public Node add(Op op, List<Node> operands) {
        Key key = new Key(op, List.copyOf(operands));
        boolean shared = merging || op.kind() == Kind.INPUT || op.kind() == Kind.STATE;
        Node known = shared ? interned.get(key) : null;
        if (known != null) {
            return known;
        }
        if (!Lists.all(operands, this::owns)) {
            throw new InvalidInputException(op.kind() + ": " + FOREIGN);
        }
        if (op.kind().hasResults()) {
            List<TensorType> types = ShapeRules.inferResults(op, operands, guards());
            Node node = append(key, NO_VALUE, shared);
            node.setResults(IntStream.range(0, types.size())
                    .mapToObj(i -> append(new Key(new Op.Result(i), List.of(node)), types.get(i), shared))
                    .toList());
            if (op instanceof Control control && !control.sizes().isEmpty()) {
                sizesFromData.addAll(control.sizes());
                scope.sizeSources.add(node);
            }
            return node;
        }
        return append(key, ShapeRules.infer(op, operands, guards()), shared);
    }

    private Node append(Key key, TensorType type, boolean shared) {
        Node node = new Node(nodes.size(), key.op(), key.operands(), type, origin);
        if (key.op() instanceof Op.Input input && inputs.putIfAbsent(input.name(), node) != null) {
            throw new InvalidInputException("input '" + input.name() + "' is declared twice");
        }
        nodes.add(node);
        if (shared) {
            interned.put(key, node);
        }
        return node;
    }

    public Node add(Op op, Node... operands) {
        return add(op, List.of(operands));
    }

    /** Does some building in which every node is new, and is never given out again. Inputs and states stay unique. */
    public <T> T withoutMerging(Supplier<T> building) {
        boolean before = merging;
        merging = false;
        try {
            return building.get();
        } finally {
            merging = before;
        }
    }

    /** Returns the origin that new nodes, guards and checks get. */
    public Origin origin() {
        return origin;
    }

    public void setOrigin(Origin next) {
        origin = next;
    }

    /** Does some building on behalf of another operation than the one under way. */
    public <T> T at(Origin other, Supplier<T> building) {
        Origin before = origin;
        origin = other;
        try {
            return building.get();
        } finally {
            origin = before;
        }
    }

    /** Returns a new node that computes what another does, from the same operands. */
    public Node duplicate(Node node) {
        return withoutMerging(() -> add(node.op(), node.operands()));
    }

    /** Returns a new node that passes on the value of another. */
    public Node alias(Node x) {
        return withoutMerging(() -> add(new Op.Reshape(x.shape()), x));
    }

    public static boolean isAlias(Node node) {
        return node.kind() == Kind.RESHAPE
                && node.shape().equals(node.operand(0).shape());
    }

    /** Returns the id that the next new node will have. */
    public int nextId() {
        return nodes.size();
    }

    /** Tells whether the node may be an operand here. */
    public boolean owns(Node node) {
        return node.id() < nodes.size() && nodes.get(node.id()) == node && !ended.get(node.id());
    }

    /**
     * Records a body, as a function from new parameters to its outputs. It may use every node and size that exists. The guards and
     * checks that it adds are its own, and of its nodes only inputs, states and constants can be used afterwards.
     */
    public Draft draft(List<TensorType> parameterTypes, UnaryOperator<List<Node>> body) {
        Scope around = scope;
        int firstId = nodes.size();
        scope = new Scope(this::origin);
        scope.rounds.addAll(around.rounds);
        scope.sizesRead.putAll(around.sizesRead);
        try {
            for (TensorType type : parameterTypes) {
                nodes.add(new Node(nodes.size(), new Op.Input(Draft.PARAMETER, type), List.of(), type, origin));
            }
            List<Node> parameters = List.copyOf(nodes.subList(firstId, nodes.size()));
            List<Node> outputs = body.apply(parameters);
            if (!Lists.all(outputs, this::owns)) {
                throw new InvalidInputException(FOREIGN);
            }
            return new Draft(scope.graph(parameters, Draft.byPosition(outputs), Map.of()), firstId);
        } finally {
            scope = around;
            nodes.subList(firstId, nodes.size()).forEach(this::end);
        }
    }

    private void end(Node node) {
        boolean lasts = node.op() instanceof Op.Input input
                ? inputs.get(input.name()) == node
                : node.kind() == Kind.STATE || node.kind() == Kind.CONSTANT;
        if (!lasts) {
            ended.set(node.id());
            interned.remove(new Key(node.op(), node.operands()), node);
        }
    }

    public boolean isInBody() {
        return scope != outermost;
    }

    /** Says that the body under way is a loop's, and gives the number of its round. */
    void enterRound(Node number) {
        scope.rounds.add(number);
    }

    /** Returns the number of the present round in each loop that is being recorded, outermost first. */
    public List<Node> rounds() {
        return List.copyOf(scope.rounds);
    }

    /** Returns a name for a size that a {@link Control} will give. Messages show the hint. */
    public String newSize(String hint) {
        String name = hint + "#" + ++sizesNamed;
        boolean taken = sizesFromData.contains(name)
                || inputs.values().stream()
                        .anyMatch(input -> SizeUses.of(input.op()).contains(name));
        return taken ? newSize(hint) : name;
    }

    /** Tells whether a size becomes known only in mid-run. */
    public boolean isSizeFromData(Size size) {
        return !Collections.disjoint(size.symbols(), sizesFromData);
    }

    /** Returns the value of an integer of one element as a size. A run fails if it is negative. */
    public Size readSize(Node value, String hint) {
        return readSizes(reshape(value, List.of()), hint).get(0);
    }

    /** As {@link #readSize}, for each of a fixed number of elements. A run stops once for them all. */
    public List<Size> readSizes(Node values, String hint) {
        if (!values.dtype().isInteger() || !values.type().isStatic()) {
            throw new InvalidInputException(hint + ": sizes must be a fixed number of integers, not " + values.type());
        }
        return scope.sizesRead.computeIfAbsent(values, unread -> {
            List<String> names = Stream.generate(() -> newSize(hint))
                    .limit(values.type().count().constant())
                    .toList();
            add(new Control.ReadSizes(names), cast(values, DType.I64));
            return Lists.map(names, Size::symbol);
        });
    }

    public Guards guards() {
        return scope.guards;
    }

    /** Tells whether such a node is sound by the guards that there are. */
    public boolean needsNoNewGuard(Op op, List<Node> operands) {
        Guards needed = new Guards(this::origin);
        if (op.kind().hasResults()) {
            ShapeRules.inferResults(op, operands, needed);
        } else {
            ShapeRules.infer(op, operands, needed);
        }
        return guards().include(needed);
    }

    public BroadcastRule broadcastRule() {
        return broadcastRule;
    }

    /** Adds a check for the operation under way. */
    public void addCheck(IndexCheck check) {
        keepCheck(check.at(origin));
    }

    /** Takes over a check from another graph. Of equal ones the first stays, with its origin. */
    public void keepCheck(IndexCheck check) {
        scope.checks.putIfAbsent(check.at(Origin.UNKNOWN), check);
    }

    /** Returns the graph as it stands. The builder stays usable. */
    public IrGraph build(Map<String, Node> outputs, Map<StateVariable, Node> assignments) {
        return outermost.graph(List.copyOf(inputs.values()), outputs, assignments);
    }

    public Node input(String name, DType dtype, List<Size> shape) {
        return add(new Op.Input(name, new TensorType(dtype, shape)));
    }

    public Node constant(NdArray value) {
        return add(new Op.Constant(value));
    }

    /** Returns a constant with the type and shape of another node and one value throughout. */
    public Node filledLike(Node model, double value) {
        return broadcast(constant(NdArray.scalar(model.dtype(), value)), model.shape());
    }

    public Node zeros(TensorType type) {
        return broadcast(constant(NdArray.zeros(type.dtype())), type.shape());
    }

    /** Returns random words, which differ from round to round of the loops around them. */
    public Node random(int stream, List<Size> shape) {
        return add(new Op.Random(stream, shape), rounds());
    }

    public Node size(Size size) {
        return size.isConstant() ? constant(NdArray.scalar(size.constant())) : add(new Op.SizeValue(size));
    }

    public Node iota(Size length) {
        return add(new Op.Iota(length));
    }

    /** Returns, in the given shape, each element's i64 position along one axis. */
    public Node iota(List<Size> shape, int axis) {
        List<Size> line = new ArrayList<>(Collections.nCopies(shape.size(), Size.ONE));
        line.set(axis, shape.get(axis));
        return expand(reshape(iota(shape.get(axis)), line), shape);
    }

    public Node map(Fn fn, Node... operands) {
        return add(new Op.Apply(fn), operands);
    }

    public Node cast(Node x, DType target) {
        return x.dtype() == target ? x : add(new Op.Cast(target), x);
    }

    public Node bitcast(Node x, DType target) {
        return x.dtype() == target ? x : add(new Op.Bitcast(target), x);
    }

    public Node reshape(Node x, List<Size> shape) {
        return x.shape().equals(shape) ? x : add(new Op.Reshape(shape), x);
    }

    public Node permute(Node x, List<Integer> axes) {
        return axes.equals(allAxes(x)) ? x : add(new Op.Permute(axes), x);
    }

    public Node swapAxes(Node x, int first, int second) {
        List<Integer> axes = new ArrayList<>(allAxes(x));
        Collections.swap(axes, first, second);
        return permute(x, axes);
    }

    public Node expand(Node x, List<Size> shape) {
        return x.shape().equals(shape) ? x : add(new Op.Expand(shape), x);
    }

    /** Adds leading axes as needed and expands to the shape. */
    public Node broadcast(Node x, List<Size> shape) {
        List<Size> aligned = new ArrayList<>(Collections.nCopies(Math.max(0, shape.size() - x.rank()), Size.ONE));
        aligned.addAll(x.shape());
        return expand(reshape(x, aligned), shape);
    }

    /** Undoes a reduction's loss of shape: puts the axes back and repeats along them. */
    public Node unreduce(Node reduced, List<Integer> axes, List<Size> shape) {
        List<Size> kept = new ArrayList<>(shape);
        axes.forEach(axis -> kept.set(axis, Size.ONE));
        return expand(reshape(reduced, kept), shape);
    }

    /** Gives an axis a size that is written differently but must be equal, guarding that it is. */
    public Node coerce(Node x, int axis, Size size, Supplier<String> context) {
        guards().requireEqual(x.dim(axis), size, context);
        return slice(x, axis, Size.ZERO, 1, size);
    }

    public Node slice(Node x, int axis, Size start, long step, Size length) {
        Op.Slice slice = new Op.Slice(axis, start, step, length);
        return start.is(0) && step == 1 && length.equals(x.dim(axis)) ? x : add(slice, x);
    }

    public Node flip(Node x, int axis) {
        return slice(x, axis, x.dim(axis).minus(1), -1, x.dim(axis));
    }

    public Node pad(Node x, int axis, Size before, Size after, Node fill) {
        return before.is(0) && after.is(0) ? x : add(new Op.Pad(axis, before, after), x, fill);
    }

    public Node concat(List<Node> pieces, int axis) {
        return pieces.size() == 1 ? pieces.get(0) : add(new Op.Concat(axis), pieces);
    }

    /** Reduces over the axes, given in any order. */
    public Node reduce(Combiner combiner, Node x, List<Integer> axes) {
        return axes.isEmpty()
                ? x
                : add(new Op.Reduce(combiner, axes.stream().sorted().toList()), x);
    }

    public Node contract(Node left, Node right) {
        return add(new Op.Contract(left.dtype()), left, right);
    }

    /** Returns the results of a routine. */
    public List<Node> routine(RoutineKind kind, Map<String, Size> options, List<Node> operands) {
        return add(new Op.Routine(kind, options), operands).results();
    }

    public static List<Integer> allAxes(Node x) {
        Integer[] axes = new Integer[x.rank()];
        Arrays.setAll(axes, axis -> axis);
        return List.of(axes);
    }
}
