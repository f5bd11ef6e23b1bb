package dev.weft.benchmarks.work;

import static dev.weft.array.DType.F32;

import ai.onnxruntime.OrtException;
import dev.weft.Graph;
import dev.weft.State;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.optim.Adam;
import dev.weft.optim.NonFinite;
import java.util.Map;
import java.util.Optional;

/** Updates one parameter and its two moments from a given gradient, which no contestant checks. The parameter after one step is compared. */
final class AdamUpdate implements Problem {
    private static final double RATE = 0.1;
    private static final double BETA_1 = 0.9;
    private static final double BETA_2 = 0.999;
    private static final double EPSILON = 1e-8;

    private final NdArray parameter;
    private final NdArray gradient;

    AdamUpdate(long rows) {
        RandomArrays random = new RandomArrays();
        parameter = random.uniform(F32, 1, rows, FormulaRows.COLUMNS);
        gradient = random.uniform(F32, 1, rows, FormulaRows.COLUMNS);
    }

    @Override
    public Map<String, NdArray> arrays() {
        return Map.of("parameter", parameter, "gradient", gradient);
    }

    @Override
    public ReadyWork onWeft(int threads) {
        State<Tensor> state = State.of("parameter", parameter);
        Graph g = new Graph();
        new Adam(RATE)
                .betas(BETA_1, BETA_2)
                .epsilon(EPSILON)
                .onNonFinite(NonFinite.APPLY)
                .build(Map.of("parameter", state))
                .apply(Map.of("parameter", g.input("gradient", F32, gradient.shape())));
        return new Update(g, gradient, threads, state);
    }

    /** ONNX has no state, so this is the first step over and over, with the moments as inputs and outputs. */
    @Override
    public Optional<ReadyWork> onOnnxRuntime(int threads) throws OrtException {
        NdArray zeros = NdArray.zeros(F32, parameter.shape());
        Map<String, NdArray> inputs = Map.of("p", parameter, "g", gradient, "m", zeros, "v", zeros);
        OnnxWriter m = new OnnxWriter();
        inputs.forEach(m::input);
        String mean = blend(m, "m", "g", BETA_1);
        String meanSquare = blend(m, "v", m.node("Mul", "g", "g"), BETA_2);
        double root = Math.sqrt(1 - BETA_2);
        String direction = m.node("Div", mean, m.node("Add", m.node("Sqrt", meanSquare), m.constant(EPSILON * root)));
        m.output(m.node("Sub", "p", m.node("Mul", direction, m.constant(RATE * root / (1 - BETA_1)))), F32);
        m.output(mean, F32);
        m.output(meanSquare, F32);
        return Optional.of(new OnnxRuntimeCall(m.toBytes(), inputs, threads));
    }

    private static String blend(OnnxWriter m, String old, String latest, double kept) {
        return m.node("Add", m.node("Mul", old, m.constant(kept)), m.node("Mul", latest, m.constant(1 - kept)));
    }

    private static final class Update extends WeftCall {
        private final State<Tensor> parameter;

        Update(Graph graph, NdArray gradient, int threads, State<Tensor> parameter) {
            super(graph, Map.of("gradient", gradient), threads);
            this.parameter = parameter;
        }

        @Override
        public NdArray check() {
            run();
            return parameter.snapshot();
        }
    }
}
