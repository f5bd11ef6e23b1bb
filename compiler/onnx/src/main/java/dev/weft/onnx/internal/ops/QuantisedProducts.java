package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.MatrixProducts;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.ScaledCounts;
import dev.weft.onnx.internal.lower.WholeFloats;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Products of quantised tensors whose result is scaled. Their integers are multiplied as f32, which has them exactly, and the scales
 * are applied once to each sum. So 8-bit weights stay as narrow as they are.
 */
final class QuantisedProducts {
    /** A bias is divided by the unit of the sums, which must not make it overflow. */
    private static final double SMALLEST_UNIT = 1e-20;

    private QuantisedProducts() {}

    /** Allows a scale and a zero point for each row on the left, and for each column on the right. */
    static ScaledCounts matmul(Call call, Quantised left, Quantised right) {
        ScaledCounts rows = left.perPosition(call, -2);
        ScaledCounts columns = right.perPosition(call, -1);
        call.require(
                isSharedAlong(rows.unit(), -1) && isSharedAlong(columns.unit(), -2),
                "a scale varies along the axis that is summed");
        return new ScaledCounts(
                MatrixProducts.matmul(call.builder(), rows.counts(), columns.counts()),
                call.math().mul(rows.unit(), columns.unit()));
    }

    static Node convolve(Call call, Node x, Node weights) {
        Node sums = ConvolutionOps.convolve(call, x, weights, false);
        // A backend may find overlapping sums by a transform that rounds. Its error is far below 1 unless the sums are
        // huge.
        boolean overlap = ConvolutionOps.groups(call) == 1 && !weights.dim(-1).is(1);
        return overlap ? CodeRange.nearestWhole(call, sums) : sums;
    }

    /**
     * Lowers a product whose first two operands were dequantised, and whose third is a bias, on their integers.
     *
     * @param weightAxis the axis of the second operand that is kept, counted from its end if negative
     * @param resultAxis where the result has it
     * @param product multiplies and adds the operands of the call that it is given
     * @return nothing if the operands are of another kind
     */
    static Optional<Node> ofDequantised(Call call, int weightAxis, int resultAxis, Function<Call, Node> product) {
        WholeFloats wholes = call.wholeFloats();
        ScaledCounts x = wholes.dequantised(call.input(0)).orElse(null);
        ScaledCounts weights = wholes.dequantised(call.input(1)).orElse(null);
        if (x == null || weights == null || x.unit().rank() > 0 || !variesOnlyAlong(weights, weightAxis)) {
            return Optional.empty();
        }
        List<Size> vector = weights.unit().rank() == 0
                ? List.of()
                : List.of(weights.unit().type().count());
        Node unit =
                call.statics().folded(call.math().mul(x.unit(), call.builder().reshape(weights.unit(), vector)));
        Optional<Node> bias = call.optionalInput(2);
        if (!isOrdinary(call, unit) || bias.filter(given -> !fits(given, unit)).isPresent()) {
            return Optional.empty();
        }
        Node sums = product.apply(call.withInputs(List.of(
                Optional.of(x.counts()),
                Optional.of(weights.counts()),
                bias.map(given -> inUnits(call, given, unit)))));
        return Optional.of(wholes.ofSums(call, new ScaledCounts(sums, Quantised.along(call, unit, sums, resultAxis))));
    }

    /** Quantisers give a bias the unit of the sums, so its counts stay as they are. */
    private static Node inUnits(Call call, Node bias, Node unit) {
        return call.statics()
                .folded(call.wholeFloats()
                        .dequantised(bias)
                        .map(counted -> counted.in(call, unit))
                        .orElseGet(() -> call.math().div(bias, unit)));
    }

    private static boolean fits(Node bias, Node unit) {
        return bias.dtype() == DType.F32
                && (unit.rank() == 0 || (bias.rank() > 0 && bias.dim(-1).equals(unit.dim(0))));
    }

    private static boolean isOrdinary(Call call, Node unit) {
        return call.statics()
                .constant(unit)
                .filter(values -> Arrays.stream(values.toDoubleArray())
                        .allMatch(value -> value >= SMALLEST_UNIT && value <= 1 / SMALLEST_UNIT))
                .isPresent();
    }

    private static boolean variesOnlyAlong(ScaledCounts weights, int axis) {
        Node unit = weights.unit();
        return unit.rank() == 0 || (unit.rank() > 1 && unit.type().count().equals(unit.dim(axis)));
    }

    private static boolean isSharedAlong(Node unit, int axis) {
        return unit.rank() == 0 || (unit.rank() > 1 && unit.dim(axis).is(1));
    }
}
