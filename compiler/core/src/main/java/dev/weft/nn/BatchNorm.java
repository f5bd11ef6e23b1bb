package dev.weft.nn;

import dev.weft.AbstractTensor;
import dev.weft.AlongAxes;
import dev.weft.Graph;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.shape.Dim;
import java.util.stream.IntStream;

/**
 * Normalises each channel of [batch, channels, spatial...], then scales by {@code weight} and adds {@code bias}.
 *
 * <p>Training uses the batch's statistics, and each call moves {@code running_mean} and {@code running_var} towards
 * them, in the order of the calls. Evaluation uses the running values.
 */
public final class BatchNorm extends Layer {
    private static final double DEFAULT_MOMENTUM = 0.1;

    private final double epsilon;
    private final double momentum;
    private final State<Tensor> weight;
    private final State<Tensor> bias;
    private final State<Tensor> runningMean;
    private final State<Tensor> runningVariance;
    private final State<Tensor> batches;

    /** Creates a layer with an epsilon of 1e-5 and a momentum of 0.1. */
    public BatchNorm(long channels, Initializer initializer) {
        this(channels, Normalization.DEFAULT_EPSILON, DEFAULT_MOMENTUM, initializer);
    }

    /** Creates a layer. The momentum is the share that each batch has in the running values. */
    public BatchNorm(long channels, double epsilon, double momentum, Initializer initializer) {
        if (!(momentum >= 0 && momentum <= 1)) {
            throw new InvalidInputException("BatchNorm: the momentum " + momentum + " is not between 0 and 1");
        }
        this.epsilon = Normalization.checkEpsilon("BatchNorm", epsilon);
        this.momentum = momentum;
        this.weight = parameter("weight", initializer.ones(channels));
        this.bias = parameter("bias", initializer.zeros(channels));
        this.runningMean = buffer("running_mean", initializer.zeros(channels));
        this.runningVariance = buffer("running_var", initializer.ones(channels));
        this.batches = buffer("num_batches_tracked", NdArray.scalar(0L));
    }

    /** Returns the normalised input. */
    public <S extends AbstractTensor<S>> S forward(S x, Mode mode) {
        long channelCount = weight.shape()[0];
        if (x.rank() < 2 || Normalization.differs(x.shape().dim(1), channelCount)) {
            throw new InvalidInputException(
                    "BatchNorm: needs [batch, " + channelCount + ", spatial...], not " + x.shape());
        }
        Tensor wide = Normalization.widen(x, weight);
        int[] others = IntStream.range(0, x.rank()).filter(axis -> axis != 1).toArray();
        AlongAxes<Tensor, Tensor> channels = wide.along(others);
        Tensor mean = mode == Mode.TRAINING
                ? channels.mean()
                : runningMean.latest(x.graph()).cast(wide.dtype());
        Tensor variance = mode == Mode.TRAINING
                ? channels.var(0)
                : runningVariance.latest(x.graph()).cast(wide.dtype());
        Tensor scale = read(weight, wide).mul(variance.add(epsilon).rsqrt());
        Tensor y = wide.sub(channels.expand(mean)).mul(channels.expand(scale)).add(channels.expand(read(bias, wide)));
        if (mode == Mode.TRAINING) {
            track(mean, variance, count(wide, others));
        }
        return x.withValue(y.cast(x.dtype()));
    }

    private static Tensor count(Tensor x, int[] axes) {
        Dim<?> count = Dim.of(1);
        for (int axis : axes) {
            count = count.times(x.dim(axis));
        }
        if (!count.isDynamic() && count.length() < 2) {
            throw new InvalidInputException(
                    "BatchNorm: training needs two values or more of each channel, not " + x.shape());
        }
        return x.graph().size(count).untyped().cast(x.dtype());
    }

    /** A batch of under two values, or with a NaN, has no variance. It must not spoil the running values of a step that is skipped. */
    private void track(Tensor mean, Tensor variance, Tensor count) {
        Graph g = mean.graph();
        Tensor usable = count.ge(2).and(variance.lt(Double.POSITIVE_INFINITY));
        moveTowards(runningMean, mean, usable);
        moveTowards(runningVariance, variance.mul(count.div(count.sub(1))), usable);
        batches.update(g, old -> old.add(1));
    }

    private void moveTowards(State<Tensor> running, Tensor latest, Tensor usable) {
        running.update(latest.graph(), old -> usable.choose(old.axpby(1 - momentum, momentum, latest), old));
    }
}
