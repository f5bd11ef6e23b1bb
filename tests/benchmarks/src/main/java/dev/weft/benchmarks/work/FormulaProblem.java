package dev.weft.benchmarks.work;

import ai.onnxruntime.OrtException;
import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A function of random inputs and constants, written once in Weft's DSL and once in ONNX's operators. */
final class FormulaProblem implements Problem {
    private final RandomArrays random = new RandomArrays();
    private final Map<String, NdArray> operands = new LinkedHashMap<>();
    private final Map<String, NdArray> inputs = new LinkedHashMap<>();
    private final Function<Tensor[], Tensor> weft;
    private final BiFunction<OnnxWriter, String[], String> onnx;
    private DType type = DType.F32;
    private double tolerance = Problem.super.tolerance();

    /** Both forms get the operands in the order in which they are added. */
    FormulaProblem(Function<Tensor[], Tensor> weft, BiFunction<OnnxWriter, String[], String> onnx) {
        this.weft = weft;
        this.onnx = onnx;
    }

    /** Sets the type of the operands that follow. */
    FormulaProblem of(DType elements) {
        type = elements;
        return this;
    }

    FormulaProblem within(double share) {
        tolerance = share;
        return this;
    }

    FormulaProblem input(long... shape) {
        return input(random.uniform(type, 2, shape));
    }

    FormulaProblem input(NdArray values) {
        String name = "x" + operands.size();
        operands.put(name, values);
        inputs.put(name, values);
        return this;
    }

    /** Adds weights, scaled so that a product over their first axis keeps its operand's magnitude. */
    FormulaProblem constant(long... shape) {
        operands.put("x" + operands.size(), random.uniform(type, Math.sqrt(3.0 / (double) shape[0]), shape));
        return this;
    }

    @Override
    public Map<String, NdArray> arrays() {
        return operands;
    }

    @Override
    public double tolerance() {
        return tolerance;
    }

    @Override
    public ReadyWork onWeft(int threads) {
        Graph g = new Graph();
        Tensor[] tensors = operands.entrySet().stream()
                .map(operand -> inputs.containsKey(operand.getKey())
                        ? g.input(operand.getKey(), type, operand.getValue().shape())
                        : g.constant(operand.getValue()))
                .toArray(Tensor[]::new);
        g.output("y", weft.apply(tensors));
        return new WeftCall(g, inputs, threads);
    }

    @Override
    public Optional<ReadyWork> onOnnxRuntime(int threads) throws OrtException {
        OnnxWriter model = new OnnxWriter();
        String[] names = operands.entrySet().stream()
                .map(operand -> inputs.containsKey(operand.getKey())
                        ? model.input(operand.getKey(), operand.getValue())
                        : model.constant(operand.getValue()))
                .toArray(String[]::new);
        model.output(onnx.apply(model, names), type);
        return Optional.of(new OnnxRuntimeCall(model.toBytes(), inputs, threads));
    }
}
