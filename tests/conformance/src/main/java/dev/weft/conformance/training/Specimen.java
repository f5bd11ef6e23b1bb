package dev.weft.conformance.training;

import static dev.weft.array.DType.F64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.weft.Device;
import dev.weft.Graph;
import dev.weft.Program;
import dev.weft.Tensor;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.graph.GraphPrinter;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Op;
import dev.weft.internal.reference.Interpreter;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A function of f64 inputs, recorded together with the point at which to check its gradient. */
final class Specimen {
    private static final double STEP = 1e-6;
    private static final double TOLERANCE = 1e-6;
    private static final int DIRECTIONS = 2;

    final Graph graph = new Graph();
    final SplittableRandom random;
    private final Map<String, NdArray> point = new LinkedHashMap<>();
    private final Map<String, Tensor> variables = new LinkedHashMap<>();

    Specimen(long seed) {
        this.random = new SplittableRandom(seed);
    }

    Tensor any(long... shape) {
        return between(-1.5, 1.5, shape);
    }

    Tensor positive(long... shape) {
        return between(0.5, 2, shape);
    }

    Tensor between(double low, double high, long... shape) {
        return variable(Shape.of(shape), draw(low, high, shape));
    }

    Tensor at(double... values) {
        return variable(Shape.of(values.length), NdArray.of(values, values.length));
    }

    Tensor complex(long... shape) {
        return any(shape).toComplex(any(shape));
    }

    /** Returns a variable each of whose axes is dynamic where its length is given negated. */
    Tensor dynamic(long... lengths) {
        List<Dim<?>> dims = LongStream.of(lengths)
                .<Dim<?>>mapToObj(length -> length < 0 ? Dim.dynamic("n" + -length) : Dim.of(length))
                .toList();
        return variable(
                Shape.of(dims),
                draw(-1.5, 1.5, LongStream.of(lengths).map(Math::abs).toArray()));
    }

    /** Returns an input of indices, which has no gradient. */
    Tensor indices(long... values) {
        String name = "i" + point.size();
        point.put(name, NdArray.of(values, values.length));
        return graph.input(name, DType.I64, values.length);
    }

    /** Applies a primitive that the DSL reaches only in part. */
    Tensor primitive(Op op, Tensor... operands) {
        return graph.wrap(
                graph.builder().add(op, Stream.of(operands).map(Tensor::node).toList()));
    }

    /** Folds a tensor into a loss that is curved in each element, and different in each. */
    Tensor loss(Tensor y) {
        if (y.dtype().isComplex()) {
            return loss(Tensor.stack(0, y.real(), y.imag()));
        }
        Tensor flat = y.flatten();
        Tensor weights =
                graph.arange(flat.dim(0)).untyped().cast(F64).mul(0.37).mod(1).add(0.25);
        return flat.mul(weights).add(weights).sin().sum();
    }

    /** Returns a loss made of the gradients of another. */
    Tensor lossOfGradients(Tensor loss) {
        return graph.grad(loss, List.copyOf(variables.values())).stream()
                .map(this::loss)
                .reduce(Tensor::add)
                .orElseThrow();
    }

    void checkOnReference(Tensor loss) {
        check(loss, () -> Interpreter.run((IrGraph) graph.source(), point));
    }

    void checkOn(Device device, Tensor loss) {
        check(loss, () -> {
            try (Program program = graph.compile(device)) {
                return program.run(point);
            }
        });
    }

    /** A random direction shows an error in any element, at a small part of the cost of moving each in turn. */
    private void check(Tensor loss, Supplier<Map<String, NdArray>> run) {
        graph.output("loss", loss);
        IrGraph forward = (IrGraph) graph.source();
        variables.forEach((name, variable) -> graph.output(name, graph.grad(loss, variable)));
        Map<String, NdArray> gradients = run.get();
        for (String name : variables.keySet()) {
            NdArray gradient = Objects.requireNonNull(gradients.get(name));
            assertThat(gradient.shape())
                    .isEqualTo(Objects.requireNonNull(point.get(name)).shape());
            for (int i = 0; i < DIRECTIONS; i++) {
                double[] direction = draw(-1, 1, gradient.shape()).toDoubleArray();
                double[] terms = IntStream.range(0, direction.length)
                        .mapToDouble(at -> direction[at] * gradient.getDouble(at))
                        .toArray();
                double expected =
                        (moved(forward, name, direction, STEP) - moved(forward, name, direction, -STEP)) / (2 * STEP);
                double magnitude = 1 + Arrays.stream(terms).map(Math::abs).sum();
                assertThat(expected).isFinite();
                assertThat(Arrays.stream(terms).sum())
                        .as(() -> "the gradient for " + name + " in\n" + GraphPrinter.print(forward))
                        .isFinite()
                        .isCloseTo(expected, within(TOLERANCE * (Double.isFinite(magnitude) ? magnitude : 1)));
            }
        }
    }

    private double moved(IrGraph forward, String name, double[] direction, double distance) {
        NdArray origin = Objects.requireNonNull(point.get(name));
        double[] values = new double[direction.length];
        Arrays.setAll(values, at -> origin.getDouble(at) + distance * direction[at]);
        Map<String, NdArray> inputs = new HashMap<>(point);
        inputs.put(name, NdArray.of(values, origin.shape()));
        return Objects.requireNonNull(Interpreter.run(forward, inputs).get("loss"))
                .getDouble(0);
    }

    private Tensor variable(Shape shape, NdArray value) {
        String name = "x" + point.size();
        Tensor input = graph.input(name, F64, shape);
        point.put(name, value);
        variables.put(name, input);
        return input;
    }

    private NdArray draw(double low, double high, long... shape) {
        long count = LongStream.of(shape).reduce(1, Math::multiplyExact);
        return NdArrays.ofDoubles(F64, random.doubles(count, low, high).toArray(), shape);
    }
}
