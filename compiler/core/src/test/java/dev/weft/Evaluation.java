package dev.weft;

import static dev.weft.array.DType.F64;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Verifier;
import dev.weft.internal.reference.Interpreter;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;

/** Records small tensors and evaluates them with the reference interpreter. */
final class Evaluation {
    private Evaluation() {}

    static Tensor vector(Graph graph, double... values) {
        return graph.constant(NdArray.of(values, values.length));
    }

    static Tensor indices(Graph graph, long... values) {
        return graph.constant(NdArray.of(values, values.length));
    }

    /** Returns the f64 values 0, 1, 2 and so on, in the shape. */
    static Tensor counting(Graph graph, long... shape) {
        return graph.arange(Arrays.stream(shape).reduce(1, Math::multiplyExact))
                .cast(F64)
                .reshape(shape);
    }

    /** Returns small whole f64 values, whose sums are exact in any order. */
    static NdArray wholeNumbers(long seed, long... shape) {
        long count = Arrays.stream(shape).reduce(1, Math::multiplyExact);
        return NdArray.of(
                new SplittableRandom(seed).ints(count, -9, 10).asDoubleStream().toArray(), shape);
    }

    static NdArray evaluate(AbstractTensor<?> tensor, Map<String, NdArray> inputs) {
        IrGraph graph = tensor.graph().builder().build(Map.of("result", tensor.node()), Map.of());
        Verifier.verify(graph);
        return Interpreter.run(graph, inputs).get("result");
    }

    static double[] values(AbstractTensor<?> tensor) {
        return evaluate(tensor, Map.of()).toDoubleArray();
    }
}
