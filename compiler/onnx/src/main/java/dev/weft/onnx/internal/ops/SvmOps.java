package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Support vector machines. They are computed in f64, because a distance that comes from a matrix product is a small
 * difference of large terms, and so is the decision.
 */
final class SvmOps {
    private static final List<Integer> LAST = List.of(1);

    private SvmOps() {}

    static void register(OperatorTable table) {
        table.addMultiple("SVMClassifier", SvmOps::classifier);
        table.add("SVMRegressor", SvmOps::regressor);
    }

    private static Node regressor(Call call) {
        NodeMath math = call.math();
        Node scores;
        if (call.integer("n_supports", 0) == 0) {
            scores = LinearModelOps.scores(call, 1, "rho");
        } else {
            Node similarities = similarities(call, call.positive("n_supports"));
            Node sums = LinearModelOps.products(call, similarities, LinearModelOps.matrix(call, "coefficients", 1));
            scores = call.builder().cast(math.add(sums, Estimators.perColumn(call, "rho", 0, sums)), DType.F32);
        }
        return call.flag("one_class", false)
                ? math.where(math.above(scores, 0), math.number(scores, 1), -1)
                : Estimators.transformed(call, scores);
    }

    private static List<Node> classifier(Call call) {
        int classes = Estimators.labels(call).length;
        long[] counts = call.longs("vectors_per_class");
        if (Arrays.stream(counts).allMatch(count -> count == 0)) {
            Node scores = LinearModelOps.scores(call, classes, "rho");
            return List.of(Estimators.labelOfHighest(call, scores), Estimators.transformed(call, scores));
        }
        call.require(
                classes >= 2
                        && counts.length == classes
                        && Arrays.stream(counts).allMatch(count -> count >= 0),
                "attribute 'vectors_per_class' must have a count for each of two or more classes");
        long pairs = classes * (classes - 1L) / 2;
        call.require(call.floats("rho").length == pairs, "attribute 'rho' needs " + pairs + " values");
        ClassPairs classPairs = new ClassPairs(call, classes);
        Node decisions = decisions(call, counts, classPairs);
        Node scores = call.floats("prob_a").length > 0
                ? classPairs.probabilities(probabilitiesOfFirst(call, decisions))
                : classes == 2 ? Estimators.bothScores(call, decisions, 0) : decisions;
        return List.of(
                Estimators.labelOfHighest(call, classPairs.wins(call.math().above(decisions, 0))),
                Estimators.transformed(call, call.builder().cast(scores, DType.F32)));
    }

    /** Returns a number for each pair of classes, which is positive if the first wins. */
    private static Node decisions(Call call, long[] counts, ClassPairs pairs) {
        GraphBuilder b = call.builder();
        Node similarities = similarities(call, Arrays.stream(counts).reduce(0, Math::addExact));
        Node coefficients = LinearModelOps.matrix(call, "coefficients", counts.length - 1);
        call.require(
                coefficients.dim(1).equals(similarities.dim(1)),
                "attribute 'coefficients' needs " + (counts.length - 1) + " values for each support vector");
        List<Node> cases = new ArrayList<>();
        long start = 0;
        for (long count : counts) {
            cases.add(LinearModelOps.products(
                    call,
                    Slicing.slice(b, similarities, 1, start, start + count, 1),
                    Slicing.slice(b, coefficients, 1, start, start + count, 1)));
            start += count;
        }
        Node sums = pairs.sums(Reshaping.concat(b, cases, 1));
        return call.math().add(sums, Estimators.perColumn(call, "rho", 0, sums));
    }

    /** Applies each pair's fitted sigmoid. */
    private static Node probabilitiesOfFirst(Call call, Node decisions) {
        NodeMath math = call.math();
        Node logits = math.add(
                math.mul(decisions, Estimators.perColumn(call, "prob_a", 0, decisions)),
                Estimators.perColumn(call, "prob_b", 0, decisions));
        return math.apply(Fn.SIGMOID, math.apply(Fn.NEG, logits));
    }

    /** Returns the kernel function of each row and each support vector. */
    private static Node similarities(Call call, long count) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node rows = Estimators.rows(call, DType.F64);
        Node vectors = b.cast(LinearModelOps.matrix(call, "support_vectors", count), DType.F64);
        Node products = LinearModelOps.products(call, rows, vectors);
        float[] parameters = Arrays.copyOf(call.floats("kernel_params"), 3);
        float gamma = parameters[0];
        Node affine = math.add(math.mul(products, gamma), parameters[1]);
        return switch (call.text("kernel_type", "LINEAR")) {
            case "LINEAR" -> products;
            case "POLY" -> math.apply(Fn.POW, affine, parameters[2]);
            case "SIGMOID" -> math.apply(Fn.TANH, affine);
            case "RBF" -> {
                Node squares =
                        math.add(Reshaping.unsqueeze(b, squaredNorms(call, rows), 1), squaredNorms(call, vectors));
                yield math.apply(Fn.EXP, math.mul(math.sub(squares, math.mul(products, 2)), -gamma));
            }
            default -> throw call.unknownChoice("kernel_type");
        };
    }

    private static Node squaredNorms(Call call, Node rows) {
        return Reductions.sum(call.builder(), call.math().mul(rows, rows), LAST);
    }
}
