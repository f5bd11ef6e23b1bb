package dev.weft.nn;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.util.Arrays;
import java.util.Random;
import java.util.function.DoubleSupplier;

/**
 * Draws the first values of parameters. One seed gives the same values, in the same order, on every JVM.
 *
 * <p>Shapes are in PyTorch's layout, [out, in, kernel...], from which the fan-in and fan-out follow.
 */
public final class Initializer {
    private static final double RELU_GAIN = Math.sqrt(2);

    private final Random random;
    private final DType dtype;

    private Initializer(long seed, DType dtype) {
        this.random = new Random(seed);
        this.dtype = dtype;
    }

    /** Returns a source of f32 values. */
    public static Initializer seeded(long seed) {
        return seeded(seed, DType.F32);
    }

    /** Returns a source of f32 or f64 values. */
    public static Initializer seeded(long seed, DType dtype) {
        if (dtype != DType.F32 && dtype != DType.F64) {
            throw new InvalidInputException(
                    "parameters are f32 or f64, not " + dtype + ". For mixed precision, cast the model's input.");
        }
        return new Initializer(seed, dtype);
    }

    /** Returns zeros. */
    public NdArray zeros(long... shape) {
        return NdArray.zeros(dtype, shape);
    }

    /** Returns ones. */
    public NdArray ones(long... shape) {
        return fill(() -> 1, shape);
    }

    /** Returns values drawn evenly from between {@code -bound} and {@code bound}. */
    public NdArray uniform(double bound, long... shape) {
        return fill(() -> (2 * random.nextDouble() - 1) * bound, shape);
    }

    /** Returns normal values of mean 0. */
    public NdArray normal(double deviation, long... shape) {
        return fill(() -> random.nextGaussian() * deviation, shape);
    }

    /** Returns uniform values of variance {@code 2 / (fanIn + fanOut)}. */
    public NdArray xavierUniform(long... shape) {
        return uniform(Math.sqrt(3) * xavierDeviation(shape), shape);
    }

    /** Returns normal values of variance {@code 2 / (fanIn + fanOut)}. */
    public NdArray xavierNormal(long... shape) {
        return normal(xavierDeviation(shape), shape);
    }

    /** Returns uniform values of variance {@code 2 / fanIn}, which suits ReLU. */
    public NdArray kaimingUniform(long... shape) {
        return uniform(Math.sqrt(3) * RELU_GAIN * inverseRootOfFanIn(shape), shape);
    }

    /** Returns normal values of variance {@code 2 / fanIn}, which suits ReLU. */
    public NdArray kaimingNormal(long... shape) {
        return normal(RELU_GAIN * inverseRootOfFanIn(shape), shape);
    }

    /** Returns the bound within which PyTorch draws the weights and biases of linear and convolution layers. */
    static double inverseRootOfFanIn(long... weightShape) {
        return 1 / Math.sqrt(Math.max(1, fan(1, weightShape)));
    }

    private static double xavierDeviation(long... shape) {
        return Math.sqrt(2 / (fan(0, shape) + fan(1, shape)));
    }

    private static double fan(int axis, long... shape) {
        if (shape.length < 2) {
            throw new InvalidInputException(
                    "a fan-in needs weights of two axes or more, not " + Arrays.toString(shape) + ". Use uniform.");
        }
        return (double) Arrays.stream(shape).skip(2).reduce(shape[axis], Math::multiplyExact);
    }

    private NdArray fill(DoubleSupplier source, long... shape) {
        NdArray array = zeros(shape);
        if (array.data() instanceof float[] singles) {
            for (int i = 0; i < singles.length; i++) {
                singles[i] = (float) source.getAsDouble();
            }
        } else {
            Arrays.setAll((double[]) array.data(), i -> source.getAsDouble());
        }
        return array;
    }
}
