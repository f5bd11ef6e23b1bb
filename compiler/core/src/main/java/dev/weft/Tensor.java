package dev.weft;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.ops.Creation;
import dev.weft.internal.ops.Einsum;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Indexing;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Slicing;
import dev.weft.internal.size.Size;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A tensor of any rank, with the whole API in NumPy's manner. Shapes are checked as each operation is recorded; what
 * depends on a dynamic dimension is checked when a run binds it.
 *
 * <p>A negative axis counts from the end. A reduction that is given no axes takes them all.
 */
public final class Tensor extends AbstractTensor<Tensor> {
    Tensor(Graph graph, Node node, Shape shape) {
        super(graph, node, shape);
    }

    /** Takes {@code then} where the bool condition is true, and {@code otherwise} elsewhere. */
    public static Tensor where(Tensor condition, Tensor then, Tensor otherwise) {
        Node result = Elementwise.where(
                condition.builder(),
                "where",
                condition.node(),
                condition.operand("where", then),
                condition.operand("where", otherwise));
        return condition.create(result, AxisNames.inherit(result, then.shape(), otherwise.shape(), condition.shape()));
    }

    /** Joins tensors along an axis that they have. */
    public static Tensor concat(int axis, Tensor... pieces) {
        return concat(axis, List.of(pieces));
    }

    /** Joins tensors along an axis that they have. */
    public static Tensor concat(int axis, List<Tensor> pieces) {
        List<Node> nodes = nodesOf("concat", pieces);
        Tensor first = pieces.get(0);
        return first.like(Reshaping.concat(first.builder(), nodes, first.axis("concat", axis)));
    }

    /** Joins tensors of one shape along a new axis. */
    public static Tensor stack(int axis, Tensor... pieces) {
        return stack(axis, List.of(pieces));
    }

    /** Joins tensors of one shape along a new axis. */
    public static Tensor stack(int axis, List<Tensor> pieces) {
        List<Node> nodes = nodesOf("stack", pieces);
        Tensor first = pieces.get(0);
        int position = Axes.resolve("stack", first.node(), axis, first.rank() + 1);
        return first.withNewAxis(Reshaping.stack(first.builder(), nodes, position), position);
    }

    /** Returns one dimension. */
    public Dim<?> dim(int axis) {
        return shape().dim(axis);
    }

    /** Chooses an axis, for the operations of {@link Along}. */
    public Along<Tensor, Tensor> along(int axis) {
        return along("along", axis);
    }

    /** Chooses several axes, for the operations of {@link AlongAxes}. */
    public AlongAxes<Tensor, Tensor> along(int... axes) {
        return over("along", axes);
    }

    /** Returns the sum, or 0 if there are no elements. Integers keep their type and wrap. */
    public Tensor sum(int... axes) {
        return over("sum", axes).sum();
    }

    /** As {@link #sum(int...)} over one axis, which may stay with size 1. */
    public Tensor sum(int axis, boolean keepDims) {
        return keepDims ? sum(axis).unsqueeze(axis) : sum(axis);
    }

    /** Returns the product, or 1 if there are no elements. */
    public Tensor prod(int... axes) {
        return over("prod", axes).prod();
    }

    /** As {@link #prod(int...)} over one axis, which may stay with size 1. */
    public Tensor prod(int axis, boolean keepDims) {
        return keepDims ? prod(axis).unsqueeze(axis) : prod(axis);
    }

    /** Returns the mean. */
    public Tensor mean(int... axes) {
        return over("mean", axes).mean();
    }

    /** As {@link #mean(int...)} over one axis, which may stay with size 1. */
    public Tensor mean(int axis, boolean keepDims) {
        return keepDims ? mean(axis).unsqueeze(axis) : mean(axis);
    }

    /** Returns the largest element, or NaN if there is one. An empty axis is an error. */
    public Tensor max(int... axes) {
        return over("max", axes).max();
    }

    /** As {@link #max(int...)} over one axis, which may stay with size 1. */
    public Tensor max(int axis, boolean keepDims) {
        return keepDims ? max(axis).unsqueeze(axis) : max(axis);
    }

    /** Returns the smallest element, or NaN if there is one. An empty axis is an error. */
    public Tensor min(int... axes) {
        return over("min", axes).min();
    }

    /** As {@link #min(int...)} over one axis, which may stay with size 1. */
    public Tensor min(int axis, boolean keepDims) {
        return keepDims ? min(axis).unsqueeze(axis) : min(axis);
    }

    /** Returns the variance, divided by the count as in NumPy. */
    public Tensor var(int... axes) {
        return over("var", axes).var();
    }

    /** As {@link #var(int...)} over one axis, which may stay with size 1. */
    public Tensor var(int axis, boolean keepDims) {
        return keepDims ? var(axis).unsqueeze(axis) : var(axis);
    }

    /** Returns the standard deviation, the root of {@code var}. */
    public Tensor std(int... axes) {
        return over("std", axes).std();
    }

    /** As {@link #std(int...)} over one axis, which may stay with size 1. */
    public Tensor std(int axis, boolean keepDims) {
        return keepDims ? std(axis).unsqueeze(axis) : std(axis);
    }

    /** Returns {@code log(sum(exp(x)))}, without overflow. */
    public Tensor logsumexp(int... axes) {
        return over("logsumexp", axes).logsumexp();
    }

    /** As {@link #logsumexp(int...)} over one axis, which may stay with size 1. */
    public Tensor logsumexp(int axis, boolean keepDims) {
        return keepDims ? logsumexp(axis).unsqueeze(axis) : logsumexp(axis);
    }

    /** Returns whether any element differs from zero. */
    public Tensor any(int... axes) {
        return over("any", axes).any();
    }

    /** As {@link #any(int...)} over one axis, which may stay with size 1. */
    public Tensor any(int axis, boolean keepDims) {
        return keepDims ? any(axis).unsqueeze(axis) : any(axis);
    }

    /** Returns whether every element differs from zero. */
    public Tensor all(int... axes) {
        return over("all", axes).all();
    }

    /** As {@link #all(int...)} over one axis, which may stay with size 1. */
    public Tensor all(int axis, boolean keepDims) {
        return keepDims ? all(axis).unsqueeze(axis) : all(axis);
    }

    /** Returns the i64 position of the first largest element, or of the first NaN. */
    public Tensor argmax(int axis) {
        return along("argmax", axis).argmax();
    }

    /** As {@link #argmax(int)} over all elements, in row-major order. */
    public Tensor argmax() {
        return flatten().argmax(0);
    }

    /** Returns the i64 position of the first smallest element, or of the first NaN. */
    public Tensor argmin(int axis) {
        return along("argmin", axis).argmin();
    }

    /** As {@link #argmin(int)} over all elements, in row-major order. */
    public Tensor argmin() {
        return flatten().argmin(0);
    }

    /** Returns {@code exp(x)}, scaled to sum to 1 along the axis. */
    public Tensor softmax(int axis) {
        return along("softmax", axis).softmax();
    }

    /** Returns the logarithm of {@link #softmax}, without underflow. */
    public Tensor logSoftmax(int axis) {
        return along("logSoftmax", axis).logSoftmax();
    }

    /** Returns the running sum. */
    public Tensor cumsum(int axis, ScanOption... options) {
        return along("cumsum", axis).cumsum(options);
    }

    /** Returns the running product. */
    public Tensor cumprod(int axis, ScanOption... options) {
        return along("cumprod", axis).cumprod(options);
    }

    /** Returns the running maximum. NaN propagates. */
    public Tensor cummax(int axis, ScanOption... options) {
        return along("cummax", axis).cummax(options);
    }

    /** Returns the running minimum. NaN propagates. */
    public Tensor cummin(int axis, ScanOption... options) {
        return along("cummin", axis).cummin(options);
    }

    /** Arranges the same elements under another shape. One length may be -1, and is then inferred. */
    public Tensor reshape(long... lengths) {
        return graph().wrap(Reshaping.reshape(builder(), node(), Size.listOf(lengths)));
    }

    /** Arranges the same elements under another shape. */
    public Tensor reshape(Dim<?> first, Dim<?>... rest) {
        return reshape(Shape.of(first, rest));
    }

    /** Arranges the same elements under another shape. */
    public Tensor reshape(Shape shape) {
        return create(Reshaping.reshape(builder(), node(), shape.sizes()), shape);
    }

    /** Returns the elements as a vector, in row-major order. */
    public Tensor flatten() {
        return reshape(-1);
    }

    /** Merges the axes from the first to the last, both included. */
    public Tensor flatten(int first, int last) {
        return graph().wrap(Reshaping.flatten(builder(), node(), axis("flatten", first), axis("flatten", last)));
    }

    /** Reorders the axes: axis i of the result is axis {@code axes[i]} of this tensor. */
    public Tensor permute(int... axes) {
        List<Integer> order = Axes.resolveEach("permute", node(), axes);
        return create(
                builder().permute(node(), order),
                Shape.of(order.stream().<Dim<?>>map(this::dim).toList()));
    }

    /** Reverses the order of the axes. */
    public Tensor transpose() {
        return permute(IntStream.range(0, rank()).map(axis -> rank() - 1 - axis).toArray());
    }

    /** Swaps two axes. */
    public Tensor transpose(int first, int second) {
        int[] order = IntStream.range(0, rank()).toArray();
        order[axis("transpose", first)] = second;
        order[axis("transpose", second)] = first;
        return permute(order);
    }

    /** Adds leading axes and repeats those of size 1, without a copy. */
    public Tensor broadcastTo(long... lengths) {
        return broadcastTo(Shape.of(lengths));
    }

    /** Adds leading axes and repeats those of size 1, without a copy. */
    public Tensor broadcastTo(Dim<?> first, Dim<?>... rest) {
        return broadcastTo(Shape.of(first, rest));
    }

    /** Adds leading axes and repeats those of size 1, without a copy. */
    public Tensor broadcastTo(Shape shape) {
        return create(Broadcasting.to(builder(), "broadcastTo", node(), shape.sizes()), shape);
    }

    /** Removes axes of size 1. Given none, it removes all whose size is fixed at 1. */
    public Tensor squeeze(int... axes) {
        List<Integer> removed = axes.length > 0
                ? Axes.resolveEach("squeeze", node(), axes)
                : IntStream.range(0, rank())
                        .filter(axis -> node().dim(axis).is(1))
                        .boxed()
                        .toList();
        return create(Reshaping.squeeze(builder(), node(), removed), Shape.of(Axes.without(shape().dims(), removed)));
    }

    /** Inserts an axis of size 1, which the result has at the given position. */
    public Tensor unsqueeze(int axis) {
        int position = Axes.resolve("unsqueeze", node(), axis, rank() + 1);
        return withNewAxis(Reshaping.unsqueeze(builder(), node(), position), position);
    }

    /** Returns Python's {@code x[start:end]} along an axis: negative bounds count from the end, and all are clipped. */
    public Tensor slice(int axis, long start, long end) {
        return slice(axis, start, end, 1);
    }

    /** Returns Python's {@code x[start:end:step]}. {@code Long.MAX_VALUE} and {@code MIN_VALUE} reach either end. */
    public Tensor slice(int axis, long start, long end, long step) {
        return like(Slicing.slice(builder(), node(), axis("slice", axis), start, end, step));
    }

    /** Returns the positions from the start up to, and without, the end. They must lie within the axis. */
    public Tensor slice(int axis, Dim<?> start, Dim<?> end) {
        return like(Slicing.range(builder(), "slice", node(), axis("slice", axis), start.size(), end.size()));
    }

    /** Returns a copy in which the update, of the same rank, replaces the positions from the start on. */
    public Tensor sliceUpdate(int axis, long start, Tensor update) {
        return sliceUpdate(axis, start, 1, update);
    }

    /** Returns a copy in which the update, of the same rank, replaces the positions {@code start + i * step}. */
    public Tensor sliceUpdate(int axis, long start, long step, Tensor update) {
        int along = axis("sliceUpdate", axis);
        Size first = Slicing.position(start, node().dim(along));
        return like(Slicing.update(builder(), node(), along, first, step, operand("sliceUpdate", update)));
    }

    /** Returns a copy in which the update, of the same rank, replaces the positions from the start on. */
    public Tensor sliceUpdate(int axis, Dim<?> start, Tensor update) {
        return like(Slicing.update(
                builder(), node(), axis("sliceUpdate", axis), start.size(), 1, operand("sliceUpdate", update)));
    }

    /** Reverses the order of the elements along the axes, or along all if none is given. */
    public Tensor flip(int... axes) {
        Tensor result = this;
        for (int axis : Axes.resolveOrAll("flip", node(), axes)) {
            result = result.along(axis).flip();
        }
        return result;
    }

    /** Moves each element forward, or back if the shift is negative. Those that leave one end enter at the other. */
    public Tensor roll(int axis, long shift) {
        return along("roll", axis).roll(shift);
    }

    /** Extends an axis with zeros at both ends. */
    public Tensor pad(int axis, long before, long after) {
        return pad(axis, before, after, 0);
    }

    /** Extends an axis with a value at both ends. */
    public Tensor pad(int axis, long before, long after, double value) {
        return padded(axis, Size.of(before), Size.of(after), scalar("pad", value));
    }

    /** Extends an axis with a value at both ends. */
    public Tensor pad(int axis, long before, long after, long value) {
        return padded(axis, Size.of(before), Size.of(after), scalar("pad", value));
    }

    /** Extends an axis with a value at both ends. */
    public Tensor pad(int axis, Dim<?> before, Dim<?> after, double value) {
        return padded(axis, before.size(), after.size(), scalar("pad", value));
    }

    /** Cuts an axis into equal parts. */
    public List<Tensor> split(int axis, int parts) {
        return Slicing.splitEvenly(builder(), node(), axis("split", axis), parts).stream()
                .map(this::like)
                .toList();
    }

    /** Cuts an axis into parts of the given lengths, which must add up to it. */
    public List<Tensor> splitWithSizes(int axis, long... lengths) {
        return split(axis, Size.listOf(lengths));
    }

    /** Cuts an axis into parts of the given lengths, which must add up to it. */
    public List<Tensor> splitWithSizes(int axis, Dim<?> first, Dim<?>... rest) {
        return split(axis, Shape.of(first, rest).sizes());
    }

    /** Zeroes what lies below a diagonal of the last two axes. 0 is the main one, and positive ones are above it. */
    public Tensor triu(long diagonal) {
        return like(Creation.triangle(builder(), node(), true, diagonal));
    }

    /** Zeroes what lies above a diagonal of the last two axes. 0 is the main one, and positive ones are above it. */
    public Tensor tril(long diagonal) {
        return like(Creation.triangle(builder(), node(), false, diagonal));
    }

    /** Takes one position, and removes the axis. A negative index counts from the end. */
    public Tensor select(int axis, long index) {
        return along("select", axis).select(index);
    }

    /** Removes an axis by taking one position for each element of the axes before it, which the indices have. */
    public Tensor select(int axis, Tensor indices) {
        Node selected = Indexing.select(builder(), node(), axis("select", axis), operand("select", indices));
        return along(axis).reduced(selected);
    }

    /** NumPy's {@code take}: the indices' axes replace the given one. An index out of range fails the run. */
    public Tensor gather(int axis, Tensor indices) {
        int along = axis("gather", axis);
        Node taken = Indexing.take(builder(), "gather", node(), along, operand("gather", indices));
        return create(
                taken,
                Shape.of(Axes.splice(shape().dims(), along, indices.shape().dims())));
    }

    /** NumPy's {@code take_along_axis}: indices of this rank give each element's position along the axis. */
    public Tensor takeAlongAxis(int axis, Tensor indices) {
        Node taken = Indexing.takeAlongAxis(
                builder(), node(), axis("takeAlongAxis", axis), operand("takeAlongAxis", indices));
        return indices.like(taken);
    }

    /** The reverse of {@link #takeAlongAxis}: a copy with the updates in place. Among duplicates the last wins. */
    public Tensor scatter(int axis, Tensor indices, Tensor updates) {
        return scatter("scatter", Combiner.REPLACE, axis, indices, updates);
    }

    /** As {@link #scatter}, but adds every update to what is there. */
    public Tensor scatterAdd(int axis, Tensor indices, Tensor updates) {
        return scatter("scatterAdd", Combiner.SUM, axis, indices, updates);
    }

    /** Turns each index into a new last axis that holds 1 at that position and 0 elsewhere. */
    public Tensor oneHot(long depth, DType dtype) {
        return oneHot(Dim.of(depth), dtype);
    }

    /** Turns each index into a new last axis that holds 1 at that position and 0 elsewhere. */
    public Tensor oneHot(Dim<?> depth, DType dtype) {
        Node hot = builder().cast(Indexing.oneHot(builder(), "oneHot", node(), depth.size()), dtype);
        return create(hot, Shape.of(Axes.append(shape().dims(), List.of(depth))));
    }

    /** NumPy's {@code matmul}: multiplies the last two axes and broadcasts the others. Either side may be a vector. */
    public Tensor matmul(Tensor other) {
        Node product = MatrixProducts.matmul(builder(), node(), operand("matmul", other));
        return create(product, AxisNames.ofProduct(product, shape(), other.shape()));
    }

    /** NumPy's {@code einsum}, such as {@code einsum("bij,bjk->bik", x, y)}, with ellipses and repeated letters. */
    public static Tensor einsum(String equation, Tensor... operands) {
        List<Node> nodes = nodesOf("einsum", List.of(operands));
        return operands[0].graph().wrap(Einsum.einsum(operands[0].builder(), equation, nodes));
    }

    /** Convolves [batch, in, spatial...] with weights [out, in / groups, kernel...], as PyTorch does. */
    public Tensor conv(Tensor weights) {
        return conv(weights, ConvOptions.defaults());
    }

    /** Convolves [batch, in, spatial...] with weights [out, in / groups, kernel...], as PyTorch does. */
    public Tensor conv(Tensor weights, ConvOptions options) {
        Node result = options.convolve(builder(), node(), operand("conv", weights));
        return create(result, AxisNames.ofConvolution(result, shape(), weights.dim(0)));
    }

    /** As {@link #conv(Tensor, ConvOptions)}, and adds one value per output channel. */
    public Tensor conv(Tensor weights, Tensor bias, ConvOptions options) {
        Tensor result = conv(weights, options);
        return result.like(Convolutions.addBias(builder(), "conv", result.node(), operand("conv", bias)));
    }

    /** The transposed convolution of [batch, in, spatial...] with weights [in, out / groups, kernel...]. */
    public Tensor convTranspose(Tensor weights) {
        return convTranspose(weights, ConvOptions.defaults());
    }

    /** The transposed convolution of [batch, in, spatial...] with weights [in, out / groups, kernel...]. */
    public Tensor convTranspose(Tensor weights, ConvOptions options) {
        Node result = options.transposed(builder(), node(), operand("convTranspose", weights));
        return create(result, AxisNames.ofConvolution(result, shape(), weights.dim(1)));
    }

    /** As {@link #convTranspose(Tensor, ConvOptions)}, and adds one value per output channel. */
    public Tensor convTranspose(Tensor weights, Tensor bias, ConvOptions options) {
        Tensor result = convTranspose(weights, options);
        return result.like(
                Convolutions.addBias(builder(), "convTranspose", result.node(), operand("convTranspose", bias)));
    }

    /** Takes the maximum of each window over the spatial axes of [batch, channels, spatial...]. */
    public Tensor maxPool(PoolOptions options) {
        return like(options.max(builder(), node()));
    }

    /** Takes the mean of each window over the spatial axes of [batch, channels, spatial...]. */
    public Tensor avgPool(PoolOptions options) {
        return like(options.average(builder(), node()));
    }

    /** As {@link #attention(Tensor, Tensor, AttentionOptions)}, with no mask. */
    public Tensor attention(Tensor keys, Tensor values) {
        return attention(keys, values, AttentionOptions.defaults());
    }

    /**
     * Scaled dot-product attention of these queries [..., heads, lq, d] over keys [..., heads, lk, d] and values
     * [..., heads, lk, dv]. Keys and values may have fewer heads, each shared by a group of neighbouring query heads. A
     * query that may see no key gives zeros.
     */
    public Tensor attention(Tensor keys, Tensor values, AttentionOptions options) {
        Node result = options.attend(graph(), node(), operand("attention", keys), operand("attention", values));
        return create(result, AxisNames.ofProduct(result, shape(), values.shape()));
    }

    /** Returns this scalar as a typed tensor. */
    public Tensor0 as() {
        return new Tensor0(AxisNames.rename("as", this, Shape.of()));
    }

    /** Returns this value as a typed tensor. Sizes must agree, and so must names where both sides have one. */
    public <A> Tensor1<A> as(Dim<A> a) {
        return new Tensor1<>(AxisNames.rename("as", this, Shape.of(a)));
    }

    /** Returns this value as a typed tensor. Sizes must agree, and so must names where both sides have one. */
    public <A, B> Tensor2<A, B> as(Dim<A> a, Dim<B> b) {
        return new Tensor2<>(AxisNames.rename("as", this, Shape.of(a, b)));
    }

    /** Returns this value as a typed tensor. Sizes must agree, and so must names where both sides have one. */
    public <A, B, C> Tensor3<A, B, C> as(Dim<A> a, Dim<B> b, Dim<C> c) {
        return new Tensor3<>(AxisNames.rename("as", this, Shape.of(a, b, c)));
    }

    /** Returns this value as a typed tensor. Sizes must agree, and so must names where both sides have one. */
    public <A, B, C, D> Tensor4<A, B, C, D> as(Dim<A> a, Dim<B> b, Dim<C> c, Dim<D> d) {
        return new Tensor4<>(AxisNames.rename("as", this, Shape.of(a, b, c, d)));
    }

    /** Returns this value as a typed tensor. Sizes must agree, and so must names where both sides have one. */
    public <A, B, C, D, E> Tensor5<A, B, C, D, E> as(Dim<A> a, Dim<B> b, Dim<C> c, Dim<D> d, Dim<E> e) {
        return new Tensor5<>(AxisNames.rename("as", this, Shape.of(a, b, c, d, e)));
    }

    /** Returns this value as a typed tensor. Sizes must agree, and so must names where both sides have one. */
    public <A, B, C, D, E, F> Tensor6<A, B, C, D, E, F> as(Dim<A> a, Dim<B> b, Dim<C> c, Dim<D> d, Dim<E> e, Dim<F> f) {
        return new Tensor6<>(AxisNames.rename("as", this, Shape.of(a, b, c, d, e, f)));
    }

    @Override
    Tensor create(Node result, Shape resultShape) {
        return new Tensor(graph(), result, resultShape);
    }

    @Override
    Node operand(String operation, AbstractTensor<?> other) {
        return graph().nodeOf(operation, other);
    }

    private int axis(String operation, int axis) {
        return Axes.resolve(operation, node(), axis);
    }

    private Along<Tensor, Tensor> along(String operation, int axis) {
        return new Along<>(this, axis(operation, axis), Function.identity());
    }

    private AlongAxes<Tensor, Tensor> over(String operation, int... axes) {
        return new AlongAxes<>(this, Axes.resolveOrAll(operation, node(), axes), Function.identity());
    }

    private Tensor withNewAxis(Node result, int position) {
        List<Dim<?>> dims = new ArrayList<>(shape().dims());
        dims.add(position, Dim.of(result.dim(position)));
        return create(result, Shape.of(dims));
    }

    private Tensor padded(int axis, Size before, Size after, Node fill) {
        return like(builder().pad(node(), axis("pad", axis), before, after, fill));
    }

    private List<Tensor> split(int axis, List<Size> lengths) {
        return Slicing.split(builder(), node(), axis("split", axis), lengths).stream()
                .map(this::like)
                .toList();
    }

    private Tensor scatter(String operation, Combiner combiner, int axis, Tensor indices, Tensor updates) {
        return like(Indexing.scatter(
                builder(),
                operation,
                combiner,
                node(),
                axis(operation, axis),
                operand(operation, indices),
                operand(operation, updates)));
    }

    private static List<Node> nodesOf(String operation, List<Tensor> tensors) {
        if (tensors.isEmpty()) {
            throw new InvalidInputException(operation + ": needs at least one tensor");
        }
        return tensors.stream()
                .map(tensor -> tensors.get(0).operand(operation, tensor))
                .toList();
    }
}
