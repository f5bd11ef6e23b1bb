package dev.weft.onnx.internal.ops;

import static dev.weft.onnx.internal.ops.Heads.HEADS;
import static dev.weft.onnx.internal.ops.Heads.LENGTH;
import static dev.weft.onnx.internal.ops.Heads.WIDTH;

import dev.weft.array.DType;
import dev.weft.internal.graph.AttentionOperands;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Attention;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.KeyRanges;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * ONNX Runtime's attention for decoders. Its cache may be longer than what it holds, and each row of a batch says how far it has
 * come. So the new keys are written at a position that is data, and each query sees a range.
 */
final class GroupQueryOps {
    private static final int PAST_KEYS = 3;
    private static final int PAST_VALUES = 4;
    private static final int LAST_POSITIONS = 5;
    private static final int TOTAL_LENGTH = 6;
    private static final int COSINES = 7;
    private static final int POSITION_IDS = 9;
    private static final int BIAS = 10;
    private static final int SINKS = 11;
    private static final int SCORES_OUTPUT = 3;

    private final Call call;
    private final GraphBuilder b;
    private final NodeMath math;
    private final Size length;
    private final Size total;
    private final Size capacity;

    /** Whether the new tokens are all there are. Rows are then padded at their ends. */
    private final Node isPrompt;

    // Each row's count of keys before this call and after it, as [batch, 1, 1].
    private final Node before;
    private final Node after;

    private GroupQueryOps(Call call) {
        this.call = call;
        this.b = call.builder();
        this.math = call.math();
        this.length = call.input(0, 3).dim(1);
        List<Size> totals = call.sizes(TOTAL_LENGTH);
        call.require(totals.size() == 1, "the total length must be one value");
        call.require(call.hasInput(PAST_KEYS) == call.hasInput(PAST_VALUES), "past keys and past values go together");
        this.total = totals.get(0);
        Size cached = call.hasInput(PAST_KEYS) ? call.input(PAST_KEYS, 4).dim(LENGTH) : Size.ZERO;
        this.capacity = total.max(cached);
        this.isPrompt = math.apply(Fn.EQ, b.size(total), length);
        Node last = Reshaping.reshape(
                b,
                b.cast(call.input(LAST_POSITIONS), DType.I64),
                List.of(call.input(0).dim(0), Size.ONE, Size.ONE));
        this.after = math.add(last, 1);
        this.before = math.where(isPrompt, math.number(last, 0), math.apply(Fn.SUB, after, length));
        b.addCheck(new IndexCheck(last, total, call.operator() + "'s seqlens_k", false));
        b.addCheck(new IndexCheck(before, cached.plus(1), call.operator() + "'s count of past keys", false));
    }

    static void register(OperatorTable table) {
        table.addMultiple("GroupQueryAttention", call -> new GroupQueryOps(call).results())
                .understands(
                        12,
                        "do_rotary",
                        "kv_num_heads",
                        "local_window_size",
                        "num_heads",
                        "qk_output",
                        "rotary_interleaved",
                        "scale",
                        "smooth_softmax",
                        "softcap");
    }

    /** Returns what to add to the scores so that each query sees its range alone. */
    static Node hideOutside(Call call, AttentionOperands.KeyRange<Node> range, Node keys) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node key = b.iota(keys.dim(LENGTH));
        Node first = Reshaping.unsqueeze(b, range.first(), range.first().rank());
        Node end = Reshaping.unsqueeze(b, range.end(), range.end().rank());
        Node seen = math.apply(Fn.AND, math.apply(Fn.LE, first, key), math.apply(Fn.LT, key, end));
        return math.where(seen, math.number(keys, 0), Double.NEGATIVE_INFINITY);
    }

    private List<Node> results() {
        List<Node> parts = projections();
        Node positions = math.add(b.iota(length), before);
        Node queries = turned(parts.get(0), positions);
        Node keys = cache(PAST_KEYS, turned(parts.get(1), positions), positions);
        Node values = cache(PAST_VALUES, parts.get(2), positions);
        long window = call.integer("local_window_size", -1);
        call.require(window != 0, "'local_window_size' is 0");
        AttentionOperands.KeyRange<Node> range = KeyRanges.intersection(
                b,
                KeyRanges.upTo(b, positions, window > 0 ? OptionalLong.of(window) : OptionalLong.empty()),
                KeyRanges.of(b, b.size(Size.ZERO), after));
        Optional<Node> bias = call.optionalInput(BIAS).map(this::overCapacity);
        Optional<Node> sink = sink();
        Double scale = MultiHeadOps.scale(call);
        if (sink.isEmpty() && call.real("softcap", 0) <= 0 && !call.wantsOutput(SCORES_OUTPUT)) {
            Attention.Visibility visible = new Attention.Visibility(bias.orElse(null), false, range);
            return List.of(Heads.merge(b, Attention.attend(b, queries, keys, values, visible, scale)), keys, values);
        }
        Node hiding = hideOutside(call, range, keys);
        ScoreStages scores = ScoreStages.of(
                call,
                queries,
                keys,
                scale,
                Optional.of(bias.map(given -> math.add(given, hiding)).orElse(hiding)),
                sink);
        List<Node> results = List.of(Heads.merge(b, b.cast(scores.mix(b, values), queries.dtype())), keys, values);
        return call.wantsOutput(SCORES_OUTPUT) ? Axes.append(results, List.of(shown(scores))) : results;
    }

    /** Without keys, the first operand has the heads of all three. */
    private List<Node> projections() {
        long heads = call.positive("num_heads");
        long shared = call.positive("kv_num_heads");
        call.require(heads % shared == 0, "'kv_num_heads' must divide 'num_heads'");
        if (!call.hasInput(1)) {
            Node packed = Heads.split(call, call.input(0), heads + 2 * shared);
            return Slicing.split(b, packed, HEADS, Size.listOf(heads, shared, shared));
        }
        Node queries = Heads.split(call, call.input(0), heads);
        List<Size> shape = List.of(queries.dim(0), length, queries.dim(-1).times(shared));
        return List.of(
                queries,
                Heads.split(call, call.input(1, shape), shared),
                Heads.split(call, call.input(2, shape), shared));
    }

    private Node turned(Node x, Node positions) {
        if (!call.flag("do_rotary", false)) {
            return x;
        }
        Node ids = call.hasInput(POSITION_IDS) ? givenPositions() : Reshaping.squeeze(b, positions, List.of(1));
        RotaryOps.Angles tables = RotaryOps.Angles.of(call, COSINES);
        return tables.at(call, ids).turn(call, x, tables.cos().dim(1), call.flag("rotary_interleaved", false));
    }

    /** Of a prompt's positions, ONNX Runtime reads the first and counts on from there. */
    private Node givenPositions() {
        Node ids = call.input(POSITION_IDS, List.of(call.input(0).dim(0), length));
        Node first = Slicing.select(b, Slicing.select(b, ids, 0, 0), 0, 0);
        return math.where(isPrompt, math.add(b.iota(length), first), ids);
    }

    /** Returns each row's earlier entries, then the new ones, and then zeros. */
    private Node cache(int pastPosition, Node fresh, Node positions) {
        Node kept = b.broadcast(math.number(fresh, 0), Axes.with(fresh.shape(), LENGTH, capacity));
        if (call.hasInput(pastPosition)) {
            Node past = call.input(
                    pastPosition,
                    Axes.with(fresh.shape(), LENGTH, call.input(PAST_KEYS).dim(LENGTH)));
            Node earlier = Reshaping.unsqueeze(b, math.apply(Fn.LT, b.iota(capacity), before), WIDTH);
            kept = math.where(earlier, padded(past, LENGTH), kept);
        }
        Node places = b.expand(Reshaping.unsqueeze(b, positions, WIDTH), fresh.shape());
        return b.add(new Op.Scatter(LENGTH, Combiner.REPLACE), kept, places, fresh);
    }

    private Node overCapacity(Node bias) {
        call.require(bias.rank() == 4, "the bias needs rank 4");
        return padded(
                b.coerce(
                        bias,
                        3,
                        total,
                        () -> call.operator() + ": the bias " + bias.shape() + " is not for " + total + " keys"),
                3);
    }

    private Node padded(Node x, int axis) {
        return b.pad(x, axis, Size.ZERO, capacity.minus(x.dim(axis)), math.number(x, 0));
    }

    private Optional<Node> sink() {
        return call.optionalInput(SINKS)
                .map(sinks -> math.along(sinks, HEADS, 4))
                .or(() -> Optional.of(math.number(call.input(0), 0))
                        .filter(zero -> call.integer("smooth_softmax", 0) == 1));
    }

    private Node shown(ScoreStages scores) {
        long stage = call.integer("qk_output", 0);
        call.require(stage == 1 || stage == 2, "the scores are an output, but 'qk_output' is " + stage);
        Node hidden = math.apply(Fn.EQ, scores.biased(), Double.NEGATIVE_INFINITY);
        Node shown =
                stage == 1 ? math.where(hidden, math.number(scores.biased(), 0), scores.biased()) : scores.shares();
        return b.cast(b.slice(shown, 3, Size.ZERO, 1, total), call.input(0).dtype());
    }
}
