package dev.weft.internal.array;

import dev.weft.array.DType;
import dev.weft.internal.number.HalfFloats;

/** Reads and writes single real elements of a storage array, converting as {@code cast} does. */
public final class Elements {
    /** The longest Java array that every JVM can allocate. */
    public static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    /** The low bits of a long that a double may have no room for. */
    private static final long LOW_BITS = (1L << 11) - 1;

    private Elements() {}

    public static double getDouble(DType type, Object data, int index) {
        return switch (type) {
            case F16 -> HalfFloats.fromF16(((short[]) data)[index]);
            case BF16 -> HalfFloats.fromBf16(((short[]) data)[index]);
            case F32, C64 -> ((float[]) data)[index];
            case F64, C128 -> ((double[]) data)[index];
            case U64 -> unsignedToDouble(((long[]) data)[index]);
            default -> (double) getLong(type, data, index);
        };
    }

    public static long getLong(DType type, Object data, int index) {
        return switch (type) {
            case BOOL -> ((boolean[]) data)[index] ? 1 : 0;
            case I8 -> ((byte[]) data)[index];
            case I16 -> ((short[]) data)[index];
            case I32 -> ((int[]) data)[index];
            case I64, U64 -> ((long[]) data)[index];
            case U8 -> Byte.toUnsignedLong(((byte[]) data)[index]);
            case U16 -> Short.toUnsignedLong(((short[]) data)[index]);
            case U32 -> Integer.toUnsignedLong(((int[]) data)[index]);
            case F16, BF16, F32, F64, C64, C128 -> (long) getDouble(type, data, index);
        };
    }

    public static void setDouble(DType type, Object data, int index, double value) {
        switch (type) {
            case BOOL -> ((boolean[]) data)[index] = value != 0;
            case F16 -> ((short[]) data)[index] = HalfFloats.toF16(value);
            case BF16 -> ((short[]) data)[index] = HalfFloats.toBf16(value);
            case F32, C64 -> ((float[]) data)[index] = (float) value;
            case F64, C128 -> ((double[]) data)[index] = value;
            default -> setLong(type, data, index, saturate(type, value));
        }
    }

    public static void setLong(DType type, Object data, int index, long value) {
        switch (type) {
            case BOOL -> ((boolean[]) data)[index] = value != 0;
            case I8, U8 -> ((byte[]) data)[index] = (byte) value;
            case I16, U16 -> ((short[]) data)[index] = (short) value;
            case I32, U32 -> ((int[]) data)[index] = (int) value;
            case I64, U64 -> ((long[]) data)[index] = value;
            case F32, C64 -> ((float[]) data)[index] = (float) value;
            default -> setDouble(type, data, index, (double) value);
        }
    }

    /** Returns a double that any narrower float rounds as it would round the integer itself. */
    public static double sticky(long value, boolean unsigned) {
        boolean negative = !unsigned && value < 0;
        long magnitude = negative ? -value : value;
        if (magnitude >>> 53 == 0) {
            return (double) value;
        }
        double folded = (double) ((magnitude >>> 11) | ((magnitude & LOW_BITS) == 0 ? 0 : 1)) * 0x1p11;
        return negative ? -folded : folded;
    }

    private static long saturate(DType type, double value) {
        if (type == DType.U64) {
            return value >= 0x1p63 ? (long) (value - 0x1p63) + Long.MIN_VALUE : Math.max((long) value, 0);
        }
        long max = type.isUnsigned() ? (1L << type.bits()) - 1 : (1L << (type.bits() - 1)) - 1;
        long min = type.isUnsigned() ? 0 : -max - 1;
        return Math.min(Math.max((long) value, min), max);
    }

    private static double unsignedToDouble(long bits) {
        // Halving keeps the lowest bit, so that the conversion still rounds as if it saw every bit.
        return bits >= 0 ? (double) bits : (double) ((bits >>> 1) | (bits & 1)) * 2;
    }
}
