package dev.weft.conformance.catalog;

import dev.weft.AttentionOptions;
import dev.weft.ConvOptions;
import dev.weft.Losses;
import dev.weft.PoolOptions;
import dev.weft.Reduction;
import dev.weft.ScanOption;
import dev.weft.Side;
import dev.weft.SortOrder;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.shape.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Every operation of the DSL. {@code tests/fixtures/operations.py} says the same things in NumPy and PyTorch. */
public final class Catalog {
    /** The family whose values follow from a seed, so that no other library gives them. */
    public static final String RANDOM = "random";

    private static final List<Operation> ALL = new Catalog().list();

    private final List<Operation> operations = new ArrayList<>();
    private String family = "";

    private Catalog() {}

    public static List<Operation> all() {
        return ALL;
    }

    private List<Operation> list() {
        family("create", this::create);
        family(RANDOM, this::random);
        family("unary", this::unary);
        family("elementary", this::elementary);
        family("cast", this::cast);
        family("binary", this::binary);
        family("compare, logic", this::logic);
        family("reduce", this::reduce);
        family("scan", this::scan);
        family("sort", this::sort);
        family("filter", this::filter);
        family("transform", this::transform);
        family("move", this::move);
        family("index", this::index);
        family("contract", this::contract);
        family("loss", this::loss);
        return List.copyOf(operations);
    }

    private void create() {
        add("zeros", o -> o.graph.zeros(o.type, o.b, o.c));
        add("ones", o -> o.graph.ones(o.type, o.b, o.c));
        add("full", o -> o.graph.full(o.type, Shape.of(o.b, o.c), 1));
        add("arange", o -> o.graph.arange(o.type, 1, (double) o.c + 9, 2));
        add("eye", o -> o.graph.eye(o.type, o.b, o.c));
        add("upperTriangle", o -> o.graph.upperTriangle(o.type, Shape.of(o.b, o.c), 1, o.pick(0, 1, -1)));
        add("lowerTriangle", o -> o.graph.lowerTriangle(o.type, Shape.of(o.b, o.c), 1, o.pick(0, 1, -1)));
    }

    private void random() {
        add("uniform", o -> o.graph.uniform(o.type, o.b, o.c));
        add("normal", o -> o.graph.normal(o.type, o.b, o.c));
        add("dropout", o -> o.next().dropout(0.25));
    }

    private void unary() {
        unary("neg", Tensor::neg);
        unary("abs", Tensor::abs);
        unary("sign", Tensor::sign);
        unary("recip", Tensor::recip);
        unary("square", Tensor::square);
        unary("sqrt", Tensor::sqrt);
        unary("rsqrt", Tensor::rsqrt);
        unary("relu", Tensor::relu);
        unary("floor", Tensor::floor);
        unary("ceil", Tensor::ceil);
        unary("round", Tensor::round);
        unary("clamp", x -> x.clamp(1, 3));
        add("powi", o -> o.next().powi(o.pick(3, 2, 0, 7)));
        unary("nansTo", x -> x.nansTo(2));
        unary("isNaN", Tensor::isNaN);
        unary("isInf", Tensor::isInf);
        unary("real", Tensor::real);
        unary("imag", Tensor::imag);
        unary("conj", Tensor::conj);
    }

    private void elementary() {
        unary("exp", Tensor::exp);
        unary("expm1", Tensor::expm1);
        unary("log", Tensor::log);
        unary("log1p", Tensor::log1p);
        unary("sin", Tensor::sin);
        unary("cos", Tensor::cos);
        unary("tan", Tensor::tan);
        unary("asin", Tensor::asin);
        unary("acos", Tensor::acos);
        unary("atan", Tensor::atan);
        unary("sinh", Tensor::sinh);
        unary("cosh", Tensor::cosh);
        unary("tanh", Tensor::tanh);
        unary("asinh", Tensor::asinh);
        unary("acosh", Tensor::acosh);
        unary("atanh", Tensor::atanh);
        unary("erf", Tensor::erf);
        unary("sigmoid", Tensor::sigmoid);
        unary("gelu", Tensor::gelu);
        unary("fastGelu", Tensor::fastGelu);
        unary("silu", Tensor::silu);
        add("powf", o -> o.next().powf(o.pick(1.5, -0.25, 3.0)));
    }

    private void cast() {
        for (DType target : DType.values()) {
            unary("cast:" + target, x -> x.cast(target));
        }
        add(
                "bitcast",
                o -> o.next().bitcast(DType.parse((o.type.isUnsigned() ? "i" : "u") + Math.min(64, o.type.bits()))));
    }

    private void binary() {
        binary("add", Tensor::add, x -> x.add(3));
        binary("sub", Tensor::sub, x -> x.sub(3));
        binary("mul", Tensor::mul, x -> x.mul(3));
        binary("div", Tensor::div, x -> x.div(3));
        binary("floorDiv", Tensor::floorDiv, x -> x.floorDiv(3));
        binary("mod", Tensor::mod, x -> x.mod(3));
        binary("pow", Tensor::pow, x -> x.pow(3));
        binary("maximum", Tensor::maximum, x -> x.maximum(1));
        binary("minimum", Tensor::minimum, x -> x.minimum(1));
        unary("rsub", x -> x.rsub(3));
        unary("rdiv", x -> x.rdiv(3));
        add("mul:real", o -> o.next().mul(o.typed(o.type.realType(), o.c)));
        add("axpby", o -> o.next().axpby(2, 3, o.next()));
        add("toComplex", o -> o.next().toComplex(o.next()));
    }

    private void logic() {
        binary("eq", Tensor::eq, x -> x.eq(1));
        binary("ne", Tensor::ne, x -> x.ne(1));
        binary("lt", Tensor::lt, x -> x.lt(1));
        binary("le", Tensor::le, x -> x.le(1));
        binary("gt", Tensor::gt, x -> x.gt(1));
        binary("ge", Tensor::ge, x -> x.ge(1));
        unary("not", Tensor::not);
        binary("and", Tensor::and, x -> x.and(1));
        binary("or", Tensor::or, x -> x.or(1));
        binary("xor", Tensor::xor, x -> x.xor(1));
        binary("shiftLeft", Tensor::shiftLeft, x -> x.shiftLeft(3));
        binary("shiftRight", Tensor::shiftRight, x -> x.shiftRight(3));
        add("where", o -> Tensor.where(o.typed(DType.BOOL, o.b, o.c), o.next(), o.shaped(o.a, 1, o.c)));
        add("maskedFill", o -> o.next().maskedFill(o.typed(DType.BOOL, o.c), 1));
    }

    private void reduce() {
        overAxes("sum", Tensor::sum);
        overAxes("prod", Tensor::prod);
        overAxes("mean", Tensor::mean);
        overAxes("max", Tensor::max);
        overAxes("min", Tensor::min);
        overAxes("var", Tensor::var);
        overAxes("std", Tensor::std);
        overAxes("norm", Tensor::norm);
        add("norm:order", o -> o.next().along(o.axis()).norm(o.pick(1.0, 3.0, Double.POSITIVE_INFINITY, 0.0, -1.5)));
        overAxes("logsumexp", Tensor::logsumexp);
        overAxes("any", Tensor::any);
        overAxes("all", Tensor::all);
        add("argmax", o -> o.next().argmax(o.axis()));
        add("argmin", o -> o.next().argmin(o.axis()));
        add("softmax", o -> o.next().softmax(o.axis()));
        add("logSoftmax", o -> o.next().logSoftmax(o.axis()));
    }

    private void scan() {
        add("cumsum", o -> o.next().cumsum(o.axis(), scanOptions(o)));
        add("cumprod", o -> o.next().cumprod(o.axis(), scanOptions(o)));
        add("cummax", o -> o.next().cummax(o.axis(), scanOptions(o)));
        add("cummin", o -> o.next().cummin(o.axis(), scanOptions(o)));
    }

    private void sort() {
        add("sort", o -> o.next().sort(o.axis(), o.pick(SortOrder.values())));
        add("argsort", o -> o.next().argsort(o.axis(), o.pick(SortOrder.values())));
        add("topK", o -> o.next().topK(o.axis(), 2).values());
        add(
                "topK:indices",
                o -> o.next().topK(o.axis(), 2, o.pick(SortOrder.values())).indices());
        add("searchSorted", o -> o.shaped(o.c).sort(0).searchSorted(o.next(), o.pick(Side.values())));
        add("searchSorted:rows", o -> o.next().sort(2).searchSorted(o.shaped(o.a, o.b, 2), o.pick(Side.values())));
        overAxes("median", Tensor::median);
    }

    private void filter() {
        unary("nonZero", Tensor::nonZero);
        add("maskedSelect", o -> o.next().maskedSelect(o.typed(DType.BOOL, o.b, o.c)));
        add("compress", o -> o.next().compress(o.axis(), o.typed(DType.BOOL, o.pick(o.c, o.a, o.b))));
        unary("unique", x -> x.unique().values());
        unary("unique:indices", x -> x.unique().indices());
        unary("unique:inverse", x -> x.unique().inverse());
        unary("unique:counts", x -> x.unique().counts());
    }

    private void transform() {
        add("fft", o -> o.next().fft(o.axis()));
        add("ifft", o -> o.next().ifft(o.axis(), o.pick(3, 6)));
        add("irfft", o -> o.next().irfft(o.axis()));
        add("irfft:length", o -> o.next().irfft(o.axis(), o.pick(5, 4)));
        add("rfft", o -> o.next().rfft(o.axis()));
    }

    private void move() {
        add("reshape", o -> o.next().reshape(o.c, -1));
        unary("permute", x -> x.permute(2, 0, 1));
        add("broadcastTo", o -> o.shaped(o.b, 1).broadcastTo(o.a, o.b, o.c));
        add("squeeze", o -> o.shaped(o.b, 1, o.c).squeeze(1));
        add("unsqueeze", o -> o.next().unsqueeze(o.axis()));
        add(
                "slice",
                o -> o.pick(2, -2) > 0
                        ? o.next().slice(o.axis(), 1, 99, 2)
                        : o.next().slice(o.axis(), -1, 0, -2));
        overAxes("flip", Tensor::flip);
        add("roll", o -> o.next().roll(o.axis(), o.pick(1, -5)));
        add("pad", o -> o.next().pad(o.axis(), 1, o.pick(0, 2), 1));
        add("stack", o -> Tensor.stack(o.axis(), o.next(), o.next()));
        add("concat", o -> Tensor.concat(o.axis(), o.next(), o.next()));
        add("split", o -> o.next().splitWithSizes(1, 1, o.b - 1).get(1));
        add("sliceUpdate", o -> o.next().sliceUpdate(2, 1, o.pick(1, 2), o.shaped(o.a, o.b, 2)));
        add("triu", o -> o.next().triu(o.pick(0, 1, -1)));
        add("tril", o -> o.next().tril(o.pick(0, 1, -1)));
    }

    private void index() {
        add("select", o -> o.next().select(o.axis(), -1));
        add("select:tensor", o -> o.next().select(2, o.indices(o.c, o.a, o.b)));
        add("gather", o -> o.next().gather(o.axis(), o.indices(o.pick(o.c, o.a, o.b), 1, 3)));
        add("takeAlongAxis", o -> o.next().takeAlongAxis(o.axis(), indicesAlong(o)));
        add("scatter", o -> o.next().scatter(o.axis(), indicesAlong(o), o.next()));
        add("scatterAdd", o -> o.next().scatterAdd(o.axis(), indicesAlong(o), o.next()));
        add("oneHot", o -> o.indices(o.c, o.b).oneHot(o.c, o.type));
    }

    private void contract() {
        add(
                "matmul",
                o -> o.next()
                        .matmul(o.shaped(o.pick(new long[] {o.c, o.b}, new long[] {o.c}, new long[] {o.a, o.c, 2}))));
        add("einsum", o -> Tensor.einsum(o.pick("abc,dbc->ad", "abc,abd->dca", "abc,abc->b"), o.next(), o.next()));
        add(
                "conv",
                o -> images(o).conv(filters(o, 2, 1), o.shaped(2), sliding(o).groups(2)));
        add("conv:dense", o -> images(o).conv(filters(o, 3, 2), ConvOptions.defaults()));
        add(
                "convTranspose",
                o -> images(o).convTranspose(filters(o, 2, 1), sliding(o).groups(o.pick(1, 1, 2, 2))));
        add("maxPool", o -> images(o).maxPool(o.pick(window(), window().ceilMode())));
        add(
                "avgPool",
                o -> images(o)
                        .avgPool(o.pick(window(), window().excludePadding().ceilMode())));
        add("attention", o -> o.shaped(2, o.b, 4).attention(o.shaped(1, o.c, 4), o.shaped(1, o.c, 3), masking(o)));
    }

    private void loss() {
        add("mse", o -> Losses.mse(o.next(), o.next(), reduction(o)));
        add("mae", o -> Losses.mae(o.next(), o.next(), reduction(o)));
        add("huber", o -> Losses.huber(o.next(), o.next(), 1.5, reduction(o)));
        add(
                "binaryCrossEntropyWithLogits",
                o -> Losses.binaryCrossEntropyWithLogits(o.next(), o.next().sigmoid(), reduction(o)));
        add(
                "crossEntropy",
                o -> Losses.crossEntropy(o.shaped(o.b, o.c), o.indices(o.c, o.b).mod(o.c), reduction(o)));
        add(
                "crossEntropy:soft",
                o -> Losses.crossEntropy(o.shaped(o.b, o.c), o.shaped(o.b, o.c).softmax(1), reduction(o)));
    }

    private static ScanOption[] scanOptions(Operands o) {
        return o.pick(
                new ScanOption[0],
                new ScanOption[] {ScanOption.REVERSE},
                new ScanOption[] {ScanOption.EXCLUSIVE},
                ScanOption.values());
    }

    private static Tensor indicesAlong(Operands o) {
        return o.indices(o.pick(o.c, o.a, o.b), o.a, o.b, o.c);
    }

    /** Returns one image of two channels, with one to three spatial axes. */
    private static Tensor images(Operands o) {
        return o.shaped(o.pick(new long[] {1, 2, o.b, o.c}, new long[] {1, 2, o.c}, new long[] {1, 2, 2, o.b, o.c}));
    }

    private static Tensor filters(Operands o, long count, long channels) {
        return o.shaped(o.pick(new long[] {count, channels, 2, 3}, new long[] {count, channels, 3}, new long[] {
            count, channels, 1, 2, 2
        }));
    }

    private static ConvOptions sliding(Operands o) {
        return ConvOptions.defaults()
                .stride(o.pick(2, 1, 1))
                .dilation(o.pick(1, 2, 1))
                .padding(o.pick(1, 2, 0));
    }

    private static PoolOptions window() {
        return PoolOptions.window(2).stride(2).padding(1);
    }

    private static AttentionOptions masking(Operands o) {
        AttentionOptions options = AttentionOptions.defaults();
        return switch (o.pick(0, 1, 2, 3, 0)) {
            case 1 -> options.causal();
            case 2 -> options.mask(o.typed(DType.BOOL, o.b, o.c));
            case 3 -> options.mask(o.shaped(o.c)).scale(0.25);
            default -> options;
        };
    }

    private static Reduction reduction(Operands o) {
        return o.pick(Reduction.MEAN, Reduction.NONE, Reduction.SUM);
    }

    private void family(String name, Runnable members) {
        family = name;
        members.run();
    }

    private void add(String name, Function<Operands, Tensor> recipe) {
        operations.add(new Operation(family, name, recipe));
    }

    private void unary(String name, UnaryOperator<Tensor> function) {
        add(name, o -> function.apply(o.next()));
    }

    private void binary(String name, BinaryOperator<Tensor> function, UnaryOperator<Tensor> withScalar) {
        add(name, o -> function.apply(o.next(), o.shaped(o.b, o.c)));
        unary(name + ":scalar", withScalar);
    }

    private void overAxes(String name, BiFunction<Tensor, int[], Tensor> function) {
        add(name, o -> function.apply(o.next(), o.axes()));
    }
}
