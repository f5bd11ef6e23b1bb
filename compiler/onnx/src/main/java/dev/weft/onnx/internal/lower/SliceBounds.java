package dev.weft.onnx.internal.lower;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.ModelLimits;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the bounds of a slice, where exporters write the ends of 64 bits for "to the end". Sizes have no room for those. */
public final class SliceBounds {
    /** Stands for the largest integer of 32 or 64 bits. Its neighbour stands for all that lie between: no array is as long. */
    public static final long LARGEST = Integer.MAX_VALUE;

    /** How many operations may lie between an extreme and the slice that it bounds. */
    private static final int DEEPEST = 16;

    private final GraphBuilder builder;
    private final Map<Node, Node> saturated = new HashMap<>();

    private SliceBounds(GraphBuilder builder) {
        this.builder = builder;
    }

    /**
     * Returns the bounds that an attribute or an operand gives, with those far out brought to within {@link #LARGEST}.
     * One that only a run can work out is empty.
     */
    public static List<Optional<Size>> of(Call call, String name, int position) {
        if (call.has(name) || call.statics().sizes(call.input(position)).isPresent()) {
            return Lists.map(call.sizes(name, position), SliceBounds::saturate);
        }
        DataSizes sizes = call.dataSizes();
        Node bounds = new SliceBounds(call.builder()).saturate(call.input(position), 0);
        return Lists.map(sizes.elements(bounds), bound -> sizes.known(bound).flatMap(SliceBounds::saturate));
    }

    /** Saturating commutes with moving and choosing elements, so it is done to the constants, before any choice. */
    private Node saturate(Node node, int depth) {
        if (node.dtype() != DType.I64 || depth > DEEPEST || saturated.containsKey(node)) {
            return saturated.getOrDefault(node, node);
        }
        Node result = node;
        if (node.op() instanceof Op.Constant constant
                && constant.type().count().constant() <= ModelLimits.STATIC_ELEMENTS) {
            long[] values = Arrays.stream(constant.value().toLongArray())
                    .map(SliceBounds::saturate)
                    .toArray();
            result = builder.constant(NdArray.of(values, constant.value().shape()));
        } else if (selectsElements(node)) {
            result = builder.add(
                    node.op(),
                    node.operands().stream()
                            .map(operand -> saturate(operand, depth + 1))
                            .toList());
        }
        saturated.put(node, result);
        return result;
    }

    private static boolean selectsElements(Node node) {
        return node.kind().isPureView()
                || node.kind() == Kind.CONCAT
                || node.kind() == Kind.GATHER
                || node.is(Fn.WHERE)
                || node.is(Fn.MIN)
                || node.is(Fn.MAX);
    }

    private static Optional<Size> saturate(Size bound) {
        if (bound.isConstant()) {
            return Optional.of(Size.of(saturate(bound.constant())));
        }
        return bound.hasHugeCoefficient() ? Optional.empty() : Optional.of(bound);
    }

    private static long saturate(long bound) {
        return bound == Long.MAX_VALUE || bound == LARGEST ? LARGEST : Math.max(-LARGEST, Math.min(bound, LARGEST - 1));
    }
}
