package dev.weft.nn;

import dev.weft.AbstractTensor;
import dev.weft.AlongAxes;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.shape.Shape;

/** Gives the last axes mean 0 and variance 1, then scales by {@code weight} and adds {@code bias}. */
public final class LayerNorm extends Layer {
    private final double epsilon;
    private final State<Tensor> weight;
    private final State<Tensor> bias;

    /** Normalises the last axis, with an epsilon of 1e-5. */
    public LayerNorm(long width, Initializer initializer) {
        this(Shape.of(width), Normalization.DEFAULT_EPSILON, initializer);
    }

    /** Normalises as many of the last axes as the shape has. Epsilon is added to the variance. */
    public LayerNorm(Shape shape, double epsilon, Initializer initializer) {
        this.epsilon = Normalization.checkEpsilon("LayerNorm", epsilon);
        this.weight = parameter("weight", initializer.ones(shape.lengths()));
        this.bias = parameter("bias", initializer.zeros(shape.lengths()));
    }

    /** Returns the normalised input. */
    public <S extends AbstractTensor<S>> S forward(S x) {
        Tensor wide = Normalization.widen(x, weight);
        AlongAxes<Tensor, Tensor> rows = Normalization.alongLast("LayerNorm", wide, weight);
        Tensor centred = wide.sub(rows.expand(rows.mean()));
        Tensor normal = centred.mul(rows.expand(rows.var(0).add(epsilon).rsqrt()));
        return x.withValue(normal.mul(read(weight, wide)).add(read(bias, wide)).cast(x.dtype()));
    }
}
