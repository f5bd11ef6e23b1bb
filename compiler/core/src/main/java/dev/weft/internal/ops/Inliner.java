package dev.weft.internal.ops;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.size.Atom;
import dev.weft.internal.size.Guard;
import dev.weft.internal.size.Size;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/** Copies one graph into another builder, with that builder's nodes for its inputs. */
public final class Inliner {
    private final GraphBuilder builder;
    private final IrGraph callee;
    private final int firstStream;
    private final Function<List<Size>, Size> broadcast;

    /** The rounds of the loops around the copy, which tell its random numbers from those of the next round. */
    private final List<Node> rounds;

    private final Map<String, Size> dimensions = new HashMap<>();
    private final Set<String> toCome;
    private final Set<Guard> waiting;
    private final Map<Node, List<Node>> results = new HashMap<>();
    private int nextStream;
    private final Map<Node, Node> copies = new HashMap<>();

    /**
     * The callee's roots, in the caller's builder.
     *
     * @param nextStream the first random stream that the copy leaves free
     */
    public record Result(Map<String, Node> outputs, Map<StateVariable, Node> assignments, int nextStream) {}

    private Inliner(
            GraphBuilder builder,
            IrGraph callee,
            int firstStream,
            Function<List<Size>, Size> broadcast,
            List<Node> rounds) {
        this.broadcast = broadcast;
        this.rounds = rounds;
        this.toCome = callee.sizesFromData();
        this.waiting = new LinkedHashSet<>(callee.guards());
        this.nextStream = firstStream;
        this.builder = builder;
        this.callee = callee;
        this.firstStream = firstStream;
    }

    /**
     * Inlines a graph. A dynamic dimension that an input carries becomes the argument's size; others keep their names.
     *
     * @param arguments a node for each input
     * @param firstStream what to add to the number of each random stream
     */
    public static Result inline(GraphBuilder builder, IrGraph callee, Map<String, Node> arguments, int firstStream) {
        Inliner inliner = new Inliner(builder, callee, firstStream, Atom.Broadcast::of, builder.rounds());
        inliner.bind(arguments);
        return inliner.copy();
    }

    /** Inlines a body where its node stands, or in a body beside it. The copy draws the same random numbers. */
    public static List<Node> repeat(GraphBuilder builder, IrGraph body, List<Node> arguments) {
        return new Inliner(builder, body, 0, Atom.Broadcast::of, List.of()).copyOn(arguments);
    }

    /** Returns a copy of a graph in which each broadcast of lengths has become what the function makes of them. */
    static IrGraph resolveBroadcasts(IrGraph graph, Function<List<Size>, Size> broadcast) {
        GraphBuilder builder = new GraphBuilder();
        Inliner inliner = new Inliner(builder, graph, 0, broadcast, List.of());
        Map<String, Node> inputs = new HashMap<>();
        graph.inputTypes()
                .forEach((name, type) ->
                        inputs.put(name, builder.input(name, type.dtype(), inliner.rebound(type.shape()))));
        inliner.bind(inputs);
        Result copy = inliner.copy();
        return builder.build(copy.outputs(), copy.assignments());
    }

    private void bind(Map<String, Node> arguments) {
        for (Node input : callee.inputs()) {
            Node argument = argumentFor(input, arguments);
            if (argument.dtype() != input.dtype() || argument.rank() != input.rank()) {
                throw new InvalidInputException(mismatch(input, argument));
            }
            for (int axis = 0; axis < input.rank(); axis++) {
                Size given = argument.dim(axis);
                input.dim(axis).asSymbol().ifPresent(name -> dimensions.putIfAbsent(name, given));
            }
        }
        for (Node input : callee.inputs()) {
            Node argument = argumentFor(input, arguments);
            copies.put(
                    input,
                    Broadcasting.exactly(builder, argument, rebound(input.shape()), () -> mismatch(input, argument)));
        }
    }

    private List<Node> copyOn(List<Node> arguments) {
        Map<String, Node> named = new HashMap<>();
        callee.inputTypes().keySet().forEach(name -> named.put(name, arguments.get(named.size())));
        bind(named);
        return List.copyOf(copy().outputs().values());
    }

    private Result copy() {
        requireKnownGuards();
        for (Node node : callee.nodes()) {
            if (node.kind() == Kind.INPUT) {
                continue;
            }
            if (node.op() instanceof Control control) {
                ControlCopy.Copied copied =
                        builder.at(node.origin(), () -> new ControlCopy(builder, this, control).on(operandsOf(node)));
                results.put(node, copied.results());
                dimensions.putAll(copied.sizes());
                control.sizes().forEach(toCome::remove);
                requireKnownGuards();
            } else {
                // Inferring a size from rebound operands may give another expression than rebinding the size does.
                Node copy = builder.at(node.origin(), () -> copy(node));
                copies.put(
                        node,
                        Broadcasting.exactly(
                                builder,
                                copy,
                                rebound(node.shape()),
                                () -> "call: " + node.kind() + " gives " + copy.shape() + " in place of "
                                        + node.shape()));
            }
        }
        for (IndexCheck check : callee.checks()) {
            builder.keepCheck(check.on(copyOf(check.indices()), rebound(check.bound())));
        }
        return new Result(copiesOf(callee.outputs()), copiesOf(callee.assignments()), nextStream);
    }

    private void requireKnownGuards() {
        for (Guard guard : List.copyOf(waiting)) {
            if (toCome.isEmpty() || Collections.disjoint(guard.symbols(), toCome)) {
                waiting.remove(guard);
                builder.guards()
                        .require(new Guard(
                                rebound(guard.left()),
                                guard.relation(),
                                rebound(guard.right()),
                                guard.context(),
                                false,
                                guard.origin()));
            }
        }
    }

    private Node copy(Node node) {
        if (node.op() instanceof Op.Result result && node.operand(0).kind().isControl()) {
            return builder.alias(
                    Objects.requireNonNull(results.get(node.operand(0))).get(result.position()));
        }
        if (node.op() instanceof Op.Random random) {
            nextStream = Math.max(nextStream, firstStream + random.stream() + 1);
            return builder.add(rebound(node), Lists.concat(rounds, operandsOf(node)));
        }
        return builder.add(rebound(node), operandsOf(node));
    }

    private List<Node> operandsOf(Node node) {
        return Lists.map(node.operands(), this::copyOf);
    }

    /** Returns the outputs of a copy of a body, which sees the sizes that this copy does. */
    List<Node> copyBody(IrGraph body, List<Node> inputs) {
        Inliner inner = new Inliner(builder, body, firstStream, broadcast, rounds);
        inner.dimensions.putAll(dimensions);
        List<Node> outputs = inner.copyOn(inputs);
        nextStream = Math.max(nextStream, inner.nextStream);
        return outputs;
    }

    private Op rebound(Node node) {
        return switch (node.kind()) {
            case SIZE -> new Op.SizeValue(rebound(node.op(Op.SizeValue.class).size()));
            case IOTA -> new Op.Iota(rebound(node.dim(0)));
            case RANDOM -> new Op.Random(firstStream + node.op(Op.Random.class).stream(), rebound(node.shape()));
            case RESHAPE -> new Op.Reshape(rebound(node.shape()));
            case EXPAND -> new Op.Expand(rebound(node.shape()));
            case SLICE -> {
                Op.Slice slice = node.op(Op.Slice.class);
                yield new Op.Slice(slice.axis(), rebound(slice.start()), slice.step(), rebound(slice.length()));
            }
            case PAD -> {
                Op.Pad pad = node.op(Op.Pad.class);
                yield new Op.Pad(pad.axis(), rebound(pad.before()), rebound(pad.after()));
            }
            case WINDOW -> {
                Op.Window window = node.op(Op.Window.class);
                yield new Op.Window(window.axis(), rebound(window.size()), window.stride(), window.dilation());
            }
            case CONVOLVE -> {
                Op.Convolve convolve = node.op(Op.Convolve.class);
                yield new Op.Convolve(
                        convolve.axes().stream().map(this::rebound).toList(), convolve.groups(), convolve.termByTerm());
            }
            case ROUTINE -> node.op(Op.Routine.class).withSizes(this::rebound);
            case INPUT,
                    CONSTANT,
                    READ_SIZES,
                    IF,
                    WHILE,
                    RESULT,
                    STATE,
                    MAP,
                    CAST,
                    BITCAST,
                    STOP_GRADIENT,
                    BARRIER,
                    PERMUTE,
                    CONCAT,
                    REDUCE,
                    SCAN,
                    CONTRACT,
                    ATTENTION,
                    GATHER,
                    SCATTER -> node.op();
        };
    }

    private ConvolutionAxis rebound(ConvolutionAxis axis) {
        return new ConvolutionAxis(
                axis.stride(),
                rebound(axis.padBefore()),
                rebound(axis.padAfter()),
                axis.dilation(),
                axis.inputDilation());
    }

    private List<Size> rebound(List<Size> shape) {
        return shape.stream().map(this::rebound).toList();
    }

    Size rebound(Size size) {
        return size.isConstant()
                ? size
                : size.substitute(name -> dimensions.getOrDefault(name, Size.symbol(name)), broadcast);
    }

    private Node copyOf(Node node) {
        return Objects.requireNonNull(copies.get(node));
    }

    private <K> Map<K, Node> copiesOf(Map<K, Node> roots) {
        Map<K, Node> result = new LinkedHashMap<>();
        roots.forEach((key, node) -> result.put(key, copyOf(node)));
        return result;
    }

    private static Node argumentFor(Node input, Map<String, Node> arguments) {
        return Objects.requireNonNull(arguments.get(input.op(Op.Input.class).name()));
    }

    private static String mismatch(Node input, Node argument) {
        return "call: input '" + input.op(Op.Input.class).name() + "' takes " + input.type() + ", not "
                + argument.type() + ". Cast or reshape the argument.";
    }
}
