package dev.weft.internal.io;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.Elements;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Fills an array with real values, declining those that its type cannot hold. */
public final class CheckedStore {
    /** Beyond this many digits before the point, no integer type holds a number. */
    private static final int MAX_INTEGER_DIGITS = 20;

    private final NdArray array;
    private final DType dtype;

    public CheckedStore(NdArray array) {
        this.array = array;
        this.dtype = array.dtype();
    }

    /** Stores a number as Java writes it, unless it overflows a float type or is not one of an integer type's values. */
    public boolean putNumber(int position, String number) {
        boolean finite = !number.endsWith("Infinity") && !number.endsWith("NaN");
        if (!dtype.realType().isFloat()) {
            return finite && putInteger(position, new BigDecimal(number).stripTrailingZeros());
        }
        // Going through a double would round an f32 twice.
        double value = dtype.realType() == DType.F32
                ? NumberInput.parseFloat(number, /* useFastParser= */ true)
                : NumberInput.parseDouble(number, /* useFastParser= */ true);
        return Double.isFinite(value) == finite && putRounded(position, value);
    }

    private boolean putInteger(int position, BigDecimal number) {
        if (number.scale() > 0 || number.precision() - number.scale() > MAX_INTEGER_DIGITS) {
            return false;
        }
        BigInteger value = number.toBigInteger();
        boolean unsigned = value.signum() >= 0;
        return value.bitLength() <= (unsigned ? Long.SIZE : Long.SIZE - 1)
                && putExact(position, value.longValue(), unsigned);
    }

    /** Stores a value unless it overflows a float type, or is not one of an integer type's values. */
    public boolean putRounded(int position, double value) {
        if (!dtype.realType().isFloat()) {
            boolean high = value >= 0x1p63;
            return value == Math.rint(value)
                    && value >= -0x1p63
                    && value < 0x1p64
                    && putExact(position, high ? (long) (value - 0x1p64) : (long) value, high);
        }
        Elements.setDouble(dtype, array.data(), dtype.isComplex() ? 2 * position : position, value);
        return Double.isInfinite(value) == Double.isInfinite(array.getDouble(position));
    }

    /**
     * Stores an integer if the type holds it exactly.
     *
     * @param unsigned whether the top bit stands for 2^63 rather than a sign
     */
    public boolean putExact(int position, long value, boolean unsigned) {
        boolean high = unsigned && value < 0;
        if (dtype.realType().isFloat()) {
            long magnitude = high ? value : Math.abs(value);
            int digits = Long.SIZE - Long.numberOfLeadingZeros(magnitude) - Long.numberOfTrailingZeros(magnitude);
            double exact = high ? 2.0 * (double) (value >>> 1) : (double) value;
            return digits <= 53 && putRounded(position, exact) && array.getDouble(position) == exact;
        }
        Elements.setLong(dtype, array.data(), position, value);
        return array.getLong(position) == value && (value >= 0 || high == (dtype == DType.U64));
    }
}
