package dev.weft.onnx.internal.ops;

import static dev.weft.onnx.internal.ops.Heads.HEADS;
import static dev.weft.onnx.internal.ops.Heads.LENGTH;
import static dev.weft.onnx.internal.ops.Heads.WIDTH;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.AttentionOperands;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Attention;
import dev.weft.internal.ops.KeyRanges;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** ONNX Runtime's attention for encoders and early decoders, with its projections or without. */
final class MultiHeadOps {
    private static final float MASKED_SCORE = -10_000;
    private static final int SCORES_OUTPUT = 3;

    /**
     * Queries, keys and values with their heads apart.
     *
     * @param past how many of the keys come before the first query's own
     */
    private record Projections(Node queries, Node keys, Node values, Size past) {
        static Projections of(List<Node> parts) {
            return new Projections(parts.get(0), parts.get(1), parts.get(2), Size.ZERO);
        }

        Projections after(GraphBuilder b, Optional<Node> pastKeys, Optional<Node> pastValues) {
            return new Projections(
                    queries,
                    Heads.afterPast(b, pastKeys, keys),
                    Heads.afterPast(b, pastValues, values),
                    pastKeys.map(earlier -> earlier.dim(LENGTH)).orElse(Size.ZERO));
        }
    }

    private MultiHeadOps() {}

    static void register(OperatorTable table) {
        table.addMultiple("Attention", MultiHeadOps::projecting)
                .understands(
                        6,
                        "do_rotary",
                        "mask_filter_value",
                        "num_heads",
                        "past_present_share_buffer",
                        "qkv_hidden_sizes",
                        "rotary_embedding_dim",
                        "scale",
                        "unidirectional");
        table.addMultiple("QAttention", MultiHeadOps::quantised)
                .understands(
                        9,
                        "do_rotary",
                        "mask_filter_value",
                        "num_heads",
                        "past_present_share_buffer",
                        "scale",
                        "unidirectional");
        table.addMultiple("MultiHeadAttention", MultiHeadOps::projected)
                .understands(8, "mask_filter_value", "num_heads", "scale", "unidirectional");
    }

    /** Returns the factor on the scores, or null for the usual one. */
    static @Nullable Double scale(Call call) {
        double scale = call.real("scale", 0);
        return scale == 0 ? null : scale;
    }

    private static List<Node> projecting(Call call) {
        Node product = MatrixProducts.matmul(call.builder(), call.input(0), call.input(1));
        return selfAttention(call, product, call.optionalInput(3), call.optionalInput(4), call.optionalInput(5));
    }

    private static List<Node> quantised(Call call) {
        Node product = QuantisedProducts.matmul(call, Quantised.of(call, 0, 3, 6), Quantised.of(call, 1, 4, 7))
                .values(call);
        return selfAttention(
                call,
                call.builder().cast(product, call.input(2).dtype()),
                call.optionalInput(5),
                call.optionalInput(8),
                Optional.empty());
    }

    /** Takes the three projections side by side and without their bias. The cache has the keys on top of the values. */
    private static List<Node> selfAttention(
            Call call, Node product, Optional<Node> mask, Optional<Node> cache, Optional<Node> bias) {
        GraphBuilder b = call.builder();
        for (String feature : List.of("do_rotary", "past_present_share_buffer")) {
            call.refuseIf(call.flag(feature, false), "attribute '" + feature + "'");
        }
        call.require(product.rank() == 3, "the input must be [batch, length, width]");
        call.require(
                cache.isEmpty()
                        || (cache.get().rank() == 5 && cache.get().dim(0).is(2)),
                "the past must be [2, batch, heads, length, width]");
        Node joined = FusedOps.plus(call, product, 2);
        List<Node> parts = call.integers("qkv_hidden_sizes")
                .map(widths -> Slicing.split(b, joined, 2, Lists.map(widths, Size::of)))
                .orElseGet(() -> Slicing.splitEvenly(b, joined, 2, 3));
        Projections all = Projections.of(Lists.map(parts, part -> Heads.split(call, part, call.positive("num_heads"))))
                .after(
                        b,
                        cache.map(both -> Slicing.select(b, both, 0, 0)),
                        cache.map(both -> Slicing.select(b, both, 0, 1)));
        Node result = attend(call, all, addend(call, all, mask, bias));
        return call.wantsOutput(1)
                ? List.of(result, Reshaping.stack(b, List.of(all.keys, all.values), 0))
                : List.of(result);
    }

    private static List<Node> projected(Call call) {
        GraphBuilder b = call.builder();
        call.require(call.hasInput(6) == call.hasInput(7), "past keys and past values go together");
        Projections all =
                Projections.of(withBias(call, unpacked(call))).after(b, call.optionalInput(6), call.optionalInput(7));
        Optional<Node> addend = addend(call, all, call.optionalInput(4), call.optionalInput(5));
        List<Node> results = new ArrayList<>(List.of(attend(call, all, addend), all.keys, all.values));
        if (call.wantsOutput(SCORES_OUTPUT)) {
            Optional<Node> order =
                    visibleKeys(call, all).map(range -> GroupQueryOps.hideOutside(call, range, all.keys));
            Optional<Node> whole =
                    Stream.concat(addend.stream(), order.stream()).reduce(call.math()::add);
            Node scores = ScoreStages.of(call, all.queries, all.keys, scale(call), whole, Optional.empty())
                    .biased();
            results.add(b.cast(scores, all.queries.dtype()));
        }
        return results;
    }

    /** An operand of rank 5 is [batch, length, heads, parts, width], and has the operands after it too. */
    private static List<Node> unpacked(Call call) {
        GraphBuilder b = call.builder();
        List<Node> parts = new ArrayList<>();
        while (parts.size() < 3) {
            Node x = call.input(parts.size());
            if (x.rank() == 5) {
                call.require(x.dim(3).is(3 - parts.size()), "input " + parts.size() + " does not pack the rest");
                for (int part = 0; parts.size() < 3; part++) {
                    parts.add(b.swapAxes(Slicing.select(b, x, 3, part), HEADS, LENGTH));
                }
            } else {
                parts.add(AttentionOps.heads(call, parts.size(), "num_heads"));
            }
        }
        return parts;
    }

    /** Keys and values that come with their heads apart are from a cache, and have their bias already. */
    private static List<Node> withBias(Call call, List<Node> parts) {
        if (!call.hasInput(3)) {
            return parts;
        }
        GraphBuilder b = call.builder();
        List<Node> biases = Slicing.split(
                b, call.input(3, 1), 0, Lists.map(parts, part -> part.dim(HEADS).times(part.dim(WIDTH))));
        boolean cached = call.hasInput(1) && call.input(1).rank() == 4;
        List<Node> sums = new ArrayList<>(parts);
        for (int i = 0; i < (cached ? 1 : parts.size()); i++) {
            Node part = parts.get(i);
            sums.set(
                    i,
                    call.math()
                            .add(part, b.reshape(biases.get(i), List.of(part.dim(HEADS), Size.ONE, part.dim(WIDTH)))));
        }
        return sums;
    }

    private static Node attend(Call call, Projections all, Optional<Node> addend) {
        Attention.Visibility visible = new Attention.Visibility(
                addend.orElse(null), false, visibleKeys(call, all).orElse(null));
        return Heads.merge(
                call.builder(),
                Attention.attend(call.builder(), all.queries, all.keys, all.values, visible, scale(call)));
    }

    /** ONNX Runtime lets the last query see every key, even if they are more than the queries' own and the past. */
    private static Optional<AttentionOperands.KeyRange<Node>> visibleKeys(Call call, Projections all) {
        if (!call.flag("unidirectional", false)) {
            return Optional.empty();
        }
        GraphBuilder b = call.builder();
        Size length = all.queries.dim(LENGTH);
        Size keyCount = all.keys.dim(LENGTH);
        Node positions = KeyRanges.positions(b, length, b.size(all.past));
        if (!keyCount.equals(all.past.plus(length))) {
            Node isLast = call.math().apply(Fn.EQ, b.iota(length), length.minus(1));
            positions = call.math().where(isLast, b.size(keyCount.minus(1)), positions);
        }
        return Optional.of(KeyRanges.upTo(b, positions, OptionalLong.empty()));
    }

    /** Returns what a mask and a bias add to the scores. A masked score is only lowered, so a row of them still has a result. */
    private static Optional<Node> addend(Call call, Projections all, Optional<Node> mask, Optional<Node> bias) {
        NodeMath math = call.math();
        Node lowered = math.number(all.queries, call.real("mask_filter_value", MASKED_SCORE));
        Optional<Node> masking =
                mask.map(given -> math.where(unmasked(call, all, given), math.number(all.queries, 0), lowered));
        return Stream.concat(masking.stream(), bias.stream()).reduce(math::add);
    }

    private static Node unmasked(Call call, Projections all, Node mask) {
        GraphBuilder b = call.builder();
        call.refuseIf(mask.rank() == 0 || mask.rank() > 3, "a mask of rank " + mask.rank());
        if (mask.rank() == 1) {
            return withinBounds(call, mask, all.queries.dim(0), all.keys.dim(LENGTH));
        }
        Node perHead = Reshaping.unsqueeze(b, call.math().above(mask, 0), HEADS);
        return mask.rank() == 2 ? Reshaping.unsqueeze(b, perHead, LENGTH) : perHead;
    }

    /** The vector has where each row's keys end. Then may come where they start, or tables for a GPU's kernel that say the same. */
    private static Node withinBounds(Call call, Node bounds, Size batch, Size keyCount) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Size count = bounds.dim(0);
        Size beyondStarts = count.minus(batch.times(2));
        b.guards()
                .requireEqual(
                        count.minus(batch)
                                .times(beyondStarts)
                                .times(beyondStarts.minus(batch).minus(2)),
                        Size.ZERO,
                        () -> call.operator() + ": a mask of " + count + " values does not fit a batch of " + batch
                                + ". It must have 1, 2 or 3 for each row, and with 3 two more.");
        Node key = b.cast(b.iota(keyCount), bounds.dtype());
        Node beforeEnd = math.apply(Fn.LT, key, math.along(b.slice(bounds, 0, Size.ZERO, 1, batch), 0, 4));
        if (count.equals(batch)) {
            return beforeEnd;
        }
        Node last = math.along(b.slice(bounds, 0, count.minus(batch), 1, batch), 0, 4);
        Node starts = math.where(math.apply(Fn.EQ, b.size(beyondStarts), 0), last, 0);
        return math.apply(Fn.AND, beforeEnd, math.apply(Fn.LE, starts, key));
    }
}
