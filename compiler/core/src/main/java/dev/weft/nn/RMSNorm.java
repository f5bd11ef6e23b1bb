package dev.weft.nn;

import dev.weft.AbstractTensor;
import dev.weft.AlongAxes;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.shape.Shape;

/** Divides the last axes by their root mean square, then scales by {@code weight}. */
public final class RMSNorm extends Layer {
    private final double epsilon;
    private final State<Tensor> weight;

    /** Normalises the last axis. As in PyTorch, epsilon is the gap between 1 and the next value of the type. */
    public RMSNorm(long width, Initializer initializer) {
        this(Shape.of(width), initializer.zeros().dtype() == DType.F64 ? Math.ulp(1.0) : Math.ulp(1f), initializer);
    }

    /** Normalises as many of the last axes as the shape has. Epsilon is added to the mean square. */
    public RMSNorm(Shape shape, double epsilon, Initializer initializer) {
        this.epsilon = Normalization.checkEpsilon("RMSNorm", epsilon);
        this.weight = parameter("weight", initializer.ones(shape.lengths()));
    }

    /** Returns the normalised input. */
    public <S extends AbstractTensor<S>> S forward(S x) {
        Tensor wide = Normalization.widen(x, weight);
        AlongAxes<Tensor, Tensor> squares = Normalization.alongLast("RMSNorm", wide.square(), weight);
        Tensor normal = wide.mul(squares.expand(squares.mean().add(epsilon).rsqrt()));
        return x.withValue(normal.mul(read(weight, wide)).cast(x.dtype()));
    }
}
