package dev.weft.onnx.internal.ops;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Cells;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.model.Attribute;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The functions that a recurrent operator names for its gates. Each takes the next alpha and beta, if it has any. */
final class GateActivations {
    private final Call call;
    private final NodeMath math;
    private final Deque<Float> alphas;
    private final Deque<Float> betas;

    private GateActivations(Call call) {
        this.call = call;
        this.math = call.math();
        this.alphas = new ArrayDeque<>(call.reals("activation_alpha").orElse(List.of()));
        this.betas = new ArrayDeque<>(call.reals("activation_beta").orElse(List.of()));
    }

    /** Returns the functions of each direction in turn. */
    static List<Cells.Activation> of(Call call, List<String> usual, int directions) {
        List<String> names = call.texts("activations").orElse(Axes.append(usual, usual));
        int count = usual.size() * directions;
        call.require(names.size() >= count, "there must be " + count + " activations");
        return Lists.map(names.subList(0, count), new GateActivations(call)::named);
    }

    private Cells.Activation named(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "sigmoid" -> Cells.SIGMOID;
            case "tanh" -> Cells.TANH;
            case "relu" -> Activations::relu;
            case "softsign" -> standard("Softsign", Map.of());
            case "softplus" -> standard("Softplus", Map.of());
            case "leakyrelu" -> standard("LeakyRelu", Map.of("alpha", alphas));
            case "thresholdedrelu" -> standard("ThresholdedRelu", Map.of("alpha", alphas));
            case "elu" -> standard("Elu", Map.of("alpha", alphas));
            case "hardsigmoid" -> standard("HardSigmoid", Map.of("alpha", alphas, "beta", betas));
            case "affine" -> {
                double slope = next(alphas, 1);
                double offset = next(betas, 0);
                yield (b, x) -> math.add(math.mul(x, slope), offset);
            }
            case "scaledtanh" -> {
                double outer = next(alphas, 1);
                double inner = next(betas, 1);
                yield (b, x) -> math.mul(math.apply(Fn.TANH, math.mul(x, inner)), outer);
            }
            default -> throw call.invalid("there is no activation '" + name + "'");
        };
    }

    /** Returns the operator of that name, which has its own defaults. */
    private Cells.Activation standard(String operator, Map<String, Deque<Float>> sources) {
        Map<String, Attribute> attributes = new HashMap<>();
        sources.forEach((name, values) -> {
            if (!values.isEmpty()) {
                attributes.put(name, new Attribute.Floats(List.of(values.remove())));
            }
        });
        OperatorTable.Operator lowering = Operators.find(operator).orElseThrow();
        return (b, x) -> lowering.lower(call.withAttributes(attributes).withInputs(x))
                .get(0)
                .asTensor();
    }

    private static double next(Deque<Float> values, float fallback) {
        return values.isEmpty() ? fallback : values.remove();
    }
}
