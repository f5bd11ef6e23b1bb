package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Types;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;

/** The losses of a classifier, whose scores are [n, classes, more...] and whose labels lack the second axis. */
final class LossOps {
    private static final int CLASSES = 1;

    private LossOps() {}

    static void register(OperatorTable table) {
        table.add("NegativeLogLikelihoodLoss", call -> loss(call, scores(call)));
        table.addMultiple("SoftmaxCrossEntropyLoss", call -> {
            Node logarithms = Activations.logSoftmax(call.builder(), scores(call), List.of(CLASSES));
            return List.of(
                    loss(call, logarithms),
                    call.builder().cast(logarithms, call.input(0).dtype()));
        });
    }

    private static Node scores(Call call) {
        Types.requireFloat(call.operator(), call.input(0));
        return Types.widen(call.builder(), call.input(0, 2));
    }

    private static Node loss(Call call, Node logarithms) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node labels = call.input(1, Axes.without(logarithms.shape(), List.of(CLASSES)));
        Types.require(call.operator(), labels, labels.dtype().isInteger(), "integer labels");
        Node counted = call.has("ignore_index")
                ? math.apply(Fn.NE, b.cast(labels, DType.I64), Size.of(call.integer("ignore_index")))
                : b.broadcast(b.constant(NdArray.scalar(true)), labels.shape());
        Node classes = math.where(counted, labels, 0);
        b.addCheck(new IndexCheck(classes, logarithms.dim(CLASSES), call.operator(), /* fromEnd= */ false));
        Node picked = b.reshape(
                b.add(new Op.Gather(CLASSES), logarithms, Reshaping.unsqueeze(b, classes, CLASSES)), labels.shape());
        Node weights = call.hasInput(2)
                ? Indexing.takeUnchecked(b, Types.widen(b, call.input(2, List.of(logarithms.dim(CLASSES)))), 0, classes)
                : b.filledLike(picked, 1);
        Node terms = math.where(counted, math.apply(Fn.NEG, math.mul(picked, weights)), 0);
        List<Integer> all = GraphBuilder.allAxes(terms);
        Node loss = switch (call.text("reduction", "mean")) {
            case "none" -> terms;
            case "sum" -> Reductions.sum(b, terms, all);
            case "mean" ->
                math.div(Reductions.sum(b, terms, all), Reductions.sum(b, math.where(counted, weights, 0), all));
            default -> throw call.unknownChoice("reduction");
        };
        return b.cast(loss, call.input(0).dtype());
    }
}
