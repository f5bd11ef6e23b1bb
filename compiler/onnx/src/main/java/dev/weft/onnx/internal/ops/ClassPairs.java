package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import java.util.List;

/** The contests of one class against another that an SVM holds, in the order (0, 1), (0, 2) and so on to (1, 2). */
final class ClassPairs {
    private static final double LEAST_PROBABILITY = 1e-7;

    private final Call call;
    private final int classes;

    /** For each pair, where its first and its second class have each other among their opponents. */
    private final long[] ofFirst;

    private final long[] ofSecond;

    ClassPairs(Call call, int classes) {
        this.call = call;
        this.classes = classes;
        this.ofFirst = new long[Math.multiplyExact(classes, classes - 1) / 2];
        this.ofSecond = new long[ofFirst.length];
        int pair = 0;
        for (long first = 0; first < classes; first++) {
            for (long second = first + 1; second < classes; second++) {
                ofFirst[pair] = first * (classes - 1) + second - 1;
                ofSecond[pair++] = second * (classes - 1) + first;
            }
        }
    }

    /** Adds what the two classes of each pair bring to it, from a column for each class and opponent. */
    Node sums(Node byOpponent) {
        return call.math().add(columns(byOpponent, ofFirst), columns(byOpponent, ofSecond));
    }

    /** Counts the contests that each class wins. */
    Node wins(Node firstWins) {
        Node shares = shares(call.builder().cast(firstWins, DType.F32));
        return Reductions.sum(call.builder(), shares, List.of(2));
    }

    /** Returns each class's probability, from that of the first in each pair. */
    Node probabilities(Node ofFirstInPair) {
        Node bounded = call.math().clamp(ofFirstInPair, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY);
        return new PairwiseCoupling(call, shares(bounded)).solve();
    }

    /** Returns [rows, class, other]: the class's share of its pair with the other, given the first's. It is 0 with itself. */
    private Node shares(Node firstShares) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        long[] pairs = new long[Math.multiplyExact(classes, classes)];
        int pair = 0;
        for (int first = 0; first < classes; first++) {
            for (int second = first + 1; second < classes; second++) {
                pairs[first * classes + second] = pair;
                pairs[second * classes + first] = pair++;
            }
        }
        List<Size> square = List.of(Size.of(classes), Size.of(classes));
        Node own = b.iota(square, 0);
        Node other = b.iota(square, 1);
        Node share = Indexing.takeUnchecked(b, firstShares, 1, b.constant(NdArray.of(pairs, classes, classes)));
        Node rest = math.where(math.apply(Fn.LT, other, own), math.sub(math.number(share, 1), share), 0);
        return math.where(math.apply(Fn.LT, own, other), share, rest);
    }

    private Node columns(Node matrix, long[] columns) {
        GraphBuilder b = call.builder();
        return Indexing.takeUnchecked(b, matrix, 1, b.constant(NdArray.of(columns, columns.length)));
    }
}
