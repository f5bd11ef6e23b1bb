package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.BroadcastRule;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Assumptions;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.model.ModelLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The shape of a {@code Reshape}. A 0 copies the operand's size and a -1 is inferred, be it written out or computed. */
final class ReshapeTarget {
    private static final Size INFERRED = Size.of(-1);

    private final Call call;
    private final NodeMath math;
    private final Node x;
    private final boolean allowsZero;

    private ReshapeTarget(Call call) {
        this.call = call;
        this.math = call.math();
        this.x = call.input(0);
        this.allowsZero = call.flag("allowzero", false);
    }

    static Node apply(Call call) {
        return Reshaping.reshape(call.builder(), call.input(0), new ReshapeTarget(call).sizes());
    }

    private List<Size> sizes() {
        boolean known = call.has("shape") || call.statics().sizes(call.input(1)).isPresent();
        List<Node> entries = known
                ? Lists.map(call.sizes("shape", 1), call.builder()::size)
                : Lists.map(
                        call.dataSizes().elements(call.input(1)),
                        entry -> call.builder().cast(entry, DType.I64));
        ModelLimits.require(entries.size(), ModelLimits.RANK, "axes");
        List<Optional<Size>> given = Lists.map(entries, call.dataSizes()::known);
        List<Size> shape = new ArrayList<>();
        for (int i = 0; i < entries.size(); i++) {
            int axis = i;
            shape.add(given.get(axis)
                    .flatMap(size -> settled(size, axis))
                    .orElseGet(() -> read(entries, axis, given.contains(Optional.of(INFERRED)))));
        }
        return call.dataSizes().shortened(shape);
    }

    /** Returns what a known entry means, if that can be proved or assumed. */
    private Optional<Size> settled(Size size, int axis) {
        if (size.is(-1) || (axis < x.rank() && size.equals(x.dim(axis)))) {
            return Optional.of(size);
        }
        // Copying a size that is itself 0 changes nothing.
        Size least = allowsZero || size.is(0)
                ? Size.ZERO
                : axis < x.rank() ? x.dim(axis).min(Size.ONE) : Size.ONE;
        Assumptions assumptions = call.statics().assumptions();
        if (!least.isAtMost(size) && !(assumptions.allowGuessing(size) && assumptions.allowGuessing(least))) {
            return Optional.empty();
        }
        Supplier<String> context =
                () -> "Reshape: the size " + size + " of axis " + axis + " is 0 or negative for " + x.shape();
        if (!call.statics().expectAtMost(Size.ZERO, size, context)) {
            call.builder().guards().requireEqual(size, INFERRED, context);
            return Optional.of(INFERRED);
        }
        if (!allowsZero && mayCopyInCaller(size, axis)) {
            return Optional.of(size.plus(x.dim(axis).times(Size.ONE.minus(size.min(Size.ONE)))));
        }
        if (allowsZero || (!size.is(0) && call.statics().expectAtMost(least, size, context))) {
            return Optional.of(size);
        }
        call.require(axis < x.rank(), "the 0 for axis " + axis + " has no size to copy");
        return Optional.of(x.dim(axis));
    }

    /**
     * A graph that calls the model cannot be lowered again, so its size must say both things. That would burden every reshape, and is
     * left to an entry from foreign dimensions: one from the operand's own is 0 when there is nothing to reshape.
     */
    private boolean mayCopyInCaller(Size size, int axis) {
        return call.builder().broadcastRule().equals(BroadcastRule.OPEN)
                && axis < x.rank()
                && !Size.ONE.isAtMost(size)
                && !x.type().count().symbols().containsAll(size.symbols());
    }

    /** Has the graph work out what an entry means. */
    private Size read(List<Node> entries, int axis, boolean anotherIsInferred) {
        Node size = copying(entries, axis);
        if (!anotherIsInferred) {
            Node others = call.builder().size(Size.ONE);
            for (int other = 0; other < entries.size(); other++) {
                others = other == axis ? others : math.mul(others, copying(entries, other));
            }
            Node inferred =
                    math.apply(Fn.FLOOR_DIV, call.builder().size(x.type().count()), others);
            size = math.where(math.apply(Fn.EQ, size, -1), inferred, size);
        }
        return call.dataSizes().read(size);
    }

    private Node copying(List<Node> entries, int axis) {
        Node entry = entries.get(axis);
        return allowsZero || axis >= x.rank()
                ? entry
                : math.where(math.apply(Fn.EQ, entry, 0), call.builder().size(x.dim(axis)), entry);
    }
}
