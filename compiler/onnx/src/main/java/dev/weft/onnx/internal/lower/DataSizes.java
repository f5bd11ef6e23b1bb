package dev.weft.onnx.internal.lower;

import dev.weft.array.DType;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.ModelLimits;
import java.util.List;
import java.util.Optional;

/**
 * Turns small integer tensors into sizes. An element that follows from constants and dimensions stays an expression in
 * them, and any other is read from the data in mid-run.
 */
public final class DataSizes {
    private final GraphBuilder builder;
    private final StaticValues statics;

    DataSizes(GraphBuilder builder, StaticValues statics) {
        this.builder = builder;
        this.statics = statics;
    }

    /** Returns the value of a scalar, if no data has a bearing on it. */
    public Optional<Size> known(Node scalar) {
        return statics.sizes(scalar).map(sizes -> sizes.get(0));
    }

    /** Returns the value of a scalar. A run fails if it reads a negative one. */
    public Size count(Node scalar) {
        return known(scalar).orElseGet(() -> read(scalar));
    }

    /** As {@link #count}, but gives a new size even where an expression is known. */
    public Size read(Node scalar) {
        return builder.readSize(builder.cast(builder.reshape(scalar, List.of()), DType.I64), "size");
    }

    /** As {@link #count}, for each element. */
    public List<Size> counts(Node tensor) {
        return statics.sizes(tensor).orElseGet(() -> Lists.map(elements(tensor), this::count));
    }

    /** As {@link #counts}, for values of either sign. A size is never negative, so each is the difference of two. */
    public List<Size> offsets(Node tensor) {
        return statics.sizes(tensor)
                .orElseGet(() -> Lists.map(
                        elements(tensor),
                        x -> known(x).orElseGet(() -> positivePart(x).minus(positivePart(builder.map(Fn.NEG, x))))));
    }

    /** Makes a run fail unless a boolean scalar is true. */
    public void require(Node condition, String complaint) {
        Size truth = known(condition).orElseGet(() -> read(condition));
        builder.guards().requireEqual(truth, Size.ONE, () -> complaint);
    }

    /** Returns an equal shape. If its expressions have grown too long to work with, each is replaced by a new size. */
    public List<Size> shortened(List<Size> shape) {
        return Sizes.isManageable(shape)
                ? shape
                : Lists.map(
                        shape,
                        size -> size.isConstant() || size.asSymbol().isPresent() ? size : read(builder.size(size)));
    }

    /** Gives a tensor its {@linkplain #shortened shortened} shape. */
    public Node withShortSizes(Node x) {
        List<Size> shape = shortened(x.shape());
        Node result = x;
        for (int axis = 0; axis < x.rank(); axis++) {
            result = builder.slice(result, axis, Size.ZERO, 1, shape.get(axis));
        }
        return result;
    }

    /** Returns a scalar for each element. In a shape such as [batch, count, 4], only the count then depends on data. */
    public List<Node> elements(Node tensor) {
        long count = statics.fix(tensor.type().count(), "the number of sizes");
        ModelLimits.require(count, ModelLimits.STATIC_ELEMENTS, "elements in a list of sizes");
        return new Scalariser(builder, statics).elements(builder.reshape(tensor, Size.listOf(count)), 0);
    }

    private Size positivePart(Node x) {
        return count(Elementwise.withNumber(builder, Fn.MAX, x, 0));
    }
}
