package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.internal.number.HalfFloats;

/**
 * How the panels of a narrow weight spell its elements. An f16 is widened by moving its bits to their places in an f32 and
 * multiplying by a {@link #unit}, which moves the exponent from one bias to the other.
 */
public enum WeightCode {
    /**
     * An f16 below 128, with ten added to its exponent, which leaves no subnormal numbers. Weights have many of those, and Intel's
     * processors take over a hundred cycles to multiply one.
     */
    RAISED_F16(DType.F16),
    FINITE_F16(DType.F16),
    /** An f16 that may be infinite or NaN, which only plain loops widen. */
    ANY_F16(DType.F16),
    BF16(DType.BF16),
    I8(DType.I8),
    U8(DType.U8);

    /** How far an f16 moves, once its sign is extended to 32 bits. */
    public static final int F16_SHIFT = 13;

    /** The bits that are kept after that. */
    public static final int F16_MASK = 0x8fff_e000;

    private static final int SIGN = 0x8000;
    private static final int INFINITY = 0x7c00;
    private static final int SMALLEST_NORMAL = 0x400;
    private static final int RAISE = 10 * SMALLEST_NORMAL;

    private final DType stored;

    WeightCode(DType stored) {
        this.stored = stored;
    }

    /** Tells whether weights of the type are held in a code. */
    public static boolean exists(DType stored) {
        return stored.isHalf() || stored == DType.I8 || stored == DType.U8;
    }

    /** Chooses the code for these elements, and rewrites them in it. */
    static WeightCode encode(DType stored, Span elements) {
        return switch (stored) {
            case F16 -> encodeF16((short[]) elements.array(), elements.start(), elements.start() + elements.length());
            case BF16 -> BF16;
            case I8 -> I8;
            case U8 -> U8;
            default -> throw new IllegalArgumentException("no code for " + stored);
        };
    }

    public DType stored() {
        return stored;
    }

    public float unit() {
        return this == RAISED_F16 ? 0x1p102f : 0x1p112f;
    }

    /** Widens a stretch of codes. */
    void decode(Object codes, int from, float[] values, int to, int count) {
        switch (this) {
            case RAISED_F16, FINITE_F16 -> decodeFinite((short[]) codes, from, values, to, count, unit());
            case BF16 -> decodeBf16((short[]) codes, from, values, to, count);
            case I8, U8 -> decodeBytes((byte[]) codes, from, values, to, count, this == U8 ? 0xff : -1);
            case ANY_F16 -> {
                for (int i = 0; i < count; i++) {
                    values[to + i] = HalfFloats.fromF16(((short[]) codes)[from + i]);
                }
            }
        }
    }

    /** Returns the f16 that a raised one stands for. */
    static short lowered(short code) {
        int magnitude = code & (SIGN - 1);
        return (short)
                (magnitude >= SMALLEST_NORMAL + RAISE
                        ? code - RAISE
                        : (code & SIGN) | (int) (Float.intBitsToFloat(magnitude << F16_SHIFT) * 0x1p126f));
    }

    private static WeightCode encodeF16(short[] elements, int from, int to) {
        int largest = 0;
        for (int i = from; i < to; i++) {
            largest = Math.max(largest, elements[i] & (SIGN - 1));
        }
        if (largest + RAISE >= SIGN) {
            return largest < INFINITY ? FINITE_F16 : ANY_F16;
        }
        for (int i = from; i < to; i++) {
            int magnitude = elements[i] & (SIGN - 1);
            elements[i] = (short)
                    (magnitude >= SMALLEST_NORMAL
                            ? elements[i] + RAISE
                            : (elements[i] & SIGN) | (Float.floatToRawIntBits(magnitude * 0x1p-126f) >> F16_SHIFT));
        }
        return RAISED_F16;
    }

    private static void decodeFinite(short[] codes, int from, float[] values, int to, int count, float unit) {
        for (int i = 0; i < count; i++) {
            values[to + i] = Float.intBitsToFloat((codes[from + i] << F16_SHIFT) & F16_MASK) * unit;
        }
    }

    private static void decodeBf16(short[] codes, int from, float[] values, int to, int count) {
        for (int i = 0; i < count; i++) {
            values[to + i] = Float.intBitsToFloat(codes[from + i] << Short.SIZE);
        }
    }

    private static void decodeBytes(byte[] codes, int from, float[] values, int to, int count, int mask) {
        for (int i = 0; i < count; i++) {
            values[to + i] = (float) (codes[from + i] & mask);
        }
    }
}
