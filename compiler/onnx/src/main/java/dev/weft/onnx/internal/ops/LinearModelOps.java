package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;

/** Models that weigh a row's features and add an intercept, once for each score. */
final class LinearModelOps {
    private LinearModelOps() {}

    static void register(OperatorTable table) {
        table.addMultiple("LinearClassifier", LinearModelOps::classifier);
        table.add(
                "LinearRegressor",
                call -> Estimators.transformed(
                        call, scores(call, call.has("targets") ? call.positive("targets") : 1, "intercepts")));
    }

    private static List<Node> classifier(Call call) {
        int classes = Estimators.labels(call).length;
        int intercepts = call.floats("intercepts").length;
        Node scores = scores(call, intercepts == 0 ? classes : intercepts, "intercepts");
        if (classes != 2 || intercepts != 1) {
            return List.of(Estimators.labelOfHighest(call, scores), Estimators.transformed(call, scores));
        }
        double sum = Estimators.transform(call) == Estimators.Transform.NONE ? 1 : 0;
        return List.of(
                Estimators.labelOfTwo(call, call.math().above(scores, 0)),
                Estimators.transformed(call, Estimators.bothScores(call, scores, sum)));
    }

    /** Returns so many scores for each row, before any transform. */
    static Node scores(Call call, long count, String interceptsName) {
        Node sums = products(call, Estimators.rows(call, DType.F32), matrix(call, "coefficients", count));
        return call.math().add(sums, Estimators.perColumn(call, interceptsName, 0, sums));
    }

    /** Returns a list of floats as a matrix with so many rows. */
    static Node matrix(Call call, String name, long rows) {
        float[] values = call.floats(name);
        call.require(
                values.length > 0 && values.length % rows == 0,
                "attribute '" + name + "' has " + values.length + " values, which do not make " + rows + " rows");
        return call.builder().constant(NdArray.of(values, rows, values.length / rows));
    }

    /** Returns the inner product of each row with each row of the weights. */
    static Node products(Call call, Node rows, Node weights) {
        GraphBuilder b = call.builder();
        Size features = weights.dim(1);
        Node fitted = b.coerce(
                rows,
                1,
                features,
                () -> call.operator() + ": the model takes " + features + " values in a row, and the input is "
                        + rows.shape());
        return MatrixProducts.matmul(b, fitted, b.swapAxes(b.cast(weights, rows.dtype()), 0, 1));
    }
}
