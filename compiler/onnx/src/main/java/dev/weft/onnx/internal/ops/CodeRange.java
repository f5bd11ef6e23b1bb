package dev.weft.onnx.internal.ops;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.Node;
import dev.weft.internal.ops.Elementwise;
import dev.weft.onnx.internal.lower.Call;
import dev.weft.onnx.internal.lower.NodeMath;
import dev.weft.onnx.internal.model.ElementTypes;

/** The integers to which an operator quantises. They may have fewer bits than the type that holds them. */
record CodeRange(DType type, int bits) {
    /** Around this number f32 has no fraction bits, so adding it rounds, with ties to even. */
    private static final double ROUNDER = 0x1.8p23;

    static CodeRange of(DType type) {
        return new CodeRange(type, type.bits());
    }

    /** Takes ONNX's number for the type too, which tells whether it has four bits. */
    static CodeRange of(DType type, long code) {
        return ElementTypes.isFourBit(code) ? new CodeRange(type, 4) : of(type);
    }

    /** Rounds an f32 in two additions. Beyond 2^22 it only stays within a rounding error. */
    static Node nearestWhole(Call call, Node x) {
        NodeMath math = call.math();
        return math.add(math.add(x, ROUNDER), -ROUNDER);
    }

    /**
     * Rounds multiples of the scale, adds a zero point of their type, and saturates.
     *
     * @param mayBeNaN whether to test for NaN, which as in ONNX Runtime gives the least code. A plain maximum is faster.
     */
    Node quantise(Call call, Node steps, Node zero, boolean mayBeNaN) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        if (bits > Short.SIZE) {
            // The cast saturates.
            return b.cast(math.add(math.apply(Fn.ROUND, steps), zero), type);
        }
        double least = type.isUnsigned() ? 0 : -(1 << (bits - 1));
        Node low = math.sub(math.number(zero, least), zero);
        Node raised = mayBeNaN ? math.where(math.apply(Fn.LT, low, steps), steps, low) : math.apply(Fn.MAX, steps, low);
        Node bounded = Elementwise.stopGradient(b, math.apply(Fn.MIN, raised, math.add(low, (1 << bits) - 1)));
        Node whole = steps.dtype() == DType.F32 ? nearestWhole(call, bounded) : math.apply(Fn.ROUND, bounded);
        return call.wholeFloats().toInteger(b.cast(math.add(whole, zero), DType.F32), type);
    }

    /** Casts to fewer bits than a byte, which keeps the lowest. As in ONNX Runtime, a float is first rounded, with ties away from 0. */
    Node cast(Call call, Node x) {
        GraphBuilder b = call.builder();
        NodeMath math = call.math();
        Node number = x;
        if (x.dtype().isFloat()) {
            Node wide = b.cast(x, DType.F64);
            number = b.cast(math.add(wide, math.mul(Elementwise.sign(b, wide), 0.5)), DType.I32);
        }
        Node low = math.apply(Fn.AND, b.cast(number, type), (1 << bits) - 1);
        int sign = 1 << (bits - 1);
        return type.isUnsigned() ? low : math.apply(Fn.SUB, math.apply(Fn.XOR, low, sign), sign);
    }
}
