package dev.weft.internal.reference;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.Elements;
import dev.weft.internal.array.NdArrays;
import java.util.Arrays;

/** Conversions between element types. */
final class Casts {
    private Casts() {}

    static NdArray cast(NdArray x, DType target) {
        DType source = x.dtype();
        int count = (int) x.size();
        if (source == target) {
            return x;
        }
        if (source.isComplex() && target.isComplex()) {
            return NdArrays.ofDoubles(target, x.toDoubleArray(), x.shape());
        }
        if (Storage.isWhole(source) && Storage.isWhole(target)) {
            return NdArrays.ofLongs(target, x.toLongArray(), x.shape());
        }
        if (Storage.isWhole(target)) {
            double[] parts = x.toDoubleArray();
            int width = source.isComplex() ? 2 : 1;
            long[] whole = new long[count];
            for (int i = 0; i < count; i++) {
                boolean nonZero = parts[width * i] != 0 || parts[width * i + width - 1] != 0;
                whole[i] = target == DType.BOOL
                        ? (nonZero ? 1 : 0)
                        : NdArray.scalar(target, parts[width * i]).getLong(0);
            }
            return NdArrays.ofLongs(target, whole, x.shape());
        }
        int width = target.isComplex() ? 2 : 1;
        boolean roundsAgain = source.isInteger() && target.realType() != DType.F64;
        double[] values = new double[width * count];
        for (int i = 0; i < count; i++) {
            values[width * i] = roundsAgain ? Elements.sticky(x.getLong(i), source.isUnsigned()) : x.getDouble(i);
        }
        return NdArrays.ofDoubles(target, values, x.shape());
    }

    static NdArray bitcast(NdArray x, DType target) {
        if (x.dtype().storageType() == target.storageType()) {
            return NdArray.of(target, x.data(), x.shape());
        }
        NdArray result = NdArray.zeros(target, x.shape());
        if (x.data() instanceof float[] floats) {
            Arrays.setAll((int[]) result.data(), i -> Float.floatToRawIntBits(floats[i]));
        } else if (x.data() instanceof double[] doubles) {
            Arrays.setAll((long[]) result.data(), i -> Double.doubleToRawLongBits(doubles[i]));
        } else if (x.data() instanceof long[] longs) {
            Arrays.setAll((double[]) result.data(), i -> Double.longBitsToDouble(longs[i]));
        } else {
            float[] floats = (float[]) result.data();
            for (int i = 0; i < floats.length; i++) {
                floats[i] = Float.intBitsToFloat((int) x.getLong(i));
            }
        }
        return result;
    }
}
