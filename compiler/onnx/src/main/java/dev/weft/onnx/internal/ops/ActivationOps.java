package dev.weft.onnx.internal.ops;

import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Activations;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.ops.Reductions;
import dev.weft.internal.ops.Reshaping;
import dev.weft.internal.ops.Types;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.lower.OperatorTable;
import java.util.List;

/** The nonlinearities of neural networks. */
final class ActivationOps {
    /** A function of a float tensor that has already been widened. */
    private interface Formula {
        Node apply(Call call, NodeMath math, Node x);
    }

    private static final float SELU_ALPHA = 1.6732632f;
    private static final float SELU_GAMMA = 1.050701f;

    private ActivationOps() {}

    static void register(OperatorTable table) {
        table.add("Relu", call -> Activations.relu(call.builder(), call.input(0)));
        table.add("PRelu", ActivationOps::prelu);
        table.add("Gelu", ActivationOps::gelu);
        table.add("Shrink", ActivationOps::shrink);
        add(
                table,
                "LeakyRelu",
                (call, math, x) -> math.where(math.below(x, 0), math.mul(x, call.real("alpha", 0.01f)), x));
        add(table, "ThresholdedRelu", (call, math, x) -> math.where(math.above(x, call.real("alpha", 1)), x, 0));
        add(table, "Elu", (call, math, x) -> elu(math, x, x, call.real("alpha", 1)));
        add(table, "Celu", (call, math, x) -> elu(math, x, math.div(x, call.real("alpha", 1)), call.real("alpha", 1)));
        add(
                table,
                "Selu",
                (call, math, x) ->
                        math.mul(elu(math, x, x, call.real("alpha", SELU_ALPHA)), call.real("gamma", SELU_GAMMA)));
        add(table, "HardSigmoid", (call, math, x) -> ramp(math, x, call.real("alpha", 0.2f), call.real("beta", 0.5f)));
        add(table, "HardSwish", (call, math, x) -> math.mul(x, ramp(math, x, 1 / 6.0, 0.5)));
        add(table, "Swish", (call, math, x) -> math.mul(x, math.apply(Fn.SIGMOID, math.mul(x, call.real("alpha", 1)))));
        add(table, "Softplus", (call, math, x) -> softplus(math, x));
        add(table, "Mish", (call, math, x) -> math.mul(x, math.apply(Fn.TANH, softplus(math, x))));
        add(table, "Softsign", (call, math, x) -> math.div(x, math.add(math.apply(Fn.ABS, x), 1)));
        table.add("Softmax", call -> Activations.softmax(call.builder(), call.input(0), rowAxes(call)));
        table.add("LogSoftmax", call -> Activations.logSoftmax(call.builder(), call.input(0), rowAxes(call)));
        table.add("Hardmax", ActivationOps::hardmax);
    }

    private static void add(OperatorTable table, String name, Formula formula) {
        table.add(
                name,
                call -> Types.widened(call.builder(), name, call.input(0), x -> formula.apply(call, call.math(), x)));
    }

    private static Node elu(NodeMath math, Node x, Node exponent, double alpha) {
        return math.where(math.below(x, 0), math.mul(math.apply(Fn.EXPM1, exponent), alpha), x);
    }

    private static Node ramp(NodeMath math, Node x, double slope, double offset) {
        return math.clamp(math.add(math.mul(x, slope), offset), 0, 1);
    }

    /** Written so that the exponential cannot overflow. */
    private static Node softplus(NodeMath math, Node x) {
        Node tail = math.apply(Fn.EXP, math.apply(Fn.NEG, math.apply(Fn.ABS, x)));
        return math.add(math.apply(Fn.MAX, x, 0), math.apply(Fn.LOG1P, tail));
    }

    private static Node prelu(Call call) {
        NodeMath math = call.math();
        Node x = call.input(0);
        Node slope = call.input(1);
        boolean perChannel = call.opset() < 7 && slope.rank() == 1 && x.rank() > 1;
        return math.where(math.below(x, 0), math.mul(x, perChannel ? math.along(slope, 1, x.rank()) : slope), x);
    }

    private static Node gelu(Call call) {
        return switch (call.text("approximate", "none")) {
            case "none" -> Activations.gelu(call.builder(), call.input(0));
            case "tanh" -> Activations.fastGelu(call.builder(), call.input(0));
            default -> throw call.unknownChoice("approximate");
        };
    }

    private static Node shrink(Call call) {
        NodeMath math = call.math();
        Node x = Types.asFloat(call.builder(), call.input(0));
        double limit = call.real("lambd", 0.5f);
        double bias = call.real("bias", 0);
        Node upper = math.where(math.above(x, limit), math.add(x, -bias), 0);
        return call.builder()
                .cast(
                        math.where(math.below(x, -limit), math.add(x, bias), upper),
                        call.input(0).dtype());
    }

    /** Before opset 13, a row ran from the axis to the end of the shape. */
    private static List<Integer> rowAxes(Call call) {
        Node x = call.input(0);
        return call.opset() >= 13 ? List.of(call.axis(x, -1)) : Axes.from(x, call.axis(x, 1));
    }

    private static Node hardmax(Call call) {
        GraphBuilder b = call.builder();
        Node x = call.input(0);
        List<Integer> axes = rowAxes(call);
        int axis = axes.get(0);
        Node rows = Reshaping.flatten(b, x, axis, axes.get(axes.size() - 1));
        Node winner = Reshaping.unsqueeze(b, Reductions.argmax(b, rows, axis), axis);
        return b.reshape(b.cast(call.math().apply(Fn.EQ, b.iota(rows.shape(), axis), winner), x.dtype()), x.shape());
    }
}
