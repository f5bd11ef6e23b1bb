package dev.weft.internal.pass;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.Draft;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.size.Size;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Spells random words out as Threefry-2x32 in 32-bit maps, which then fuse like any others, and advances the step. */
final class RandomLowering {
    private static final int[] ROTATIONS = {13, 15, 26, 6, 17, 29, 16, 24};
    private static final int ROUNDS = 20;
    private static final int ROUNDS_PER_INJECTION = 4;
    private static final long KEY_PARITY = 0x1BD11BDAL;
    private static final Size WORD_RANGE = Size.of(1L << Integer.SIZE);

    /** Two u32 tensors of one shape: the low and high halves of 64-bit values. */
    private record Words(Node low, Node high) {
        Words map(UnaryOperator<Node> function) {
            return new Words(function.apply(low), function.apply(high));
        }
    }

    private final GraphBuilder builder;
    private final List<Integer> streams;
    private final Node nextStep;

    /** The key of every stream, as vectors, so that one small kernel derives them all. */
    private final Words keys;

    private RandomLowering(GraphBuilder builder, List<Integer> streams, StateVariable seed, StateVariable step) {
        this.builder = builder;
        this.streams = streams;
        Node now = builder.add(new Op.State(step));
        this.nextStep = builder.map(Fn.ADD, now, builder.filledLike(now, 1));
        Node numbers = builder.constant(
                NdArray.of(streams.stream().mapToLong(Integer::longValue).toArray(), streams.size()));
        UnaryOperator<Node> spread = word -> builder.broadcast(word, numbers.shape());
        Words stepKey = threefry(
                split(builder.add(new Op.State(seed))).map(spread), split(now).map(spread));
        this.keys = threefry(stepKey, split(numbers));
    }

    static IrGraph run(IrGraph graph, StateVariable seed, StateVariable step) {
        List<Integer> streams = streamsOf(graph).distinct().toList();
        if (streams.isEmpty()) {
            return graph;
        }
        PerBuilder<RandomLowering> lowering = new PerBuilder<>(b -> new RandomLowering(b, streams, seed, step));
        IrGraph lowered = Pass.rewriteWhere(
                graph,
                RandomLowering::draws,
                (builder, node, operands) -> lowering.in(builder).lower(node, operands));
        Map<StateVariable, Node> assignments = new LinkedHashMap<>(lowered.assignments());
        assignments.put(step, lowering.get().nextStep);
        return lowered.withAssignments(assignments);
    }

    private static Stream<Integer> streamsOf(IrGraph graph) {
        return graph.nodes().stream().flatMap(RandomLowering::streamsOf);
    }

    private static Stream<Integer> streamsOf(Node node) {
        if (node.op() instanceof Control control) {
            return control.bodies().stream().flatMap(RandomLowering::streamsOf);
        }
        return node.op() instanceof Op.Random random ? Stream.of(random.stream()) : Stream.empty();
    }

    private static boolean draws(Node node) {
        return node.kind() == Kind.RANDOM
                || (node.kind() == Kind.BARRIER
                        && node.operand(0).kind() == Kind.RANDOM
                        && node.operand(0).operands().isEmpty())
                || (node.kind().isControl() && streamsOf(node).findAny().isPresent());
    }

    /** A body that draws numbers captures the keys. */
    private Node lower(Node node, List<Node> operands) {
        if (!draws(node)) {
            return builder.add(node.op(), operands);
        }
        if (node.op() instanceof Control op) {
            List<Draft> drafts = Lists.map(
                    op.bodies(),
                    body -> OpenBodies.reopen(
                            builder,
                            body,
                            OpenBodies.captured(op, body, operands),
                            (same, inner, innerOperands) -> lower(inner, innerOperands)));
            return OpenBodies.close(builder, op, operands, Draft.close(drafts));
        }
        return node.kind() == Kind.BARRIER
                ? words(node.operand(0).op(Op.Random.class), List.of(), keys.map(all -> builder.add(node.op(), all)))
                : words(node.op(Op.Random.class), operands, keys);
    }

    private Node words(Op.Random random, List<Node> rounds, Words allKeys) {
        Size count = Size.product(random.shape());
        Size stream = Size.of(streams.indexOf(random.stream()));
        Words key = allKeys.map(all -> builder.slice(all, 0, stream, 1, Size.ONE));
        for (Node round : rounds) {
            key = threefry(key, split(builder.reshape(round, List.of(Size.ONE))));
        }
        Words spread = key.map(word -> builder.expand(word, List.of(count)));
        return builder.reshape(threefry(spread, positions(count)).low(), random.shape());
    }

    /** The high word is a plain zero wherever possible, as computing it would halve the lanes of every vector. */
    private Words positions(Size count) {
        Words positions = split(builder.iota(count));
        if (count.isConstant() && !count.isAtMost(WORD_RANGE)) {
            return positions;
        }
        builder.guards()
                .requireAtMost(
                        count,
                        WORD_RANGE,
                        () -> "random: a tensor of dynamic size holds at most 2^32 random words. Make the size static");
        return new Words(positions.low(), builder.filledLike(positions.low(), 0));
    }

    private Words split(Node wide) {
        return new Words(
                builder.cast(wide, DType.U32), builder.cast(with(Fn.SHIFT_RIGHT, wide, Integer.SIZE), DType.U32));
    }

    private Words threefry(Words key, Words counter) {
        Node[] schedule = {key.low(), key.high(), with(Fn.XOR, builder.map(Fn.XOR, key.low(), key.high()), KEY_PARITY)};
        Node low = builder.map(Fn.ADD, counter.low(), schedule[0]);
        Node high = builder.map(Fn.ADD, counter.high(), schedule[1]);
        for (int round = 1; round <= ROUNDS; round++) {
            low = builder.map(Fn.ADD, low, high);
            high = builder.map(Fn.XOR, rotateLeft(high, ROTATIONS[(round - 1) % ROTATIONS.length]), low);
            if (round % ROUNDS_PER_INJECTION == 0) {
                int injection = round / ROUNDS_PER_INJECTION;
                low = builder.map(Fn.ADD, low, schedule[injection % schedule.length]);
                high = with(Fn.ADD, builder.map(Fn.ADD, high, schedule[(injection + 1) % schedule.length]), injection);
            }
        }
        return new Words(low, high);
    }

    private Node rotateLeft(Node word, int distance) {
        return builder.map(
                Fn.OR, with(Fn.SHIFT_LEFT, word, distance), with(Fn.SHIFT_RIGHT, word, Integer.SIZE - distance));
    }

    private Node with(Fn fn, Node x, long constant) {
        return builder.map(fn, x, builder.filledLike(x, (double) constant));
    }
}
