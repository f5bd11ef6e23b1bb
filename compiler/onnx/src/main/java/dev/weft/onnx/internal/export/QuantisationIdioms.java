package dev.weft.onnx.internal.export;

import static dev.weft.onnx.internal.export.Motif.add;
import static dev.weft.onnx.internal.export.Motif.any;
import static dev.weft.onnx.internal.export.Motif.div;
import static dev.weft.onnx.internal.export.Motif.map;
import static dev.weft.onnx.internal.export.Motif.mul;
import static dev.weft.onnx.internal.export.Motif.number;
import static dev.weft.onnx.internal.export.Motif.reduce;
import static dev.weft.onnx.internal.export.Motif.scalar;
import static dev.weft.onnx.internal.export.Motif.sub;
import static dev.weft.onnx.internal.export.Motif.where;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.pass.Splats;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.write.Edge;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Quantised arithmetic. An imported model does it in f32, on <i>counts</i>, which are codes less their zero point. These idioms
 * find the counts whose codes are bytes, so that a runtime can multiply them as such.
 */
final class QuantisationIdioms {
    private static final int HIGHEST_CODE = 255;

    /** Adding this to an f32 and taking it away again rounds to a whole number. */
    private static final double ROUNDER = 0x1.8p23;

    private static final Motif X = any("x");
    private static final Motif ZERO = number(0);
    private static final Motif HIGHEST = number(HIGHEST_CODE);

    private static final Motif LOWS = reduce(Combiner.MIN, X);
    private static final Motif LOWEST = map(Fn.MIN, reduce(Combiner.MIN, LOWS), ZERO);
    private static final Motif HIGHS = reduce(Combiner.MAX, map(Fn.MAX, X, LOWS.spread()));
    private static final Motif RANGE = sub(map(Fn.MAX, reduce(Combiner.MAX, HIGHS), ZERO), LOWEST);
    private static final Motif DYNAMIC_SCALE = where(
                    map(Fn.NE, RANGE.as("range"), ZERO), div(any("range"), HIGHEST), number(1))
            .when((node, match) -> node.rank() == 0 && node.dtype() == DType.F32);
    private static final Motif DYNAMIC_ZERO =
            map(Fn.ROUND, asCode(map(Fn.NEG, div(LOWEST, DYNAMIC_SCALE)))).spread();
    private static final Motif DYNAMIC_COUNTS =
            sub(asCode(add(map(Fn.ROUND, div(X, DYNAMIC_SCALE.spread())), DYNAMIC_ZERO)), DYNAMIC_ZERO);

    private static final Motif CODES = Motif.of(
            Kind.CAST,
            Motif.of(Kind.STATE)
                    .as("codes")
                    .when((node, match) ->
                            node.dtype().bits() == Byte.SIZE && node.dtype().isInteger()));
    private static final Motif WEIGHTS = sub(CODES, any("zero")).or(CODES);

    private static final Motif CONVOLUTION =
            Motif.of(Kind.CONVOLVE, any("counts"), WEIGHTS).as("product");
    private static final Motif SUMS = rounded(CONVOLUTION).or(CONVOLUTION);

    static final List<Idiom> ALL = List.of(
            new Idiom(
                    DYNAMIC_SCALE,
                    (t, node, match) ->
                            Optional.of(Translator.whole(node, dynamic(t, match).get(1)))),
            new Idiom(DYNAMIC_COUNTS, (t, node, match) -> {
                List<Edge> results = dynamic(t, match);
                return counts(t, node, new Shaped(results.get(0), node.shape()), results.get(2));
            }),
            new Idiom(quantised(mul(add(SUMS, any("bias")).or(SUMS), any("scale"))), QuantisationIdioms::convolve),
            new Idiom(quantised(div(X, scalar("scale")).or(X)), QuantisationIdioms::quantise),
            new Idiom(mul(any("counts"), scalar("scale")), QuantisationIdioms::dequantise),
            new Idiom(
                    Motif.of(Kind.CONTRACT, any("counts").beneath(Kind.RESHAPE), WEIGHTS.beneath(Kind.PERMUTE)),
                    QuantisationIdioms::multiply));

    /** The u8 codes of some counts, and their zero point. */
    record ByteCodes(Shaped codes, Edge zero) {}

    private QuantisationIdioms() {}

    private static Motif asCode(Motif x) {
        return map(Fn.MIN, map(Fn.MAX, x, ZERO), HIGHEST);
    }

    private static Motif rounded(Motif x) {
        return add(add(x, scalar("up")), scalar("down"))
                .when((node, match) ->
                        node.dtype() == DType.F32 && match.number("up") == ROUNDER && match.number("down") == -ROUNDER);
    }

    /** Fits the counts that QuantizeLinear makes of so many steps of its scale. */
    private static Motif quantised(Motif steps) {
        Motif raised = where(map(Fn.LT, scalar("low"), steps.as("steps")), any("steps"), any("low"))
                .or(map(Fn.MAX, steps, scalar("low")));
        return rounded(map(Fn.MIN, raised, scalar("high")))
                .when((node, match) -> match.number("high") - match.number("low") == HIGHEST_CODE
                        && holds(DType.U8, -match.number("low")));
    }

    private static List<Edge> dynamic(Translator t, Match match) {
        return t.e.emitAll(
                "DynamicQuantizeLinear",
                Map.of(),
                List.of(t.edge(match.get("x"))),
                List.of(DType.U8, DType.F32, DType.U8));
    }

    private static Optional<Shaped> quantise(Translator t, Node node, Match match) {
        Shaped x = t.held(match.get("x"));
        Edge scale = t.e.number(x.edge(), match.has("scale") ? match.number("scale") : 1);
        Edge codes = t.e.emit("QuantizeLinear", Map.of(), DType.U8, x.edge(), scale, zeroPoint(t, match));
        return counts(t, node, new Shaped(codes, x.shape()), zeroPoint(t, match));
    }

    private static Optional<Shaped> dequantise(Translator t, Node node, Match match) {
        return Optional.ofNullable(t.byteCodes.get(match.get("counts"))).map(x -> {
            Edge scale = t.e.constant(NdArray.scalar(DType.F32, match.number("scale")));
            Edge values =
                    t.e.emit("DequantizeLinear", Map.of(), DType.F32, x.codes().edge(), scale, x.zero());
            return new Shaped(values, x.codes().shape());
        });
    }

    private static Optional<Shaped> multiply(Translator t, Node node, Match match) {
        ByteCodes x = t.byteCodes.get(match.get("counts"));
        boolean transposed = node.operand(1).kind() == Kind.PERMUTE;
        Edge zeros = weightZeros(t, match, transposed ? 0 : 1);
        if (x == null || zeros == null || node.rank() != 2 || node.dtype() != DType.F32) {
            return Optional.empty();
        }
        List<Size> rows = ProductForms.unfoldedRows(x.codes().shape(), node.dim(0));
        Edge left = t.sizes.reshape(
                x.codes().edge(),
                x.codes().shape(),
                Axes.append(rows, List.of(node.operand(0).dim(1))));
        Edge right = t.e.transpose(t.edge(match.get("codes")), transposed ? List.of(1, 0) : List.of());
        Edge sums = t.e.emit("MatMulInteger", Map.of(), DType.I32, left, right, x.zero(), zeros);
        return Optional.of(new Shaped(t.e.cast(sums, DType.F32), Axes.append(rows, List.of(node.dim(1)))));
    }

    /** The weights' scale takes the whole factor between the sums and the result, and the other two scales are 1. */
    private static Optional<Shaped> convolve(Translator t, Node node, Match match) {
        Node product = match.get("product");
        ByteCodes x = t.byteCodes.get(match.get("counts"));
        Edge zeros = weightZeros(t, match, 0);
        Edge scales = vector(t, match.get("scale"), 1, DType.F32);
        Edge bias = match.has("bias") ? vector(t, match.get("bias"), 1, DType.I32) : Edge.ABSENT;
        Map<String, Object> attributes = ConvolutionForms.attributes(product);
        if (x == null || zeros == null || scales == null || bias == null || !ConvolutionForms.isPlain(product)) {
            return Optional.empty();
        }
        Edge one = t.e.number(scales, 1);
        Edge image = t.sizes.reshape(
                x.codes().edge(), x.codes().shape(), product.operand(0).shape());
        Edge weights = t.edge(match.get("codes"));
        Edge zero = zeroPoint(t, match);
        Edge codes = t.e.emit(
                "QLinearConv", attributes, DType.U8, image, one, x.zero(), weights, scales, zeros, one, zero, bias);
        return counts(t, node, new Shaped(codes, node.shape()), zero);
    }

    /** Notes the codes of a node, and returns its counts for whatever needs those. */
    private static Optional<Shaped> counts(Translator t, Node node, Shaped codes, Edge zero) {
        t.byteCodes.put(node, new ByteCodes(codes, zero));
        Edge counts = t.e.apply("Sub", t.e.cast(codes.edge(), DType.F32), t.e.cast(zero, DType.F32));
        return Optional.of(new Shaped(counts, codes.shape()));
    }

    private static Edge zeroPoint(Translator t, Match match) {
        return t.e.integer(DType.U8, (long) -match.number("low"));
    }

    private static @Nullable Edge weightZeros(Translator t, Match match, int axis) {
        DType type = match.get("codes").dtype();
        return match.has("zero") ? vector(t, match.get("zero"), axis, type) : t.e.integer(type, 0);
    }

    /** Returns a constant that varies at most along one axis as a vector, unless the type does not hold it. */
    private static @Nullable Edge vector(Translator t, Node node, int axis, DType type) {
        Node line = Splats.unexpanded(node);
        Node stored = any("stored")
                .beneath(Kind.CAST)
                .spread()
                .find(node)
                .orElseThrow()
                .get("stored");
        NdArray values = stored.dtype().bits() <= Float.SIZE ? InitialiserState.valueOf(stored) : null;
        if (values == null || !line.type().count().equals(line.dim(axis))) {
            return null;
        }
        double[] numbers = new double[(int) node.dim(axis).constant()];
        Arrays.setAll(numbers, i -> values.getDouble(i % values.size()));
        if (type.isFloat()) {
            return t.e.constant(NdArrays.ofDoubles(type, numbers, numbers.length));
        }
        long[] wholes =
                Arrays.stream(numbers).mapToLong(number -> (long) number).toArray();
        return Arrays.stream(numbers).allMatch(number -> holds(type, number))
                ? t.e.constant(NdArrays.ofLongs(type, wholes, wholes.length))
                : null;
    }

    private static boolean holds(DType type, double number) {
        return NdArray.scalar(type, number).getDouble(0) == number;
    }
}
