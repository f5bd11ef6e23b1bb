package dev.weft.cli.internal;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.lang.reflect.Array;

/**
 * Converts NumPy's default types to the one that a graph takes. Those types are rarely anyone's choice, whereas any
 * other mismatch more likely means the wrong file.
 */
final class InputConversion {
    private InputConversion() {}

    static NdArray convert(String name, NdArray array, DType target) {
        DType source = array.dtype();
        if (source == DType.C128 && target == DType.C64) {
            NdArray parts = convert(name, NdArray.of(DType.F64, array.data(), 2 * array.size()), DType.F32);
            return NdArray.of(target, parts.data(), array.shape());
        }
        if ((source != DType.F64 && source != DType.I64) || target.isComplex()) {
            throw new InvalidInputException("input '" + name + "' must be " + target + ", but the file holds " + source
                    + ". Save it as " + target + "; only f64 and i64 are converted.");
        }
        NdArray result = NdArray.zeros(target, array.shape());
        for (int i = 0; i < array.size(); i++) {
            NdArray element = source == DType.I64
                    ? NdArray.scalar(target, array.getLong(i))
                    : NdArray.scalar(target, array.getDouble(i));
            if (!fits(array, i, element)) {
                throw new InvalidInputException("input '" + name + "' must be " + target + ", but element " + i
                        + " of the file's " + source + " values is " + Array.get(array.data(), i)
                        + ", which does not fit");
            }
            System.arraycopy(element.data(), 0, result.data(), i, 1);
        }
        return result;
    }

    /** A float may round to a narrower float, short of overflow. Every other conversion must be exact. */
    private static boolean fits(NdArray array, int position, NdArray converted) {
        double result = converted.getDouble(0);
        if (array.dtype() == DType.F64) {
            double value = array.getDouble(position);
            if (converted.dtype().isFloat()) {
                return Double.isFinite(result) == Double.isFinite(value);
            }
            // The largest 64-bit integers equal the next power of two once they are doubles.
            return result == value && value < (converted.dtype() == DType.U64 ? 0x1p64 : 0x1p63);
        }
        long value = array.getLong(position);
        return converted.getLong(0) == value
                && result == (double) value
                && (!converted.dtype().isFloat() || result < 0x1p63);
    }
}
