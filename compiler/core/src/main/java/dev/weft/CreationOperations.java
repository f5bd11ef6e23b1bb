package dev.weft;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.ops.Creation;
import dev.weft.internal.ops.Scalars;
import dev.weft.internal.size.Size;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;

/** The methods of {@link Graph} that make constants, filled tensors and ranges. */
public abstract class CreationOperations extends TypedFactories {
    CreationOperations() {}

    abstract GraphBuilder builder();

    abstract Tensor wrap(Node node);

    /** Records a copy of an array, so that later writes to the array change nothing. */
    @Override
    public Tensor constant(NdArray value) {
        return wrap(builder().constant(value.copy()));
    }

    /**
     * Records a quantised weight, with no copy. It is an {@code f32} tensor of the dequantised values, and stays packed.
     * The fast uses are {@code x.matmul(weight.transpose())} and gathering its rows.
     */
    public Tensor constant(QuantisedArray value) {
        return wrap(builder().add(new Op.Constant(value)));
    }

    /** Records a quantised matrix that has these dimensions. Its blocks run along the second. */
    public <A, B> Tensor2<A, B> constant(QuantisedArray value, Dim<A> rows, Dim<B> columns) {
        return AxisNames.rename("constant", constant(value), Shape.of(rows, columns))
                .as(rows, columns);
    }

    /** Returns zeros. Like every filled tensor, they take no storage. */
    public Tensor zeros(DType dtype, long... lengths) {
        return zeros(dtype, Shape.of(lengths));
    }

    /** Returns zeros. */
    public Tensor zeros(DType dtype, Shape shape) {
        return full(dtype, shape, 0);
    }

    /** Returns ones. */
    public Tensor ones(DType dtype, long... lengths) {
        return ones(dtype, Shape.of(lengths));
    }

    /** Returns ones. */
    public Tensor ones(DType dtype, Shape shape) {
        return full(dtype, shape, 1);
    }

    /** Returns one value throughout. */
    @Override
    public Tensor full(DType dtype, Shape shape, double value) {
        return wrap(Scalars.of(builder(), "full", dtype, value)).broadcastTo(shape);
    }

    /** Returns one value throughout. */
    @Override
    public Tensor full(DType dtype, Shape shape, long value) {
        return wrap(Scalars.of(builder(), "full", dtype, value)).broadcastTo(shape);
    }

    /** Returns the i64 values from 0 up to, and without, the end. */
    public Tensor arange(long end) {
        return wrap(builder().iota(Size.of(Math.max(end, 0))));
    }

    /** Returns the i64 values from the start up to, and without, the end. */
    public Tensor arange(long start, long end, long step) {
        return wrap(Creation.arange(builder(), start, end, step));
    }

    /** Returns the values from the start up to, and without, the end. They are computed in f64 and rounded once. */
    public Tensor arange(DType dtype, double start, double end, double step) {
        return wrap(Creation.arange(builder(), dtype, start, end, step));
    }

    /** Returns the identity matrix. */
    public Tensor eye(DType dtype, long size) {
        return eye(dtype, size, size);
    }

    /** Returns a matrix with ones on the main diagonal and zeros elsewhere. */
    public Tensor eye(DType dtype, long rows, long columns) {
        return wrap(Creation.eye(
                builder(), dtype, Dim.of(rows).size(), Dim.of(columns).size()));
    }

    /** Returns a value on and above a diagonal of the last two axes, and zeros below. 0 is the main diagonal. */
    public Tensor upperTriangle(DType dtype, Shape shape, double value, long diagonal) {
        return full(dtype, shape, value).triu(diagonal);
    }

    /** Returns a value on and below a diagonal of the last two axes, and zeros above. 0 is the main diagonal. */
    public Tensor lowerTriangle(DType dtype, Shape shape, double value, long diagonal) {
        return full(dtype, shape, value).tril(diagonal);
    }

    /** Returns a value of rank 0. */
    public Tensor0 scalar(DType dtype, double value) {
        return full(dtype, Shape.of(), value).as();
    }

    /** Returns a value of rank 0. */
    public Tensor0 scalar(DType dtype, long value) {
        return full(dtype, Shape.of(), value).as();
    }

    /** Returns the length of a dimension as an i64 value. */
    public Tensor0 size(Dim<?> dim) {
        return wrap(builder().size(dim.size())).as();
    }

    /** Returns the i64 positions along a dimension: 0, 1, 2 and so on. */
    public <A> Tensor1<A> arange(Dim<A> dim) {
        return wrap(builder().iota(dim.size())).as(dim);
    }

    /** Returns a matrix with ones on the main diagonal and zeros elsewhere. */
    public <A, B> Tensor2<A, B> eye(DType dtype, Dim<A> rows, Dim<B> columns) {
        return wrap(Creation.eye(builder(), dtype, rows.size(), columns.size())).as(rows, columns);
    }
}
