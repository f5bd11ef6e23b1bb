package dev.weft.conformance.training;

import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I32;
import static dev.weft.array.DType.I64;
import static dev.weft.shape.Axis.AXIS_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.Tensor2;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.pass.Pipeline;
import dev.weft.internal.reference.Interpreter;
import dev.weft.shape.Dim;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The transform itself, on the reference interpreter, where no compiler comes between. */
class DifferentiationTest {
    private final Graph g = new Graph();
    private final Tensor x = g.input("x", F64, 3);

    @TestFactory
    Stream<DynamicTest> eachOperationHasRightFirstAndSecondGradients() {
        return GradientCases.all().entrySet().stream()
                .map(entry -> dynamicTest(entry.getKey(), () -> checkBothOrders(1, entry.getValue())));
    }

    @TestFactory
    Stream<DynamicTest> randomGraphsHaveRightFirstAndSecondGradients() {
        return LongStream.range(0, Long.getLong("weft.gradient.graphs", 60))
                .mapToObj(seed -> dynamicTest("graph " + seed, () -> checkBothOrders(seed, RandomFunctions::draw)));
    }

    @Test
    void theCasesReachEveryPrimitiveThatPassesAGradient() {
        Set<Kind> missing = EnumSet.range(Kind.MAP, Kind.SCATTER);
        GradientCases.all()
                .values()
                .forEach(body -> IrGraph.ancestors(
                                List.of(body.apply(new Specimen(0)).node()))
                        .forEach(node -> missing.remove(node.kind())));
        assertThat(missing).containsExactly(Kind.BITCAST);
    }

    @Test
    void aThirdGradientIsRight() {
        Tensor derivative = x.powi(4);
        for (int order = 0; order < 3; order++) {
            derivative = g.grad(derivative.sum(), x);
        }
        assertThat(valueOf(derivative)).containsExactly(24, 48, 72);
    }

    @Test
    void anInnerValueHasAGradientEvenInsideASoftmax() {
        Tensor weights = x.log().exp();
        Tensor first = weights.div(weights.sum(0, true)).select(0, 0);
        assertThat(valueOf(g.grad(first, weights)))
                .containsExactly(new double[] {5 / 36.0, -1 / 36.0, -1 / 36.0}, within(1e-12));
    }

    @Test
    void theGradientOfASoftmaxReadsNoExponential() {
        g.output("gradient", g.grad(x.softmax(0).sin().sum(), x));
        assertOnlyTheSoftmaxReadsItsExponentials();
    }

    @Test
    void aShortAttentionAndItsGradientShareOneSoftmax() {
        Tensor q = g.input("q", F64, 2, 8, 4);
        g.output("gradient", g.grad(q.attention(q.sin(), q.cos()).square().sum(), q));
        assertOnlyTheSoftmaxReadsItsExponentials();
    }

    @Test
    void aComplexGradientPointsUphillAsInPyTorch() {
        Tensor z = x.toComplex(x.mul(-2));
        Tensor gradient = g.grad(z.mul(z.conj()).real().sum(), z);
        assertThat(valueOf(Tensor.concat(0, gradient.real(), gradient.imag()))).containsExactly(2, 4, 6, -4, -8, -12);
    }

    @Test
    void aTypedTensorsGradientHasItsTypeAndDimensions() {
        interface Row {}
        interface Column {}
        Tensor2<Row, Column> w = x.reshape(1, 3).as(Dim.<Row>of("row", 1), Dim.<Column>of("column", 3));
        Tensor2<Row, Column> gradient = g.grad(w.square().sum(), w);
        assertThat(gradient.dim(AXIS_1).name()).contains("column");
        assertThat(valueOf(gradient.untyped())).containsExactly(2, 4, 6);
    }

    @Test
    void theGradientOfASplitIsLinearInItsPieces() {
        Tensor steps = g.input("steps", F64, 500, 4);
        Tensor loss = steps.split(0, 500).stream()
                .map(Tensor::sin)
                .reduce(Tensor::add)
                .orElseThrow()
                .sum();
        assertThat(IrGraph.ancestors(List.of(g.grad(loss, steps).node())))
                .filteredOn(node -> node.type().equals(steps.node().type()) && !GraphBuilder.isAlias(node))
                .hasSize(2);
    }

    @Test
    void depthNeedsNoStack() {
        Tensor y = x;
        for (int i = 0; i < 30_000; i++) {
            y = y.add(x);
        }
        assertThat(valueOf(g.grad(y.sum(), x))).containsOnly(30_001);
    }

    @Test
    void aGradientThatDoesNotExistIsAClearError() {
        Tensor counts = g.input("counts", I32, 3);
        Tensor unused = g.input("unused", F64, 3);
        refuses(x, x, "must be one number");
        refuses(counts.sum(), x, "must be a real float");
        refuses(x.toComplex(x).sum(), x, "real part");
        refuses(x.mul(counts.cast(F64)).sum(), counts, "only floats");
        refuses(x.sum(), unused, "input 'unused' f64[3] has no gradient: the loss does not depend on it");
        refuses(x.argmax(0).cast(F64), x, "only through integers");
        refuses(x.bitcast(I64).bitcast(F64).sum(), x, "only through integers");
        refuses(x.sum(), new Graph().input("x", F64, 3), "another graph");
    }

    @Test
    void aConstantHasAGradient() {
        Tensor constant = g.constant(NdArray.of(new double[] {5, 0, 2}, 3));
        assertThat(valueOf(g.grad(constant.prod(), constant))).containsExactly(0, 10, 0);
    }

    /** One sums them and one scales them. Any other reader would have them stored. */
    private void assertOnlyTheSoftmaxReadsItsExponentials() {
        assertThat(Pipeline.run((IrGraph) g.source(), Pipeline.trustingPasses()).nodes())
                .filteredOn(node -> node.operands().stream().anyMatch(operand -> operand.is(Fn.EXP)))
                .hasSize(2);
    }

    private void refuses(Tensor loss, Tensor target, String message) {
        assertThatThrownBy(() -> g.grad(loss, target))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    private double[] valueOf(Tensor value) {
        g.output("value", value);
        Map<String, NdArray> inputs = Map.of("x", NdArray.of(new double[] {1, 2, 3}, 3));
        return Interpreter.run((IrGraph) g.source(), inputs).get("value").toDoubleArray();
    }

    private static void checkBothOrders(long seed, Function<Specimen, Tensor> body) {
        Specimen first = new Specimen(seed);
        first.checkOnReference(first.loss(body.apply(first)));
        Specimen second = new Specimen(seed);
        second.checkOnReference(second.lossOfGradients(second.loss(body.apply(second))));
    }
}
