package dev.weft.internal.number;

/** Conversions for the two 16-bit float formats. Narrowing rounds once, to nearest even. */
public final class HalfFloats {
    private static final int F16_FRACTION_BITS = 10;
    private static final int F16_BIAS = 15;
    private static final int BF16_FRACTION_BITS = 7;
    private static final int BF16_BIAS = 127;

    private HalfFloats() {}

    /** Widens IEEE binary16 bits exactly. */
    public static float fromF16(short bits) {
        int sign = (bits & 0x8000) << 16;
        int magnitude = (bits & 0x7fff) << 13;
        if ((bits & 0x7c00) == 0x7c00) {
            return Float.intBitsToFloat(sign | 0x7f800000 | magnitude);
        }
        // The product moves the exponent from one bias to the other and normalises subnormals.
        return Float.intBitsToFloat(sign | magnitude) * 0x1p112f;
    }

    /** Widens bfloat16 bits exactly. */
    public static float fromBf16(short bits) {
        return Float.intBitsToFloat(bits << 16);
    }

    /** Returns the bits of the nearest IEEE binary16 value. */
    public static short toF16(double value) {
        return narrow(value, F16_FRACTION_BITS, F16_BIAS);
    }

    /** Returns the bits of the nearest bfloat16 value. */
    public static short toBf16(double value) {
        return narrow(value, BF16_FRACTION_BITS, BF16_BIAS);
    }

    private static short narrow(double value, int fractionBits, int bias) {
        int sign = Double.doubleToRawLongBits(value) < 0 ? 0x8000 : 0;
        int infinity = (2 * bias + 1) << fractionBits;
        if (Double.isNaN(value)) {
            return (short) (infinity | (1 << (fractionBits - 1)));
        }
        int exponent = Math.max(Math.getExponent(value), 1 - bias);
        if (exponent > bias) {
            return (short) (sign | infinity);
        }
        // The significand keeps its leading one, so a round-up carries into the exponent by itself.
        int significand = (int) Math.rint(Math.scalb(Math.abs(value), fractionBits - exponent));
        return (short) (sign | (((exponent + bias - 1) << fractionBits) + significand));
    }
}
