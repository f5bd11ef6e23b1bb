package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.internal.graph.AttentionOperands;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.pass.Splats;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Matrix products and attention. */
final class ProductForms {
    private ProductForms() {}

    static Shaped contract(Translator t, Node node) {
        Node left = node.operand(0);
        Node right = node.operand(1);
        List<Size> rows = left.rank() == 2
                ? unfoldedRows(t.held(left).shape(), left.dim(0))
                : left.shape().subList(0, left.rank() - 1);
        Edge a = t.edge(left, Axes.append(rows, List.of(left.dim(-1))));
        Edge product = multiply(
                t.e, MapForms.cast(t.e, a, node.dtype()), MapForms.cast(t.e, sharedMatrices(t, right), node.dtype()));
        return new Shaped(zerosIfShallow(t, product, node, left.dim(-1)), Axes.append(rows, List.of(node.dim(-1))));
    }

    static Edge attention(Translator t, Node node) {
        OnnxEmitter e = t.e;
        Op.Attention op = node.op(Op.Attention.class);
        AttentionOperands<Node> operands = AttentionOperands.of(node.operands());
        int last = node.rank() - 1;
        List<Integer> swapped = new ArrayList<>(GraphBuilder.allAxes(node));
        Collections.swap(swapped, last - 1, last);
        Edge keys = e.transpose(e.widen(t.edge(operands.keys())), swapped);
        Edge scores = e.apply("Mul", multiply(e, e.widen(t.edge(operands.queries())), keys), op.scale());
        Node mask = operands.mask();
        if (mask != null) {
            scores = e.apply("Add", scores, e.widen(t.compact(mask)));
        }
        Edge key = t.sizes.iota(operands.keys().dim(-2));
        List<Edge> hidden = new ArrayList<>();
        if (op.causal()) {
            hidden.add(e.apply("Less", e.applyTo(t.sizes.iota(node.dim(-2)), "Unsqueeze", e.longs(1)), key));
        }
        AttentionOperands.KeyRange<Node> range = operands.range();
        if (range != null) {
            hidden.add(e.apply("Less", key, t.compact(range.first())));
            hidden.add(e.apply("LessOrEqual", t.compact(range.end()), key));
        }
        if (!hidden.isEmpty()) {
            Edge any = hidden.stream().reduce((a, b) -> e.apply("Or", a, b)).orElseThrow();
            scores = e.where(any, Double.NEGATIVE_INFINITY, scores);
        }
        Edge weights = e.apply("Softmax", Map.of("axis", last), scores);
        Edge result = multiply(e, weights, e.widen(t.edge(operands.values())));
        if (op.zeroMaskedRows() && (mask != null || range != null)) {
            Edge largest = e.applyTo(scores, "ReduceMax", e.longs(last));
            result = e.where(e.apply("Equal", largest, Double.NEGATIVE_INFINITY), 0, result);
        }
        return e.cast(zerosIfShallow(t, result, node, operands.keys().dim(-2)), node.dtype());
    }

    /** ONNX Runtime fuses MatMul with its neighbours into a kernel that it lacks in f64, so there they are kept apart. */
    static Edge multiply(OnnxEmitter e, Edge a, Edge b) {
        if (a.dtype() != DType.F64) {
            return e.apply("MatMul", a, b);
        }
        UnaryOperator<Edge> asBatch = x -> e.applyTo(
                x,
                "Reshape",
                Map.of("allowzero", 1),
                e.concat(List.of(e.longs(1), e.emit("Shape", Map.of(), DType.I64, x)), 0));
        return e.applyTo(e.apply("MatMul", asBatch.apply(a), asBatch.apply(b)), "Gather", e.integer(DType.I64, 0));
    }

    /** Given sums of no terms, ONNX Runtime clears only the first matrix of a batch. */
    private static Edge zerosIfShallow(Translator t, Edge product, Node result, Size depth) {
        return Size.ONE.isAtMost(depth) || result.shape().contains(depth)
                ? product
                : t.e.where(t.e.apply("Equal", t.sizes.of(depth), 0), 0, product);
    }

    /** Returns the axes that were folded into a matrix's rows, which MatMul takes as they are. */
    static List<Size> unfoldedRows(List<Size> held, Size rows) {
        for (int count = held.size() - 1; count > 0; count--) {
            if (Size.product(held.subList(0, count)).equals(rows)) {
                return held.subList(0, count);
            }
        }
        return List.of(rows);
    }

    /** Leaves it to MatMul to repeat one matrix over the batch. */
    private static Edge sharedMatrices(Translator t, Node matrices) {
        Node source = Splats.unexpanded(matrices);
        List<Size> matrix = List.of(matrices.dim(-2), matrices.dim(-1));
        boolean single = source.shape().equals(Axes.append(Collections.nCopies(source.rank() - 2, Size.ONE), matrix));
        return single ? t.edge(source, matrix) : t.edge(matrices);
    }
}
