package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** ONNX Runtime's layer norms of a sum: of a residual connection, or of a token's embeddings. */
final class FusedNormOps {
    private static final float EPSILON = 1e-12f;

    private static final int WORD_IDS = 0;
    private static final int SEGMENT_IDS = 1;
    private static final int WORDS = 2;
    private static final int POSITIONS = 3;
    private static final int SEGMENTS = 4;
    private static final int GAMMA = 5;
    private static final int BETA = 6;
    private static final int MASK = 7;
    private static final int POSITION_IDS = 8;

    private FusedNormOps() {}

    static void register(OperatorTable table) {
        table.addMultiple("SkipLayerNormalization", FusedNormOps::skip).understands(5, "epsilon");
        table.addMultiple("SkipSimplifiedLayerNormalization", FusedNormOps::simplifiedSkip)
                .understands(4, "epsilon");
        table.addMultiple("EmbedLayerNormalization", FusedNormOps::embed).understands(9, "epsilon", "mask_index_type");
        table.addMultiple("QEmbedLayerNormalization", FusedNormOps::quantisedEmbed)
                .understands(18, "epsilon");
    }

    private static List<Node> skip(Call call) {
        Node sum = residual(call, 4);
        return Axes.append(NormalisationOps.layer(norm(call, sum, 2, call.optionalInput(3))), List.of(sum));
    }

    private static List<Node> simplifiedSkip(Call call) {
        Node sum = residual(call, 3);
        List<Node> results = NormalisationOps.rootMeanSquare(norm(call, sum, 2, Optional.empty()));
        return List.of(results.get(0), call.builder().filledLike(results.get(1), 0), results.get(1), sum);
    }

    /** The bias comes first, so that it joins the product that it belongs to. */
    private static Node residual(Call call, int biasPosition) {
        call.require(call.hasInput(1), "input 1 is missing");
        return FusedOps.plus(call, FusedOps.plus(call, call.input(0, 2), biasPosition), 1);
    }

    private static Call norm(Call call, Node x, int gammaPosition, Optional<Node> beta) {
        return call.withInputs(List.of(Optional.of(x), Optional.of(call.input(gammaPosition)), beta))
                .withAttributes(Map.of("epsilon", FusedOps.number(call.real("epsilon", EPSILON))));
    }

    private static List<Node> embed(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node ids = call.input(WORD_IDS);
        call.require(ids.rank() == 2, "the ids must be [batch, length]");
        Node positions = call.hasInput(POSITION_IDS)
                ? rows(call, POSITIONS, call.input(POSITION_IDS))
                : Slicing.range(b, call.operator(), call.input(POSITIONS, 2), 0, Size.ZERO, ids.dim(1));
        Node sum = math.add(rows(call, WORDS, ids), positions);
        if (call.hasInput(SEGMENTS)) {
            sum = math.add(sum, rows(call, SEGMENTS, call.input(SEGMENT_IDS, ids.shape())));
        }
        Node mask = call.hasInput(MASK) ? call.input(MASK, ids.shape()) : b.filledLike(ids, 0);
        Node lengths = b.reduce(Combiner.SUM, b.cast(math.apply(Fn.EQ, mask, 1), DType.I32), List.of(1));
        return List.of(
                NormalisationOps.layer(norm(call, sum, GAMMA, call.optionalInput(BETA)))
                        .get(0),
                lengths,
                sum);
    }

    /** The scales of the five weights follow the mask, and then come their zero points. */
    private static List<Node> quantisedEmbed(Call call) {
        int weights = MASK - WORDS;
        List<Optional<Node>> inputs = new ArrayList<>();
        for (int i = 0; i <= MASK; i++) {
            int scale = MASK + 1 + i - WORDS;
            inputs.add(
                    i >= WORDS && i < MASK && call.hasInput(i)
                            ? Optional.of(Quantised.of(call, i, scale, scale + weights)
                                    .values(call))
                            : call.optionalInput(i));
        }
        return embed(call.withInputs(inputs));
    }

    private static Node rows(Call call, int table, Node ids) {
        return Indexing.take(call.builder(), call.operator(), call.input(table, 2), 0, ids);
    }
}
