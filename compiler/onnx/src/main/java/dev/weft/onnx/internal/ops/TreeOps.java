package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Forest;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.ops.Estimators.Transform;
import dev.weft.onnx.internal.trees.Ensembles;
import java.util.List;
import java.util.Map;

/** One tree ensemble, whose lists {@link Ensembles} has made a forest. */
final class TreeOps {
    private final Call call;
    private final Op.Constant words;
    private final Forest forest;

    private TreeOps(Call call) {
        this.call = call;
        this.words = call.tensor(Ensembles.FOREST)
                .filter(tensor -> tensor.type().dtype() == DType.I64)
                .orElseThrow(() -> call.invalid("there are no trees"));
        this.forest = Forest.of((long[]) words.value().data());
    }

    static void register(OperatorTable table) {
        table.add("TreeEnsemble", call -> new TreeOps(call).ensemble());
        table.add("TreeEnsembleRegressor", call -> new TreeOps(call).regressor());
        table.addMultiple("TreeEnsembleClassifier", call -> new TreeOps(call).classifier());
    }

    private Node ensemble() {
        Types.requireFloat(call.operator(), call.input(0));
        long code = call.integer("post_transform", 0);
        call.require(code >= 0 && code < Transform.values().length, "attribute 'post_transform' cannot be " + code);
        Node votes = votes(call.integer("aggregate_function", 1) == 0);
        Node scores = call.builder().cast(votes, Types.wide(call.input(0).dtype()));
        return call.builder()
                .cast(
                        Estimators.transformed(call, Transform.values()[(int) code], scores),
                        call.input(0).dtype());
    }

    private Node regressor() {
        return Estimators.transformed(
                call, scores(votes(call.text("aggregate_function", "SUM").equals("AVERAGE"))));
    }

    private List<Node> classifier() {
        Node votes = votes(/* averaged= */ false);
        if (Estimators.labels(call).length != 2 || forest.columns() != 1) {
            Node scores = scores(votes);
            return List.of(Estimators.labelOfHighest(call, scores), Estimators.transformed(call, scores));
        }
        // The one score is the second class's: a probability from a random forest, or a margin from a booster.
        Node score = scores(votes);
        Transform transform = Estimators.transform(call);
        boolean isProbability = (transform == Transform.NONE || transform == Transform.PROBIT) && !hasNegativeLeaf();
        double sum = isProbability ? 1 : 0;
        return List.of(
                Estimators.labelOfTwo(call, call.math().above(score, sum / 2)),
                Estimators.transformed(call, Estimators.bothScores(call, score, sum)));
    }

    private boolean hasNegativeLeaf() {
        for (int leaf = 0; leaf < forest.leaves(); leaf++) {
            if (forest.value(leaf, 0) < 0) {
                return true;
            }
        }
        return false;
    }

    /** Labels are decided after this rounding, so that an even vote is a tie whatever the weights' own rounding. */
    private Node scores(Node votes) {
        float[] listed = call.floats("base_values");
        double[] base = call.tensor("base_values_as_tensor")
                .map(Op.Constant::value)
                .orElse(NdArray.of(listed, listed.length))
                .toDoubleArray();
        if (base.length == 0) {
            return call.builder().cast(votes, DType.F32);
        }
        // Some exporters give a base for both classes where there is one score.
        NdArray used = forest.columns() == 1 ? NdArray.scalar(base[0]) : NdArray.of(base, base.length);
        Node sums = call.math().add(votes, Estimators.perColumn(call, "base_values", used, votes));
        return call.builder().cast(sums, DType.F32);
    }

    /** Returns an f64 for each row and column. A column that no leaf votes for is 0. */
    private Node votes(boolean averaged) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node votes = b.routine(
                        RoutineKind.FOREST,
                        Map.of(Forest.COLUMNS, Size.of(forest.columns())),
                        List.of(rows(), b.add(words)))
                .get(0);
        if (forest.vote() != Forest.Vote.SUM) {
            return math.where(math.apply(Fn.NE, votes, forest.vote().identity()), votes, 0);
        }
        return averaged ? math.div(votes, forest.trees()) : votes;
    }

    /** Integers become f32, as they do in the libraries that train trees. */
    private Node rows() {
        Node rows = Estimators.rows(call, call.input(0).dtype() == DType.F64 ? DType.F64 : DType.F32);
        Size needed = Size.of(forest.features());
        if (!rows.dim(1).isConstant()) {
            return Slicing.range(call.builder(), call.operator(), rows, 1, Size.ZERO, needed);
        }
        call.require(rows.dim(1).constant() >= forest.features(), "the trees need " + needed + " values in a row");
        return rows;
    }
}
