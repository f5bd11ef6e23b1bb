package dev.weft.nn;

import static dev.weft.shape.Axis.AXIS_0;
import static dev.weft.shape.Axis.AXIS_1;
import static dev.weft.shape.Axis.AXIS_2;

import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.Tensor3;
import dev.weft.Tensor4;
import dev.weft.shape.Dim;
import org.jspecify.annotations.Nullable;

/**
 * {@code x weight' + bias} over the last axis, with {@code weight} [out, in] and {@code bias} [out].
 *
 * @param <I> the name of the axis that it consumes
 * @param <O> the name of the axis that it produces
 */
public final class Linear<I, O> extends Layer {
    private final Dim<O> out;
    private final Parameter weight;
    private final @Nullable State<Tensor> bias;

    /** Creates a layer with a bias, initialised as in PyTorch. */
    public Linear(long in, long out, Initializer initializer) {
        this(Dim.of(in), Dim.of(out), initializer);
    }

    /** Creates a layer with a bias, initialised as in PyTorch. */
    public Linear(Dim<I> in, Dim<O> out, Initializer initializer) {
        this(in, out, true, initializer);
    }

    /** Creates a layer, initialised as in PyTorch. */
    public Linear(Dim<I> in, Dim<O> out, boolean withBias, Initializer initializer) {
        double bound = Initializer.inverseRootOfFanIn(out.length(), in.length());
        this.out = out;
        this.weight = parameter(
                "weight",
                Parameter.of(initializer.uniform(bound, out.length(), in.length()))
                        .asMatrix(Parameter.Layout.OUT_IN));
        this.bias = withBias ? parameter("bias", initializer.uniform(bound, out.length())) : null;
    }

    /** Maps [..., in] to [..., out]. */
    public Tensor forward(Tensor x) {
        Tensor product = weight.project(x);
        return bias == null ? product : product.add(read(bias, x));
    }

    /** Maps one vector. */
    public Tensor1<O> forward(Tensor1<I> x) {
        return forward(x.untyped()).as(out);
    }

    /** Maps each row. */
    public <A> Tensor2<A, O> forward(Tensor2<A, I> x) {
        return forward(x.untyped()).as(x.dim(AXIS_0), out);
    }

    /** Maps each row. */
    public <A, B> Tensor3<A, B, O> forward(Tensor3<A, B, I> x) {
        return forward(x.untyped()).as(x.dim(AXIS_0), x.dim(AXIS_1), out);
    }

    /** Maps each row. */
    public <A, B, C> Tensor4<A, B, C, O> forward(Tensor4<A, B, C, I> x) {
        return forward(x.untyped()).as(x.dim(AXIS_0), x.dim(AXIS_1), x.dim(AXIS_2), out);
    }
}
