package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.ModelValue;
import dev.weft.onnx.internal.lower.NotStaticException;
import dev.weft.onnx.internal.model.OnnxGraph;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The results of an {@code If} in a loop that a branch may leave without a value. After {@code break}, {@code continue} or {@code raise},
 * TorchScript gives a scalar zero for each such variable, whatever its rank. Here zeros of the right rank stand in for it, and a
 * flag travels beside it, so that a run fails if it does use the value.
 *
 * @param standIns by position, the shape of what stands in
 */
record UnsetResults(Call call, SortedMap<Integer, List<Size>> standIns) {
    static UnsetResults none(Call call) {
        return new UnsetResults(call, Collections.emptySortedMap());
    }

    /** Lowers each branch aside, to see what it gives. */
    static UnsetResults of(Call call, Node condition, List<OnnxGraph> branches) {
        GraphBuilder b = call.builder();
        boolean takesZeros = onlyARunDecides(call, condition);
        SortedMap<Integer, List<Size>> standIns = new TreeMap<>();
        Set<Integer> unset = new HashSet<>();
        for (OnnxGraph branch : branches) {
            b.draft(List.of(), none -> {
                List<ModelValue> values = call.lowerBranch(branch);
                for (int i = 0; i < values.size(); i++) {
                    ModelValue value = values.get(i);
                    if (value instanceof ModelValue.Unsure unsure) {
                        unset.add(i);
                        standIns.put(i, standIn(b, unsure.node()));
                    } else if (takesZeros && isPlaceholder(branch, i, value)) {
                        unset.add(i);
                    } else if (value instanceof ModelValue.Tensor tensor
                            && tensor.node().rank() > 0) {
                        standIns.put(i, standIn(b, tensor.node()));
                    }
                }
                return List.of();
            });
        }
        standIns.keySet().retainAll(unset);
        return new UnsetResults(call, standIns);
    }

    /** Returns a branch's results as plain values, followed by the flags. */
    List<ModelValue> send(OnnxGraph branch, List<ModelValue> values) {
        GraphBuilder b = call.builder();
        List<ModelValue> sent = new ArrayList<>(values);
        for (Map.Entry<Integer, List<Size>> entry : standIns.entrySet()) {
            int position = entry.getKey();
            ModelValue value = values.get(position);
            Node flag;
            if (value instanceof ModelValue.Unsure unsure) {
                sent.set(position, new ModelValue.Tensor(unsure.node()));
                flag = unsure.unset();
            } else if (isPlaceholder(branch, position, value)) {
                sent.set(position, new ModelValue.Tensor(b.broadcast(value.asTensor(), entry.getValue())));
                flag = b.constant(NdArray.scalar(DType.I32, 1));
            } else {
                flag = b.constant(NdArray.scalar(DType.I32, 0));
            }
            sent.add(new ModelValue.Tensor(flag));
        }
        return sent;
    }

    /** Undoes {@link #send}, outside the branches. */
    List<ModelValue> receive(List<ModelValue> sent) {
        int count = sent.size() - standIns.size();
        List<ModelValue> values = new ArrayList<>(sent.subList(0, count));
        Iterator<ModelValue> flags = sent.listIterator(count);
        for (int position : standIns.keySet()) {
            values.set(
                    position,
                    new ModelValue.Unsure(
                            values.get(position).asTensor(), flags.next().asTensor()));
        }
        return values;
    }

    /** What dimensions, counters or small inputs decide is left to writing the loop out, in which a scalar stays one. */
    private static boolean onlyARunDecides(Call call, Node condition) {
        NotStaticException obstacle = NotStaticException.of("the condition", condition);
        if (!obstacle.sources().isEmpty()) {
            return !call.guesses().areNeedlessFor(obstacle);
        }
        return Lists.any(
                IrGraph.ancestors(List.of(condition)),
                node -> node.op() instanceof Op.SizeValue value
                        ? call.builder().isSizeFromData(value.size())
                        : node.kind() == Kind.INPUT
                                && (node.rank() > 0 || node.dtype().isFloat()));
    }

    private static boolean isPlaceholder(OnnxGraph branch, int position, ModelValue value) {
        String name = branch.outputs().get(position);
        return value instanceof ModelValue.Tensor tensor
                && tensor.node().rank() == 0
                && tensor.node().op() instanceof Op.Constant constant
                && constant.value().getDouble(0) == 0
                && Lists.any(
                        branch.nodes(),
                        node -> node.operator().equals("Constant")
                                && node.outputs().contains(name));
    }

    /** Keeps the sizes that hold in any branch, so that the result has them too. */
    private static List<Size> standIn(GraphBuilder b, Node value) {
        return Lists.map(
                value.shape(),
                size -> size.isConstant() || (size.asSymbol().isPresent() && !b.isSizeFromData(size))
                        ? size
                        : Size.ZERO);
    }
}
