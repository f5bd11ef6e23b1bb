package dev.weft.onnx.internal.ops;

import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Einsum;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;
import java.util.function.Function;

/** Matrix products and determinants. */
final class MatrixOps {
    private static final int LARGEST_DETERMINANT = 256;

    private MatrixOps() {}

    static void register(OperatorTable table) {
        table.add("MatMul", call -> product(call, -1, MatrixOps::matmul));
        table.add("Gemm", call -> product(call, call.flag("transB", false) ? 0 : -1, MatrixOps::gemm));
        table.add("Einsum", call -> Einsum.einsum(call.builder(), call.text("equation", ""), call.inputs()));
        table.add("Det", call -> Types.widened(call.builder(), "Det", call.input(0, 2), x -> determinant(call, x)));
    }

    /** Gaussian elimination with partial pivoting, unrolled. Each step leaves a matrix that is one smaller. */
    private static Node determinant(Call call, Node matrices) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        int rows = matrices.rank() - 2;
        int columns = rows + 1;
        Size order = matrices.dim(rows);
        if (!order.isConstant() || order.constant() > LARGEST_DETERMINANT) {
            throw new UnsupportedModelException("unsupported: a determinant of order " + order
                    + ". It must be fixed, and at most " + LARGEST_DETERMINANT + ".");
        }
        Node rest =
                b.coerce(matrices, columns, order, () -> "Det: the matrices " + matrices.shape() + " are not square");
        Node product = math.number(matrices, 1);
        while (!rest.dim(rows).is(0)) {
            Size others = rest.dim(rows).minus(1);
            Node firstColumn = b.slice(rest, columns, Size.ZERO, 1, Size.ONE);
            Node best = Reshaping.unsqueeze(b, Reductions.argmax(b, math.apply(Fn.ABS, firstColumn), rows), rows);
            Node pivotRow = b.add(new Op.Gather(rows), rest, b.expand(best, Axes.with(rest.shape(), rows, Size.ONE)));
            Node pivot = b.slice(pivotRow, columns, Size.ZERO, 1, Size.ONE);
            product = math.mul(product, math.where(math.apply(Fn.EQ, best, 0), pivot, math.apply(Fn.NEG, pivot)));
            Node swapped = math.where(
                    math.apply(Fn.EQ, b.iota(rest.shape(), rows), best),
                    b.slice(rest, rows, Size.ZERO, 1, Size.ONE),
                    rest);
            Node below = b.slice(swapped, rows, Size.ONE, 1, others);
            Node factors = math.div(
                    b.slice(below, columns, Size.ZERO, 1, Size.ONE), math.where(math.apply(Fn.NE, pivot, 0), pivot, 1));
            rest = b.slice(math.sub(below, math.mul(factors, pivotRow)), columns, Size.ONE, 1, others);
        }
        List<Size> batch = matrices.shape().subList(0, rows);
        return b.reshape(b.broadcast(product, Axes.append(batch, Size.listOf(1, 1))), batch);
    }

    private static Node product(Call call, int columnAxis, Function<Call, Node> lowering) {
        return QuantisedProducts.ofDequantised(call, columnAxis, -1, lowering).orElseGet(() -> lowering.apply(call));
    }

    private static Node matmul(Call call) {
        return MatrixProducts.matmul(call.builder(), call.input(0), call.input(1));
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

    static Node matrix(Call call, int position, String transposeFlag) {
        Node x = call.input(position);
        call.require(x.rank() == 2, "input " + position + " must be a matrix");
        return call.flag(transposeFlag, false) ? call.builder().swapAxes(x, 0, 1) : x;
    }

    private static Node scaled(Call call, Node x, double factor) {
        GraphBuilder b = call.builder();
        return factor == 1 ? x : b.cast(call.math().mul(Types.asFloat(b, x), factor), x.dtype());
    }
}
