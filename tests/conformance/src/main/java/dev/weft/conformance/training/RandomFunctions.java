package dev.weft.conformance.training;

import dev.weft.AttentionOptions;
import dev.weft.ConvOptions;
import dev.weft.PoolOptions;
import dev.weft.ScanStep;
import dev.weft.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/** Draws compositions of differentiable operations, in which values are shared, moved, broadcast and reduced. */
final class RandomFunctions {
    private static final int MOST_ELEMENTS = 120;
    private static final int MOVES = 24;

    private final Specimen s;
    private final SplittableRandom random;
    private final List<Tensor> pool = new ArrayList<>();

    private RandomFunctions(Specimen specimen) {
        this.s = specimen;
        this.random = specimen.random;
    }

    static Tensor draw(Specimen specimen) {
        RandomFunctions function = new RandomFunctions(specimen);
        Tensor x = specimen.any(
                function.random.longs(function.random.nextInt(1, 4), 2, 5).toArray());
        for (int left = function.random.nextInt(3, 12); left > 0; left--) {
            function.pool.add(x);
            x = function.fit(function.move(x));
        }
        return x;
    }

    private Tensor move(Tensor x) {
        int axis = random.nextInt(x.rank());
        long length = x.dim(axis).length();
        return switch (random.nextInt(MOVES)) {
            case 0 -> oneOf(List.of(x.tanh(), x.sin(), x.erf(), x.sigmoid(), x.atan(), x.gelu(), x.silu()));
            case 1 ->
                oneOf(List.of(
                        x.relu(), x.abs(), x.clamp(-0.7, 0.9), x.square().add(1).log()));
            case 2, 3 -> x.mul(partner(x)).asinh();
            case 4 -> x.sub(partner(x));
            case 5 -> x.div(partner(x).square().add(1));
            case 6 -> x.maximum(partner(x));
            case 7 -> x.transpose(axis, random.nextInt(x.rank())).flip(axis);
            case 8 -> x.reshape(-1, length);
            case 9 -> x.pad(axis, 1, 2, 0.3).slice(axis, random.nextInt(2), length + 3, random.nextInt(1, 4));
            case 10 -> Tensor.concat(axis, x, partner(x).broadcastTo(x.shape()));
            case 11 ->
                x.add(oneOf(
                        List.of(x.mean(axis, true), x.max(axis, true), x.tanh().prod(axis, true))));
            case 12 -> oneOf(List.of(x.softmax(axis), x.logSoftmax(axis), x.logsumexp(axis, true)));
            case 13 -> oneOf(List.of(x.cumsum(axis), x.tanh().cumprod(axis), x.cummax(axis), x.cummin(axis)));
            case 14 -> x.gather(axis, indices(length, 3));
            case 15 -> scatter(x.transpose(axis, -1));
            case 16 -> x.matmul(s.any(x.dim(-1).length(), 3)).asinh();
            case 17 -> convolve(x.reshape(1, -1, length));
            case 18 -> pool(x.reshape(1, -1, length));
            case 19 ->
                oneOf(List.of(x.sort(axis), x.topK(axis, (length + 1) / 2).values(), x.median(axis, true)));
            case 20 ->
                x.rfft(axis, length + 1).mul(s.complex()).irfft(axis, length).asinh();
            case 21 -> s.graph.cond(indices(1, 1).lt(0), () -> inBody(x), () -> inBody(x));
            case 22 -> recur(x);
            default -> attend(x.reshape(-1, length).tanh());
        };
    }

    /** Returns what one more move makes of a value, folded back into its shape. */
    private Tensor inBody(Tensor x) {
        pool.add(x);
        Tensor moved = move(x);
        pool.remove(pool.size() - 1);
        return x.mul(moved.mean()).asinh();
    }

    private Tensor recur(Tensor x) {
        Tensor rows = x.reshape(-1, x.dim(-1).length());
        return s.graph
                .scan(rows.mean(0), rows, (h, row) -> new ScanStep<>(inBody(h.add(row)), h))
                .output();
    }

    /** Returns an earlier value of the same size, or a new variable that broadcasts. */
    private Tensor partner(Tensor x) {
        List<Tensor> alike =
                pool.stream().filter(other -> count(other) == count(x)).toList();
        return random.nextInt(3) > 0
                ? oneOf(alike).reshape(x.shape())
                : s.any(LongStream.of(x.shape().lengths())
                        .map(length -> random.nextBoolean() ? 1 : length)
                        .toArray());
    }

    private Tensor scatter(Tensor x) {
        Tensor rows = x.reshape(-1, x.dim(-1).length());
        Tensor places = indices(rows.dim(1).length(), rows.dim(1).length()).unsqueeze(0);
        return random.nextBoolean() ? rows.scatter(1, places, rows.cos()) : rows.scatterAdd(1, places, rows.cos());
    }

    private Tensor convolve(Tensor x) {
        ConvOptions options =
                ConvOptions.defaults().stride(random.nextInt(1, 3)).dilation(random.nextInt(1, 3));
        long channels = x.dim(1).length();
        return (random.nextBoolean()
                        ? x.conv(s.any(2, channels, 2), options.padding(1))
                        : x.convTranspose(s.any(channels, 2, 2), options))
                .asinh();
    }

    private Tensor pool(Tensor x) {
        PoolOptions options = PoolOptions.window(random.nextInt(2, 4))
                .stride(random.nextInt(1, 4))
                .padding(1);
        return random.nextBoolean() ? x.maxPool(options) : x.avgPool(options);
    }

    private Tensor attend(Tensor x) {
        AttentionOptions options = AttentionOptions.defaults();
        return x.attention(x.flip(0), x.square(), random.nextBoolean() ? options.causal() : options);
    }

    private Tensor indices(long bound, long count) {
        return s.indices(random.longs(count, -bound, bound).toArray());
    }

    private Tensor fit(Tensor x) {
        return count(x) <= MOST_ELEMENTS ? x : x.mean(0);
    }

    private Tensor oneOf(List<Tensor> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static long count(Tensor x) {
        return x.flatten().dim(0).length();
    }
}
