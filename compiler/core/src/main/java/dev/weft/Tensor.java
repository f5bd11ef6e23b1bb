package dev.weft;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Convolutions;
import dev.weft.internal.ops.Einsum;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.ops.Reshaping;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.List;

/**
 * A tensor of any rank, with the whole API in NumPy's manner. Shapes are checked as each operation is recorded; what
 * depends on a dynamic dimension is checked when a run binds it.
 *
 * <p>A negative axis counts from the end. A reduction that is given no axes takes them all.
 */
public final class Tensor extends FourierOperations {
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
        return condition.derive(result, AxisNames.inherit(result, then.shape(), otherwise.shape(), condition.shape()));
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

    /** NumPy's {@code matmul}: multiplies the last two axes and broadcasts the others. Either side may be a vector. */
    public Tensor matmul(Tensor other) {
        Node product = MatrixProducts.matmul(builder(), node(), operand("matmul", other));
        return derive(product, AxisNames.ofProduct(product, shape(), other.shape()));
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
        return derive(result, AxisNames.ofConvolution(result, shape(), weights.dim(0)));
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
        return derive(result, AxisNames.ofConvolution(result, shape(), weights.dim(1)));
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
        return derive(result, AxisNames.ofProduct(result, shape(), values.shape()));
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

    private static List<Node> nodesOf(String operation, List<Tensor> tensors) {
        if (tensors.isEmpty()) {
            throw new InvalidInputException(operation + ": needs at least one tensor");
        }
        return tensors.stream()
                .map(tensor -> tensors.get(0).operand(operation, tensor))
                .toList();
    }
}
