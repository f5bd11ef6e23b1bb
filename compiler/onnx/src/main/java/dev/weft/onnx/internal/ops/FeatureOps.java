package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.ArrayList;
import java.util.List;

/** The steps of a pipeline that scale, fill in, pick and join features, which lie along the last axis. */
final class FeatureOps {
    private FeatureOps() {}

    static void register(OperatorTable table) {
        table.add("Scaler", FeatureOps::scaled);
        table.add("Normalizer", FeatureOps::normalised);
        table.add("Imputer", FeatureOps::imputed);
        table.add("Binarizer", call -> {
            Node x = call.input(0);
            Node above = call.math().above(asFloat(call, x), call.real("threshold", 0));
            return call.builder().cast(above, x.dtype());
        });
        table.add("ArrayFeatureExtractor", FeatureOps::extracted);
        table.add("FeatureVectorizer", FeatureOps::joined);
    }

    private static Node scaled(Call call) {
        NodeMath math = call.math();
        Node x = asFloat(call, call.input(0, 1));
        Node centred = math.sub(x, Estimators.perColumn(call, "offset", 0, x));
        return call.builder().cast(math.mul(centred, Estimators.perColumn(call, "scale", 1, x)), DType.F32);
    }

    /** A row whose norm is 0 stays as it is. */
    private static Node normalised(Call call) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node x = asFloat(call, call.input(0, 1));
        List<Integer> last = List.of(x.rank() - 1);
        Node norm = switch (call.text("norm", "MAX")) {
            case "MAX" -> Reductions.max(b, x, last);
            case "L1" -> Reductions.sum(b, math.apply(Fn.ABS, x), last);
            case "L2" -> math.apply(Fn.SQRT, Reductions.sum(b, math.mul(x, x), last));
            default -> throw call.unknownChoice("norm");
        };
        Node divisor = math.where(math.apply(Fn.NE, norm, 0), norm, 1);
        return b.cast(math.div(x, Reductions.keepDims(b, divisor, last)), DType.F32);
    }

    private static Node imputed(Call call) {
        NodeMath math = call.math();
        Node x = call.input(0, 1);
        float[] floats = call.floats("imputed_value_floats");
        long[] integers = call.longs("imputed_value_int64s");
        boolean isFloat = x.dtype().isFloat();
        String name = isFloat ? "imputed_value_floats" : "imputed_value_int64s";
        NdArray values = isFloat ? NdArray.of(floats, floats.length) : NdArray.of(integers, integers.length);
        call.require(values.size() > 0, "attribute '" + name + "' is missing");
        double replaced = call.real("replaced_value_float", 0);
        Node missing = !isFloat
                ? math.apply(Fn.EQ, x, Size.of(call.integer("replaced_value_int64", 0)))
                : Double.isNaN(replaced) ? Elementwise.isNaN(call.builder(), x) : math.apply(Fn.EQ, x, replaced);
        return math.where(missing, Estimators.perColumn(call, name, values, x), x);
    }

    private static Node extracted(Call call) {
        GraphBuilder b = call.builder();
        Node input = call.input(0, 1);
        Node x = input.rank() == 1 ? Reshaping.unsqueeze(b, input, 0) : input;
        Node wanted = call.input(1);
        Types.require(call.operator(), wanted, wanted.dtype().isInteger(), "integer indices");
        Node indices = b.reshape(wanted, List.of(wanted.type().count()));
        int last = x.rank() - 1;
        b.addCheck(new IndexCheck(indices, x.dim(last), call.operator(), /* fromEnd= */ false));
        return Indexing.takeUnchecked(b, x, last, indices);
    }

    /** Each input is cut, or padded with zeros, to its declared width. */
    private static Node joined(Call call) {
        GraphBuilder b = call.builder();
        long[] widths = call.longs("inputdimensions");
        call.require(widths.length == call.inputCount(), "attribute 'inputdimensions' needs a value for each input");
        List<Node> pieces = new ArrayList<>();
        for (int i = 0; i < widths.length; i++) {
            call.require(widths[i] >= 0, "attribute 'inputdimensions' holds " + widths[i]);
            Node rows = b.cast(Estimators.asMatrix(call, call.input(i)), DType.F32);
            Node kept = Slicing.slice(b, rows, 1, 0, widths[i], 1);
            pieces.add(b.pad(
                    kept,
                    1,
                    Size.ZERO,
                    Size.of(widths[i]).minus(kept.dim(1)),
                    call.math().number(rows, 0)));
        }
        return Reshaping.concat(b, pieces, 1);
    }

    private static Node asFloat(Call call, Node x) {
        Types.requireReal(call.operator(), x);
        return x.dtype() == DType.F64 ? x : call.builder().cast(x, DType.F32);
    }
}
