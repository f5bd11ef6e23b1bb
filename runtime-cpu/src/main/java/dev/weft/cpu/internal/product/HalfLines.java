package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.internal.number.HalfFloats;
import java.util.Objects;

/** Widens lines of floats to f32 in plain loops. */
final class HalfLines {
    /** Every f16 by its bits. C2 vectorises no loop that widens them, and a look-up is the fastest that it does one at a time. */
    private static final class F16Values {
        static final float[] VALUES = new float[1 << Short.SIZE];

        static {
            for (int bits = 0; bits < VALUES.length; bits++) {
                VALUES[bits] = HalfFloats.fromF16((short) bits);
            }
        }
    }

    private HalfLines() {}

    /** Has the JVM make the table, which a commit must not do. */
    static void prepare(DType stored) {
        if (stored == DType.F16) {
            Objects.requireNonNull(F16Values.VALUES);
        }
    }

    static void widen(DType stored, Object source, int from, float[] target, int to, int length) {
        if (stored == DType.F16) {
            short[] halves = (short[]) source;
            for (int i = 0; i < length; i++) {
                target[to + i] = F16Values.VALUES[halves[from + i] & 0xffff];
            }
        } else if (stored == DType.BF16) {
            short[] halves = (short[]) source;
            for (int i = 0; i < length; i++) {
                target[to + i] = HalfFloats.fromBf16(halves[from + i]);
            }
        } else {
            System.arraycopy(source, from, target, to, length);
        }
    }
}
