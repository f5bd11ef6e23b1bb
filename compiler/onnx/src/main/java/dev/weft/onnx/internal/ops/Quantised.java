package dev.weft.onnx.internal.ops;

import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Broadcasting;
import dev.weft.internal.ops.Reshaping;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.ScaledCounts;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The three operands that make one quantised tensor. The scale and the zero point are single values unless an operator says otherwise. */
record Quantised(Node codes, Node scale, Optional<Node> zero) {
    static Quantised of(Call call, int codes, int scale, int zero) {
        call.require(call.input(codes).dtype().isInteger(), "input " + codes + " must hold integers");
        return new Quantised(call.input(codes), call.input(scale), call.optionalInput(zero));
    }

    /** Takes three operands in a row. */
    static Quantised at(Call call, int position) {
        return of(call, position, position + 1, position + 2);
    }

    /** Returns the codes less a zero point that broadcasts to them, in f32. */
    static Node centred(Call call, Node codes, Optional<Node> zero) {
        Node whole = call.wholeFloats().toFloat(codes);
        Node zeros = Broadcasting.to(
                call.builder(), call.operator(), zero.orElse(call.math().number(whole, 0)), whole.shape());
        // Codes that were just made by adding this zero point need neither step.
        if (whole.is(Fn.ADD) && whole.operand(1) == zeros) {
            return whole.operand(0);
        }
        return zero.isEmpty() || isZero(call, zero.get()) ? whole : call.math().sub(whole, zeros);
    }

    /** The passes would find this out only of short vectors. */
    private static boolean isZero(Call call, Node zero) {
        return call.statics()
                .constant(zero)
                .filter(values -> Arrays.stream(values.toDoubleArray()).allMatch(value -> value == 0))
                .isPresent();
    }

    /** Returns a scale or a zero point in f32. A vector of several values comes to lie along an axis of the codes. */
    static Node along(Call call, Node parameter, Node codes, int axis) {
        Node floats = call.wholeFloats().toFloat(parameter);
        if (floats.type().count().is(1)) {
            return call.builder().reshape(floats, List.of());
        }
        return floats.rank() == 1 && codes.rank() > 1
                ? call.math().along(floats, call.resolveAxis(axis, codes.rank()), codes.rank())
                : floats;
    }

    /** Returns a scale or a zero point that must be one value, in f32. */
    static Node single(Call call, Node parameter) {
        return Reshaping.reshape(call.builder(), call.wholeFloats().toFloat(parameter), List.of());
    }

    /** Allows a scale and a zero point for each position along an axis. */
    ScaledCounts perPosition(Call call, int axis) {
        return new ScaledCounts(
                centred(call, codes, zero.map(given -> along(call, given, codes, axis))),
                along(call, scale, codes, axis));
    }

    ScaledCounts perTensor(Call call) {
        return new ScaledCounts(centred(call, codes, zero.map(given -> single(call, given))), single(call, scale));
    }

    Node values(Call call) {
        return perTensor(call).values(call);
    }
}
