package dev.weft.nn;

import static dev.weft.shape.Axis.AXIS_0;

import dev.weft.ConvOptions;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.Tensor3;
import dev.weft.Tensor4;
import dev.weft.Tensor5;
import dev.weft.error.InvalidInputException;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A convolution in as many dimensions as its kernel has, with {@code weight} [out, in / groups, kernel...] and {@code
 * bias} [out].
 *
 * @param <I> the name of the channels that it consumes
 * @param <O> the name of the channels that it produces
 */
public final class Conv<I, O> extends Layer {
    private final Dim<O> out;
    private final ConvOptions options;
    private final State<Tensor> weight;
    private final @Nullable State<Tensor> bias;

    /** Creates a layer with a bias, initialised as in PyTorch. */
    public Conv(long in, long out, Shape kernel, ConvOptions options, Initializer initializer) {
        this(Dim.of(in), Dim.of(out), kernel, options, true, initializer);
    }

    /** Creates a layer, initialised as in PyTorch. */
    public Conv(Dim<I> in, Dim<O> out, Shape kernel, ConvOptions options, boolean withBias, Initializer initializer) {
        int groups = options.groups();
        if (in.length() % groups != 0 || out.length() % groups != 0) {
            throw new InvalidInputException(
                    "Conv: " + groups + " groups do not divide both " + in + " and " + out + " channels");
        }
        long[] shape = LongStream.concat(
                        LongStream.of(out.length(), in.length() / groups), LongStream.of(kernel.lengths()))
                .toArray();
        double bound = Initializer.inverseRootOfFanIn(shape);
        this.out = out;
        this.options = options;
        this.weight = parameter("weight", initializer.uniform(bound, shape));
        this.bias = withBias ? parameter("bias", initializer.uniform(bound, out.length())) : null;
    }

    /** Maps [batch, in, spatial...] to [batch, out, spatial...]. */
    public Tensor forward(Tensor x) {
        return bias == null ? x.conv(read(weight, x), options) : x.conv(read(weight, x), read(bias, x), options);
    }

    /** Convolves sequences. */
    public <N, L> Tensor3<N, O, L> forward(Tensor3<N, I, L> x) {
        Tensor y = forward(x.untyped());
        return y.as(x.dim(AXIS_0), out, length(y, 2));
    }

    /** Convolves images. */
    public <N, H, W> Tensor4<N, O, H, W> forward(Tensor4<N, I, H, W> x) {
        Tensor y = forward(x.untyped());
        return y.as(x.dim(AXIS_0), out, length(y, 2), length(y, 3));
    }

    /** Convolves volumes. */
    public <N, D, H, W> Tensor5<N, O, D, H, W> forward(Tensor5<N, I, D, H, W> x) {
        Tensor y = forward(x.untyped());
        return y.as(x.dim(AXIS_0), out, length(y, 2), length(y, 3), length(y, 4));
    }

    /** Arithmetic on a dimension is what lets it take another type name. */
    private static <T> Dim<T> length(Tensor y, int axis) {
        return y.dim(axis).plus(0);
    }
}
