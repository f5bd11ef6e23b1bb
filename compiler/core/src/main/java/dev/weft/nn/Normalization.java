package dev.weft.nn;

import dev.weft.AbstractTensor;
import dev.weft.AlongAxes;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.error.InvalidInputException;
import dev.weft.shape.Dim;
import java.util.Arrays;
import java.util.stream.IntStream;

/** What the normalising layers share. They widen 16-bit input to their parameters' type, and round once at the end. */
final class Normalization {
    static final double DEFAULT_EPSILON = 1e-5;

    private Normalization() {}

    static Tensor widen(AbstractTensor<?> x, State<Tensor> weight) {
        return x.dtype().isHalf() ? x.untyped().cast(weight.dtype()) : x.untyped();
    }

    /** Returns the last axes of the input, which must have the shape of the weight. */
    static AlongAxes<Tensor, Tensor> alongLast(String layer, Tensor x, State<Tensor> weight) {
        long[] shape = weight.shape();
        int first = x.rank() - shape.length;
        if (first < 0 || IntStream.range(0, shape.length).anyMatch(i -> differs(x.dim(first + i), shape[i]))) {
            throw new InvalidInputException(
                    layer + ": the input " + x.shape() + " does not end in " + Arrays.toString(shape));
        }
        return x.along(IntStream.range(first, x.rank()).toArray());
    }

    static boolean differs(Dim<?> dim, long length) {
        return !dim.isDynamic() && dim.length() != length;
    }

    static double checkEpsilon(String layer, double epsilon) {
        if (!(epsilon >= 0)) {
            throw new InvalidInputException(layer + ": epsilon must be 0 or more, not " + epsilon);
        }
        return epsilon;
    }
}
