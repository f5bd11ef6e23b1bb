package dev.weft;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.Internal;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.ComplexNumbers;
import dev.weft.internal.ops.Elementwise;
import dev.weft.internal.ops.Randoms;
import dev.weft.internal.ops.Scalars;
import dev.weft.internal.ops.Types;
import dev.weft.shape.Shape;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A value recorded in a {@link Graph}, with the operations on each element alone. Nothing is computed until the graph
 * is compiled and run.
 *
 * <p>This class and {@link AbstractTensor} hold what {@link Tensor} and the typed tensors share.
 *
 * @param <S> the tensor's own class, which operations that keep the shape return
 */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows @hidden on methods, but Error Prone does not.
public abstract class UnaryOperations<S extends AbstractTensor<S>> {
    private final Graph graph;
    private final Node node;
    private final Shape shape;

    UnaryOperations(Graph graph, Node node, Shape shape) {
        this.graph = graph;
        this.node = node;
        this.shape = shape;
    }

    /** Gives this class to a node that is a tensor of this graph already. */
    abstract S create(Node result, Shape resultShape);

    /** Returns the graph that this tensor was recorded in. */
    public final Graph graph() {
        return graph;
    }

    /** Returns the element type. */
    public final DType dtype() {
        return node.dtype();
    }

    /** Returns the dimensions. */
    public final Shape shape() {
        return shape;
    }

    /** Returns the number of axes. */
    public final int rank() {
        return node.rank();
    }

    /** Returns the same value with the whole API, whose shapes are checked as they are recorded. */
    public final Tensor untyped() {
        return new Tensor(graph, node, shape);
    }

    /**
     * Returns the node behind this tensor.
     *
     * @hidden
     */
    @Internal
    public final Node node() {
        return node;
    }

    /** Returns another tensor of this shape in this one's class, so that generic code can work untyped and come back. */
    public final S withValue(Tensor value) {
        Tensor fitted = AxisNames.rename("withValue", value, shape);
        return create(graph.nodeOf("withValue", fitted), shape);
    }

    /** As {@link #evaluate(Map, Device)}, on the CPU. */
    public final NdArray evaluate(Map<String, NdArray> inputs) {
        return evaluate(inputs, Device.cpu());
    }

    /**
     * Computes this tensor now, from the present values of states, none of which changes. It compiles for each call, so it is for
     * looking and not for serving. Random numbers are those of a program's first run with the seed 0.
     *
     * @param inputs may leave out those that this tensor does not depend on
     */
    public final NdArray evaluate(Map<String, NdArray> inputs, Device device) {
        return graph.recording().evaluate(graph.nodeOf("evaluate", untyped()), inputs, device);
    }

    /** As {@link #watch(Consumer)}, with a listener that prints the label and the value to standard error. */
    public final S watch(String label) {
        return watch(value -> System.err.println(label + ": " + value.describe() + "\n" + value));
    }

    /**
     * Has programs that are compiled from this graph from now on give this tensor's value to a listener, at the end of each run
     * that succeeds and on that run's thread. Their outputs stay as they are.
     *
     * @return this same tensor
     */
    public final S watch(Consumer<NdArray> listener) {
        graph.recording().watch(graph.nodeOf("watch", untyped()), listener);
        return create(node, shape);
    }

    /** Returns {@code -x}. */
    public final S neg() {
        return map(Fn.NEG);
    }

    /** Returns the absolute value; of a complex number, the real modulus. */
    public final S abs() {
        return map(Fn.ABS);
    }

    /** Returns the square root. */
    public final S sqrt() {
        return map(Fn.SQRT);
    }

    /** Returns e to the power of each element. */
    public final S exp() {
        return map(Fn.EXP);
    }

    /** Returns {@code exp(x) - 1}, accurate near 0. */
    public final S expm1() {
        return map(Fn.EXPM1);
    }

    /** Returns the natural logarithm. */
    public final S log() {
        return map(Fn.LOG);
    }

    /** Returns {@code log(1 + x)}, accurate near 0. */
    public final S log1p() {
        return map(Fn.LOG1P);
    }

    /** Returns the sine of radians. */
    public final S sin() {
        return map(Fn.SIN);
    }

    /** Returns the cosine of radians. */
    public final S cos() {
        return map(Fn.COS);
    }

    /** Returns the tangent of radians. */
    public final S tan() {
        return map(Fn.TAN);
    }

    /** Returns the inverse sine. */
    public final S asin() {
        return map(Fn.ASIN);
    }

    /** Returns the inverse cosine. */
    public final S acos() {
        return map(Fn.ACOS);
    }

    /** Returns the inverse tangent. */
    public final S atan() {
        return map(Fn.ATAN);
    }

    /** Returns the hyperbolic sine. */
    public final S sinh() {
        return map(Fn.SINH);
    }

    /** Returns the hyperbolic cosine. */
    public final S cosh() {
        return map(Fn.COSH);
    }

    /** Returns the hyperbolic tangent. */
    public final S tanh() {
        return map(Fn.TANH);
    }

    /** Returns the inverse hyperbolic sine. */
    public final S asinh() {
        return map(Fn.ASINH);
    }

    /** Returns the inverse hyperbolic cosine. */
    public final S acosh() {
        return map(Fn.ACOSH);
    }

    /** Returns the inverse hyperbolic tangent. */
    public final S atanh() {
        return map(Fn.ATANH);
    }

    /** Returns the error function. */
    public final S erf() {
        return map(Fn.ERF);
    }

    /** Returns {@code 1 / (1 + exp(-x))}. */
    public final S sigmoid() {
        return map(Fn.SIGMOID);
    }

    /** Negates booleans, and inverts the bits of integers. */
    public final S not() {
        return map(Fn.NOT);
    }

    /** Rounds down. */
    public final S floor() {
        return like(Elementwise.rounded(builder(), Fn.FLOOR, node));
    }

    /** Rounds up. */
    public final S ceil() {
        return like(Elementwise.rounded(builder(), Fn.CEIL, node));
    }

    /** Rounds to the nearest integer, ties to even. */
    public final S round() {
        return like(Elementwise.rounded(builder(), Fn.ROUND, node));
    }

    /** Returns -1, 0 or 1, and NaN for NaN. */
    public final S sign() {
        return like(Elementwise.sign(builder(), node));
    }

    /** Returns {@code 1 / x}. */
    public final S recip() {
        return like(Elementwise.recip(builder(), node));
    }

    /** Returns {@code 1 / sqrt(x)}. */
    public final S rsqrt() {
        return like(Elementwise.rsqrt(builder(), node));
    }

    /** Returns {@code max(x, 0)}. NaN stays, and the gradient at 0 is 0. */
    public final S relu() {
        return like(Activations.relu(builder(), node));
    }

    /** Returns the Gaussian error linear unit in its exact form, with {@code erf}. */
    public final S gelu() {
        return like(Activations.gelu(builder(), node));
    }

    /** Returns the Gaussian error linear unit in its approximate form, with {@code tanh}. */
    public final S fastGelu() {
        return like(Activations.fastGelu(builder(), node));
    }

    /** Returns {@code x * sigmoid(x)}. */
    public final S silu() {
        return like(Activations.silu(builder(), node));
    }

    /** Tells which elements are NaN. */
    public final S isNaN() {
        return like(Elementwise.isNaN(builder(), node));
    }

    /** Tells which elements are infinite. */
    public final S isInf() {
        return like(Elementwise.isInf(builder(), node));
    }

    /** Returns the real part. */
    public final S real() {
        return like(ComplexNumbers.real(builder(), node));
    }

    /** Returns the imaginary part, which is 0 for a real number. */
    public final S imag() {
        return like(ComplexNumbers.imag(builder(), node));
    }

    /** Returns the complex conjugate. */
    public final S conj() {
        return like(ComplexNumbers.conj(builder(), node));
    }

    /** Returns the same values, through which no gradient flows. */
    public final S stopGradient() {
        return like(Elementwise.stopGradient(builder(), node));
    }

    /** Returns {@code x * x}. */
    public final S square() {
        return like(Elementwise.binary(builder(), "square", Fn.MUL, node, node));
    }

    /** Raises floats to a real power. */
    public final S powf(double exponent) {
        Types.requireFloat("powf", node);
        return like(Elementwise.withNumber(builder(), Fn.POW, node, exponent));
    }

    /** Raises numbers of any type to a whole power. */
    public final S powi(int exponent) {
        return like(Elementwise.powi(builder(), node, exponent));
    }

    /** Limits each element to a range. NaN stays. */
    public final S clamp(double low, double high) {
        return like(Elementwise.clamp(builder(), node, scalar("clamp", low), scalar("clamp", high)));
    }

    /** Limits each element to a range. NaN stays. */
    public final S clamp(long low, long high) {
        return like(Elementwise.clamp(builder(), node, scalar("clamp", low), scalar("clamp", high)));
    }

    /** Replaces each NaN by a value. */
    public final S nansTo(double value) {
        return like(Elementwise.where(builder(), "nansTo", isNaN().node(), scalar("nansTo", value), node));
    }

    /**
     * Converts to another type. Floats become integers by truncating and saturating, with 0 for NaN; integers
     * wrap; whatever is not zero is true; a complex number becomes real by losing its imaginary part.
     */
    public final S cast(DType target) {
        return like(builder().cast(node, target));
    }

    /** Reads the bits of an integer or float as another such type of the same width. */
    public final S bitcast(DType target) {
        return like(builder().bitcast(node, target));
    }

    /** Zeroes each element with a probability and scales the rest by {@code 1 / (1 - p)}, anew in each run. */
    public final S dropout(double probability) {
        return like(Randoms.dropout(builder(), graph.recording().newStream(), node, probability));
    }

    /** Returns zeros of this type and shape. */
    public final S zerosLike() {
        return fullLike(0);
    }

    /** Returns ones of this type and shape. */
    public final S onesLike() {
        return fullLike(1);
    }

    /** Returns one value throughout, in this type and shape. */
    public final S fullLike(double value) {
        return like(builder().broadcast(scalar("fullLike", value), node.shape()));
    }

    /** Returns one value throughout, in this type and shape. */
    public final S fullLike(long value) {
        return like(builder().broadcast(scalar("fullLike", value), node.shape()));
    }

    @Override
    public final String toString() {
        return dtype().toString() + shape;
    }

    /** Returns a tensor of this class for a node of this graph that has this rank. */
    final S like(Node result) {
        return derive(result, AxisNames.inherit(result, shape));
    }

    /** Returns the result of an operation on this tensor, which is a new tensor whatever else has the same value. */
    final S derive(Node result, Shape resultShape) {
        return create(graph.recording().newTensor(result, node), resultShape);
    }

    final GraphBuilder builder() {
        return graph.builder();
    }

    final Node scalar(String operation, double value) {
        return Scalars.of(builder(), operation, dtype(), value);
    }

    final Node scalar(String operation, long value) {
        return Scalars.of(builder(), operation, dtype(), value);
    }

    private S map(Fn fn) {
        return like(Elementwise.unary(builder(), fn.toString(), fn, node));
    }
}
