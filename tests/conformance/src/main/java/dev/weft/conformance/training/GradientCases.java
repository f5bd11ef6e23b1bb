package dev.weft.conformance.training;

import static dev.weft.ScanOption.EXCLUSIVE;
import static dev.weft.ScanOption.REVERSE;
import static dev.weft.array.DType.F64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.AttentionOptions;
import dev.weft.ConvOptions;
import dev.weft.Losses;
import dev.weft.PoolOptions;
import dev.weft.Recomputation;
import dev.weft.Reduction;
import dev.weft.ScanStep;
import dev.weft.Tensor;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Op;
import dev.weft.internal.size.Size;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Each differentiable operation alone, at a point where it is smooth. */
final class GradientCases {
    private static final ConvOptions CONV = ConvOptions.defaults();
    private static final AttentionOptions ATTENTION = AttentionOptions.defaults();

    private final Map<String, Function<Specimen, Tensor>> cases = new LinkedHashMap<>();

    private GradientCases() {}

    static Map<String, Function<Specimen, Tensor>> all() {
        GradientCases all = new GradientCases();
        all.unary();
        all.binary();
        all.complex();
        all.folds();
        all.routines();
        all.control();
        all.views();
        all.windows();
        all.indexing();
        all.products();
        all.attention();
        all.losses();
        return all.cases;
    }

    private void add(String name, Function<Specimen, Tensor> body) {
        assertThat(cases.put(name, body)).isNull();
    }

    private void control() {
        add("the gradient of a recomputed block", s -> {
            Tensor x = s.any(5);
            return s.graph.grad(Recomputation.of(s.graph, () -> x.sin().exp()).sum(), x);
        });
        for (long taken : new long[] {0, 1}) {
            add("cond, branch " + taken, s -> {
                Tensor x = s.any(5);
                Tensor w = s.any(5);
                return s.graph.cond(
                        s.indices(taken).eq(1),
                        () -> x.mul(w).tanh(),
                        () -> x.slice(0, 1, 4).square());
            });
        }
        add("scan", s -> {
            Tensor w = s.any(3, 3);
            ScanStep<Tensor, Tensor> all = s.graph.scan(s.any(2, 3), s.dynamic(-4, 2, 3), (h, x) -> {
                Tensor next = h.matmul(w).add(x).tanh();
                return new ScanStep<>(next, next.mul(h));
            });
            return all.output().add(all.carried());
        });
        add("scan of complex numbers, with an index", s -> {
            Tensor table = s.complex(3);
            return s.graph
                    .scan(s.complex(), s.indices(2, 0, 2), (z, id) -> new ScanStep<>(z.mul(table.gather(0, id)), z))
                    .output();
        });
        add("scan within a scan", s -> {
            Tensor w = s.any();
            return s.graph
                    .scan(
                            s.any(),
                            s.any(2, 3),
                            (outer, row) -> s.graph.scan(
                                    outer,
                                    row,
                                    (inner, x) ->
                                            new ScanStep<>(inner.mul(w).add(x).sin(), inner.mul(outer))))
                    .output();
        });
        add("whileLoop", s -> {
            Tensor factor = s.between(1.3, 1.6, 3);
            return s.graph.whileLoop(s.positive(3), x -> x.sum().lt(12), x -> x.mul(factor));
        });
    }

    private void unary() {
        for (Fn fn : Fn.values()) {
            if (fn.arity() == 1 && fn.accepts(F64)) {
                double low = fn == Fn.ACOSH ? 1.1 : fn == Fn.SQRT || fn == Fn.LOG ? 0.1 : -0.9;
                add(fn.toString(), s -> {
                    Tensor x = s.between(low, Math.max(0.9, 2 * low), 7);
                    return s.primitive(new Op.Apply(fn), x).add(x);
                });
            }
        }
        add("recip, rsqrt", s -> s.positive(5).recip().add(s.positive(5).rsqrt()));
        add("relu, silu", s -> s.any(9).relu().add(s.any(9).silu()));
        add("gelu, fastGelu", s -> s.any(9).gelu().add(s.any(9).fastGelu()));
        add("clamp", s -> s.any(9).clamp(-0.5, 0.75));
        add("clamp by tensors", s -> s.any(9).clamp(s.between(-1, 0, 9), s.between(0, 1, 9)));
        add(
                "powf, powi",
                s -> s.positive(5)
                        .powf(-1.3)
                        .add(s.any(5).powi(7))
                        .add(s.positive(5).powi(-1)));
        add("sign, nansTo", s -> s.any(5).sign().mul(s.any(5).nansTo(2)));
    }

    private void binary() {
        for (Fn fn : List.of(Fn.ADD, Fn.SUB, Fn.MUL, Fn.DIV, Fn.MOD, Fn.FMOD, Fn.MAX, Fn.MIN)) {
            add(fn.toString(), s -> s.primitive(new Op.Apply(fn), s.between(-4, 4, 9), s.positive(9)));
        }
        add("floorDiv", s -> s.any(9).floorDiv(s.positive(9)).mul(s.any(9)));
        add("pow", s -> s.positive(7).pow(s.any(7)));
        add(
                "pow of a negative base",
                s -> s.between(-2, -1, 5).pow(3).add(s.at(0, 1, 2, -1, 0).pow(2)));
        add("broadcasting", s -> s.any(3, 1, 2).mul(s.any(4, 1)).div(s.positive()));
        add("dynamic broadcasting", s -> s.dynamic(-4, 3).mul(s.any(3)).sub(s.dynamic(-4, 1)));
        add("axpby", s -> s.any(4).axpby(2, -3, s.any(4)));
        add("choose", s -> s.any(9).gt(0).choose(s.any(9), s.any(9)));
    }

    private void complex() {
        add(
                "complex add, sub, neg",
                s -> s.complex(3).add(s.complex(3)).sub(s.complex(1)).neg());
        add("complex mul, conj", s -> s.complex(3).mul(s.complex(3).conj()));
        add("complex div", s -> s.complex(3).div(s.complex(3).add(2)));
        add("complex abs", s -> s.complex(5).abs());
        add("complex with real", s -> s.complex(3).mul(s.any(3)).add(s.any(3)));
        add(
                "complex views and sums",
                s -> s.complex(3, 4).flip(1).pad(0, 1, 0).sum(1).gather(0, s.indices(1, 1, 3)));
        add("complex matmul", s -> s.complex(2, 3).matmul(s.complex(3, 2)));
    }

    private void folds() {
        add("sum, mean", s -> s.any(2, 3, 4).sum(0, 2).add(s.dynamic(3, -5).mean(1)));
        add("max, min", s -> s.any(2, 3, 4).max(0, 2).add(s.dynamic(3, -5).min(1)));
        add("var, std", s -> s.any(3, 4).var(1).add(s.dynamic(-5, 3).std(0)));
        add("prod", s -> s.any(2, 3, 2).prod(0, 2).add(s.dynamic(-4, 3).prod(0)));
        add(
                "prod with zeros",
                s -> s.at(2, 0, 3, 0, 1.5, 0, 0, 0, 0).reshape(3, 3).prod(1));
        add("logsumexp", s -> s.any(3, 4).logsumexp(0));
        add("softmax", s -> s.dynamic(2, -3, 4).along(0, 1).softmax());
        add("logSoftmax", s -> s.any(3, 4).logSoftmax(1));
        add("a softmax whose exponentials are used again", s -> {
            Tensor weights = s.any(3, 3).exp();
            return weights.div(weights.sum(1, true)).add(weights).add(weights.div(weights.sum(1)));
        });
        add("cumsum", s -> s.dynamic(2, -5).cumsum(1).add(s.any(2, 5).cumsum(0, REVERSE, EXCLUSIVE)));
        add("cumprod", s -> s.dynamic(-4, 2).cumprod(0).add(s.any(4, 2).cumprod(0, REVERSE, EXCLUSIVE)));
        add(
                "cumprod with zeros",
                s -> s.at(2, 0, 3, -1, 0.5, 0, 1.5, 0, 0, 0, 2, 0).reshape(3, 4).cumprod(1));
        add("cummax, cummin", s -> s.dynamic(2, -6).cummax(1).add(s.any(2, 6).cummin(1, REVERSE)));
        add(
                "empty axes",
                s -> Tensor.concat(
                        0, s.any(0), s.any(3), s.any(0, 2).sum(0), s.any(2, 0).prod(1)));
    }

    private void routines() {
        add(
                "sort, topK",
                s -> s.dynamic(-5, 2).sort(0).add(s.any(5, 4).topK(1, 2).values()));
        add("topK of one", s -> s.dynamic(3, -4).topK(1, 1).values());
        add("maskedSelect, compress", s -> {
            Tensor x = s.dynamic(-6, 3);
            return x.compress(0, x.select(1, 0).gt(0))
                    .maskedSelect(s.indices(1, -1, 1).gt(0));
        });
        add("median", s -> s.any(2, 3, 2).median(0, 2).add(s.dynamic(3, -5).median(1)));
        add("norm", s -> s.any(3, 4).norm(1).add(s.complex(2, 3).along(0).norm(1.5)));
        add(
                "norms with corners",
                s -> s.any(5).along(0).norm(1).mul(s.any(5).along(0).norm(Double.POSITIVE_INFINITY)));
        add("fft, ifft", s -> s.complex(2, 5).fft(1).add(s.dynamic(-3, 5).ifft(0, 2)));
        add("rfft", s -> s.dynamic(2, -6).rfft(1).add(s.any(2, 6).rfft(1)));
        add("irfft", s -> s.complex(4).irfft(0).slice(0, 0, 5).add(s.complex(4).irfft(0, 5)));
    }

    private void views() {
        add(
                "reshape, permute",
                s -> s.any(2, 3, 4).permute(1, 2, 0).reshape(4, 6).transpose());
        add("slice", s -> s.any(9, 4).slice(0, 1, 9, 3).slice(1, 1, 3));
        add("backward slice", s -> s.any(9).slice(0, 7, 0, -3));
        add("dynamic slice", s -> s.dynamic(-8).slice(0, 1, 100, 2));
        add("dynamic slice that is empty", s -> Tensor.concat(0, s.dynamic(-2).slice(0, 5, 9, 2), s.dynamic(-2)));
        add("flip, roll", s -> s.dynamic(3, -4).flip(0, 1).roll(1, 3));
        add("pad", s -> s.dynamic(-3, 2).pad(0, 1, 2, 0.5));
        add("pad with a variable", s -> s.primitive(new Op.Pad(1, Size.of(2), Size.ONE), s.any(2, 3), s.any()));
        add("concat, stack", s -> Tensor.concat(1, s.dynamic(2, -3), Tensor.stack(0, s.any(2), s.any(2))));
        add("split", s -> s.any(6, 2).split(0, 3).stream().reduce(Tensor::mul).orElseThrow());
        add("slices that overlap or leave gaps", s -> {
            Tensor x = s.any(9, 2);
            Tensor rows = x.slice(0, 1, 3).mul(x.slice(0, 2, 4)).mul(x.slice(0, 5, 7));
            return Tensor.concat(0, rows.flatten(), x.select(1, 1));
        });
        add("sliceUpdate", s -> s.any(7).sliceUpdate(0, 1, 2, s.any(3)));
        add("triu", s -> s.any(3, 4).triu(1));
    }

    private void windows() {
        long[][] sizeStrideDilation = {{2, 2, 1}, {2, 3, 1}, {3, 2, 1}, {3, 1, 1}, {3, 2, 2}, {2, 1, 5}, {10, 1, 1}};
        for (long[] window : sizeStrideDilation) {
            Op op = new Op.Window(0, Size.of(window[0]), window[1], window[2]);
            add("window " + Arrays.toString(window), s -> s.primitive(op, s.any(13, 2)));
            add("dynamic window " + Arrays.toString(window), s -> s.primitive(op, s.dynamic(-12, 2)));
        }
        add("window of a dynamic size", s -> {
            Tensor taps = s.dynamic(-3);
            return s.primitive(new Op.Window(0, taps.dim(0).size(), 2, 1), s.any(8))
                    .mul(taps);
        });
        add("maxPool", s -> s.dynamic(-2, 2, 5, 4).maxPool(PoolOptions.window(2, 2)));
        add(
                "overlapping maxPool",
                s -> s.any(1, 2, 6, 5)
                        .maxPool(PoolOptions.window(3, 3).stride(2).padding(1)));
        add(
                "dilated maxPool",
                s -> s.dynamic(1, 2, -9)
                        .maxPool(PoolOptions.window(2).dilation(3).ceilMode()));
        add(
                "avgPool",
                s -> s.any(1, 1, 6, 5)
                        .avgPool(PoolOptions.window(3, 2)
                                .stride(2)
                                .padding(1)
                                .ceilMode()
                                .excludePadding()));
    }

    private void indexing() {
        add(
                "gather",
                s -> s.dynamic(-4, 3).gather(0, s.indices(3, 0, -1, 0, 1, 3).reshape(2, 3)));
        add(
                "select",
                s -> s.any(3, 4).select(1, s.indices(2, -1, 0)).add(s.any(2, 3).select(0, 1)));
        add(
                "takeAlongAxis",
                s -> s.any(2, 4).takeAlongAxis(1, s.indices(1, 1, 3, 0, -2, 2).reshape(2, 3)));
        for (Combiner combiner : Combiner.values()) {
            Op op = new Op.Scatter(0, combiner);
            add("scatter " + combiner, s -> s.primitive(op, s.any(4), s.indices(1, -1, 1, 3, 1, 0), s.any(6)));
        }
        add(
                "scatter product with zeros",
                s -> s.primitive(
                        new Op.Scatter(0, Combiner.PRODUCT),
                        s.at(0, 2, 0, 3),
                        s.indices(0, 1, 1, 2, 2),
                        s.at(3, 0, 2, 0, 1.5)));
    }

    private void products() {
        add("matmul", s -> s.dynamic(-3, 4).matmul(s.any(4, 2)));
        add("matmul of vectors", s -> s.any(3).matmul(s.any(3, 4)).matmul(s.any(4)));
        add("batched matmul", s -> s.any(2, 1, 3, 2).matmul(s.any(3, 2, 4)).matmul(s.any(4, 2)));
        add("einsum", s -> Tensor.einsum("bii,bij,k->jk", s.any(2, 3, 3), s.any(2, 3, 2), s.any(2)));
        add(
                "conv 1d",
                s -> s.any(2, 2, 9)
                        .conv(
                                s.any(3, 2, 3),
                                s.any(3),
                                CONV.stride(2).dilation(2).padding(1)));
        add("conv 2d", s -> s.dynamic(-2, 2, 4, 5).conv(s.any(3, 2, 3, 2), CONV.padding(1)));
        add("conv of many images", s -> s.any(16, 2, 3, 3).conv(s.any(2, 2, 2, 2), s.any(2), CONV.padding(1)));
        add("conv 2d of many channels", s -> s.dynamic(-2, 4, 2, 3).conv(s.any(4, 4, 3, 3), CONV.padding(1)));
        add(
                "dilated conv 3d",
                s -> s.any(1, 2, 3, 6, 7)
                        .conv(s.any(2, 2, 2, 3, 3), CONV.padding(1, 1, 2).dilation(1, 1, 2)));
        add("conv 3d", s -> s.any(1, 2, 3, 4, 3).conv(s.any(2, 2, 2, 2, 1), CONV.stride(1, 2, 2)));
        add(
                "conv padded beyond its kernel",
                s -> s.any(1, 1, 4).conv(s.any(2, 1, 2), CONV.padding(3).stride(3)));
        add("conv of dynamic images", s -> s.dynamic(1, 2, -7, -6).conv(s.any(2, 2, 3, 3), CONV.stride(2, 3)));
        add("grouped conv", s -> s.dynamic(-3, 4, 5).conv(s.any(6, 2, 2), CONV.groups(2)));
        add(
                "depthwise conv",
                s -> s.any(2, 3, 4, 4)
                        .conv(s.any(3, 1, 3, 3), CONV.groups(3).padding(1).stride(2)));
        add(
                "transposed conv",
                s -> s.dynamic(2, 4, -3)
                        .convTranspose(
                                s.any(4, 3, 3),
                                CONV.groups(2)
                                        .stride(2)
                                        .padding(1)
                                        .outputPadding(1)
                                        .dilation(2)));
    }

    private void attention() {
        add("attention", s -> s.dynamic(2, -3, 2).attention(s.dynamic(2, -4, 2), s.dynamic(2, -4, 3)));
        add(
                "causal attention in groups",
                s -> s.any(1, 4, 3, 2)
                        .attention(
                                s.any(1, 2, 3, 2),
                                s.any(1, 2, 3, 2),
                                ATTENTION.causal().scale(0.8)));
        add(
                "causal attention over more keys than queries",
                s -> s.dynamic(-3, 2).attention(s.dynamic(-5, 2), s.dynamic(-5, 1), ATTENTION.causal()));
        add(
                "recomputed attention with a bias",
                s -> s.dynamic(2, -3, 2)
                        .attention(s.dynamic(1, -4, 2), s.dynamic(1, -4, 2), ATTENTION.mask(s.dynamic(-3, -4))));
        add("spelled-out attention", s -> {
            Tensor scores = s.dynamic(2, -3, 2).matmul(s.dynamic(2, 2, -4)).div(1.5);
            return scores.add(s.dynamic(-4)).softmax(-1).matmul(s.dynamic(2, -4, 3));
        });
        add(
                "attention with a bias",
                s -> s.any(2, 3, 2).attention(s.any(2, 4, 2), s.any(2, 4, 2), ATTENTION.mask(s.any(3, 4))));
        add(
                "attention with a hidden row",
                s -> s.any(2, 2)
                        .attention(
                                s.any(3, 2),
                                s.any(3, 2),
                                ATTENTION.mask(s.indices(0, 0, 0, 1, 0, 1)
                                        .reshape(2, 3)
                                        .eq(1))));
    }

    private void losses() {
        add("mse", s -> Losses.mse(s.any(5), s.any(5)).untyped());
        add("mae", s -> Losses.mae(s.any(5), s.any(5), Reduction.SUM));
        add("huber", s -> Losses.huber(s.any(9), s.any(9), 1, Reduction.NONE));
        add(
                "binary cross entropy",
                s -> Losses.binaryCrossEntropyWithLogits(s.any(5), s.between(0, 1, 5))
                        .untyped());
        add(
                "cross entropy",
                s -> Losses.crossEntropy(s.dynamic(-3, 4), s.indices(1, 3, 0)).untyped());
        add(
                "cross entropy of probabilities",
                s -> Losses.crossEntropy(s.any(3, 4), s.positive(3, 4)).untyped());
    }
}
