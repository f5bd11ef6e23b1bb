package dev.weft.onnx.internal.export;

import static dev.weft.onnx.internal.export.Motif.add;
import static dev.weft.onnx.internal.export.Motif.any;
import static dev.weft.onnx.internal.export.Motif.div;
import static dev.weft.onnx.internal.export.Motif.map;
import static dev.weft.onnx.internal.export.Motif.mul;
import static dev.weft.onnx.internal.export.Motif.number;
import static dev.weft.onnx.internal.export.Motif.scalar;
import static dev.weft.onnx.internal.export.Motif.where;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.pass.Splats;
import dev.weft.onnx.internal.write.Edge;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The nonlinearities of neural networks, and a convolution's bias, which runtimes fuse with them. */
final class ActivationIdioms {
    private static final Motif X = any("x");
    private static final Motif ZERO = number(0);
    private static final Motif HALF = number(0.5);

    private static final Motif CUBIC = add(X, mul(mul(mul(X, X), X), number(0.044715)));
    private static final Motif NEGATIVE = map(Fn.LT, X, ZERO);

    static final List<Idiom> ALL = List.of(
            new Idiom(add(Motif.of(Kind.CONVOLVE).as("product"), any("bias")), ActivationIdioms::biased),
            unary(where(map(Fn.LE, X, ZERO), ZERO, X).or(map(Fn.MAX, X, ZERO)), "Relu", match -> Map.of()),
            unary(
                    clamp(add(mul(X, scalar("alpha")), scalar("beta")), ZERO, number(1)),
                    "HardSigmoid",
                    match -> floats(match, "alpha", "beta")),
            new Idiom(clamp(X, scalar("low"), scalar("high")), ActivationIdioms::clip),
            unary(where(NEGATIVE, mul(X, scalar("alpha")), X), "LeakyRelu", match -> floats(match, "alpha")),
            unary(where(NEGATIVE, map(Fn.EXPM1, X), X), "Elu", match -> Map.of()),
            unary(
                    add(map(Fn.MAX, X, ZERO), map(Fn.LOG1P, map(Fn.EXP, map(Fn.NEG, map(Fn.ABS, X))))),
                    "Softplus",
                    match -> Map.of()),
            unary(
                    gated(map(Fn.ERF, mul(X, number(Math.sqrt(0.5))).or(div(X, number(Math.sqrt(2)))))),
                    "Gelu",
                    match -> Map.of()),
            unary(
                    gated(map(Fn.TANH, mul(CUBIC, number(Math.sqrt(2 / Math.PI))))),
                    "Gelu",
                    match -> Map.of("approximate", "tanh")));

    private ActivationIdioms() {}

    /** Fits ONNX's Clip, and the DSL's clamp, which is made of choices for the sake of its gradient. */
    static Motif clamp(Motif x, Motif low, Motif high) {
        Motif inner = any("unclamped");
        Motif raised = where(map(Fn.LE, low, x.as("unclamped")), inner, map(Fn.MAX, inner, low));
        return map(Fn.MIN, map(Fn.MAX, x, low), high)
                .or(where(map(Fn.LE, raised.as("raised"), high), any("raised"), map(Fn.MIN, any("raised"), high)));
    }

    /** Fits {@code x / 2 * (1 + gate)}, multiplied in any order. */
    private static Motif gated(Motif gate) {
        Motif share = add(gate, number(1));
        return mul(mul(X, HALF), share).or(mul(mul(X, share), HALF)).or(mul(X, mul(share, HALF)));
    }

    private static Idiom unary(Motif motif, String operator, Function<Match, Map<String, Object>> attributes) {
        return new Idiom(
                motif, (t, node, match) -> ofF32(t, node, match, x -> t.e.apply(operator, attributes.apply(match), x)));
    }

    private static Optional<Shaped> clip(Translator t, Node node, Match match) {
        return ofF32(
                t,
                node,
                match,
                x -> t.e.apply("Clip", x, t.e.number(x, match.number("low")), t.e.number(x, match.number("high"))));
    }

    private static Optional<Shaped> ofF32(Translator t, Node node, Match match, UnaryOperator<Edge> operator) {
        Shaped x = t.held(match.get("x"));
        return node.dtype() == DType.F32
                ? Optional.of(new Shaped(operator.apply(x.edge()), x.shape()))
                : Optional.empty();
    }

    private static Optional<Shaped> biased(Translator t, Node node, Match match) {
        Node bias = Splats.unexpanded(match.get("bias"));
        if (node.dtype() != DType.F32 || !ConvolutionForms.isPerChannel(bias, node)) {
            return Optional.empty();
        }
        Edge vector = t.edge(bias, List.of(node.dim(1)));
        return Optional.of(Translator.whole(node, ConvolutionForms.of(t, match.get("product"), vector)));
    }

    private static Map<String, Object> floats(Match match, String... names) {
        return Stream.of(names).collect(Collectors.toMap(name -> name, name -> (float) match.number(name)));
    }
}
