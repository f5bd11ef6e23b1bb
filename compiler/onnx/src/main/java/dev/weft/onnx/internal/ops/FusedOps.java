package dev.weft.onnx.internal.ops;

import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.OperatorTable;
import dev.weft.onnx.internal.model.Attribute;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Products and activations that ONNX Runtime's optimisers have fused. They are taken apart, for the scheduler to fuse. */
final class FusedOps {
    private static final float QUICK_GELU_ALPHA = 1.702f;
    private static final String ACTIVATION_PREFIX = "activation_";

    /** What the numbers in a convolution's {@code activation_params} mean to each activation. */
    private static final Map<String, List<String>> PARAMETERS = Map.of(
            "Relu", List.of(),
            "Sigmoid", List.of(),
            "Tanh", List.of(),
            "LeakyRelu", List.of("alpha"),
            "HardSigmoid", List.of("alpha", "beta"),
            "Clip", List.of("min", "max"));

    private static final Set<String> GEMM_ACTIVATIONS = Set.of(
            "Elu",
            "HardSigmoid",
            "LeakyRelu",
            "Relu",
            "Selu",
            "Sigmoid",
            "Softplus",
            "Softsign",
            "Tanh",
            "ThresholdedRelu");

    private FusedOps() {}

    static void register(OperatorTable table) {
        table.add("Gelu", call -> Activations.gelu(call.builder(), call.input(0)))
                .understands(1);
        table.add("BiasGelu", call -> Activations.gelu(call.builder(), biased(call)))
                .understands(2);
        table.add("FastGelu", call -> Activations.fastGelu(call.builder(), biased(call)))
                .understands(2);
        table.add("QuickGelu", FusedOps::quickGelu).understands(1, "alpha");
        table.add("FusedConv", FusedOps::convolution)
                .understands(
                        4,
                        "activation",
                        "activation_params",
                        "auto_pad",
                        "dilations",
                        "group",
                        "kernel_shape",
                        "pads",
                        "strides");
        table.add("FusedGemm", FusedOps::gemm)
                .understands(
                        3,
                        "activation",
                        "activation_alpha",
                        "activation_beta",
                        "activation_gamma",
                        "alpha",
                        "beta",
                        "transA",
                        "transB");
        table.add("FusedMatMul", FusedOps::matmul)
                .understands(2, "alpha", "transA", "transB", "transBatchA", "transBatchB");
    }

    /** Adds an operand that the node may have, and that may stretch to the data's shape. */
    static Node plus(Call call, Node x, int position) {
        GraphBuilder b = call.builder();
        return call.optionalInput(position)
                .map(addend ->
                        call.math().add(x, Broadcasting.to(b, call.operator(), b.cast(addend, x.dtype()), x.shape())))
                .orElse(x);
    }

    private static Node biased(Call call) {
        return plus(call, call.input(0), 1);
    }

    private static Node quickGelu(Call call) {
        Attribute alpha = number(call.real("alpha", QUICK_GELU_ALPHA));
        return Operators.apply("Swish", call.withAttributes(Map.of("alpha", alpha)));
    }

    static Attribute number(double value) {
        return new Attribute.Floats(new float[] {(float) value});
    }

    private static Node convolution(Call call) {
        Node sum = plus(call, Operators.apply("Conv", call), 3);
        if (!call.has("activation")) {
            return sum;
        }
        String activation = call.text("activation", "");
        call.refuseIf(!PARAMETERS.containsKey(activation), "the activation '" + activation + "'");
        List<String> names = PARAMETERS.getOrDefault(activation, List.of());
        float[] values = call.floats("activation_params");
        call.require(values.length >= names.size(), "'activation_params' must hold " + names);
        Map<String, Attribute> attributes = new HashMap<>();
        names.forEach(name -> attributes.put(name, number(values[names.indexOf(name)])));
        return Operators.apply(activation, call.withInputs(sum).withAttributes(attributes));
    }

    private static Node gemm(Call call) {
        Node product = Operators.apply("Gemm", call);
        if (!call.has("activation")) {
            return product;
        }
        String activation = call.text("activation", "");
        call.refuseIf(!GEMM_ACTIVATIONS.contains(activation), "the activation '" + activation + "'");
        Map<String, Attribute> attributes = new HashMap<>();
        call.attributes().forEach((name, value) -> {
            if (name.startsWith(ACTIVATION_PREFIX)) {
                attributes.put(name.substring(ACTIVATION_PREFIX.length()), value);
            }
        });
        return Operators.apply(activation, call.withInputs(product).withAttributes(attributes));
    }

    private static Node matmul(Call call) {
        Node product = MatrixProducts.matmul(call.builder(), factor(call, 0, "A"), factor(call, 1, "B"));
        return call.math().mul(product, call.real("alpha", 1));
    }

    private static Node factor(Call call, int position, String letter) {
        GraphBuilder b = call.builder();
        Node x = call.input(position);
        if (call.flag("transBatch" + letter, false)) {
            call.require(x.rank() >= 3, "'transBatch" + letter + "' needs rank 3 or more");
            // The rows come first, and move behind the batch.
            List<Integer> axes = new ArrayList<>(GraphBuilder.allAxes(x));
            Collections.rotate(axes.subList(0, x.rank() - 1), -1);
            x = b.permute(x, axes);
        }
        return call.flag("trans" + letter, false) && x.rank() > 1 ? b.swapAxes(x, x.rank() - 2, x.rank() - 1) : x;
    }
}
