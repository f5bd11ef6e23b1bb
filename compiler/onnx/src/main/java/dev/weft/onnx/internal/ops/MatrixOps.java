package dev.weft.onnx.internal.ops;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Einsum;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.ops.Types;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.OperatorTable;

/** Matrix products. */
final class MatrixOps {
    private MatrixOps() {}

    static void register(OperatorTable table) {
        table.add("MatMul", call -> MatrixProducts.matmul(call.builder(), call.input(0), call.input(1)));
        table.add("Gemm", MatrixOps::gemm);
        table.add("Einsum", call -> Einsum.einsum(call.builder(), call.text("equation", ""), call.inputs()));
    }

    private static Node gemm(Call call) {
        GraphBuilder b = call.builder();
        Node product = MatrixProducts.matmul(b, matrix(call, 0, "transA"), matrix(call, 1, "transB"));
        Node result = scaled(call, product, call.real("alpha", 1));
        double beta = call.real("beta", 1);
        if (!call.hasInput(2) || beta == 0) {
            return result;
        }
        return call.math().add(result, Broadcasting.to(b, "Gemm", scaled(call, call.input(2), beta), result.shape()));
    }

    private static Node matrix(Call call, int position, String transposeFlag) {
        Node x = call.input(position);
        call.require(x.rank() == 2, "input " + position + " must be a matrix");
        return call.flag(transposeFlag, false) ? call.builder().swapAxes(x, 0, 1) : x;
    }

    private static Node scaled(Call call, Node x, double factor) {
        GraphBuilder b = call.builder();
        return factor == 1 ? x : b.cast(call.math().mul(Types.asFloat(b, x), factor), x.dtype());
    }
}
