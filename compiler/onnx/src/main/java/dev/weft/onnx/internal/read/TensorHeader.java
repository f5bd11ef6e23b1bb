package dev.weft.onnx.internal.read;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.HeapBudget;
import java.util.List;

/**
 * What a tensor claims to be.
 *
 * @param fourBit whether the file has two elements in each byte, the first in its low bits
 */
record TensorHeader(String name, DType dtype, List<Long> dims, boolean fourBit) {
    private static final int NIBBLE = 4;

    /** Returns its size in the file. */
    long bytes() {
        long unpacked = HeapBudget.bytes(dtype, shape());
        return fourBit ? unpacked - unpacked / 2 : unpacked;
    }

    void requireBytes(long held) {
        if (held != bytes()) {
            throw new InvalidInputException(this + " needs " + HeapBudget.describe(bytes()) + ", but the file holds "
                    + HeapBudget.describe(held));
        }
    }

    NdArray wrap(Object storage) {
        return fourBit ? unpacked((byte[]) storage) : NdArray.of(dtype, storage, shape());
    }

    private NdArray unpacked(byte[] pairs) {
        NdArray array = HeapBudget.allocate(dtype, shape(), toString());
        byte[] elements = (byte[]) array.data();
        int mask = dtype.isUnsigned() ? 0xf : -1;
        for (int i = 0; i < elements.length; i++) {
            int atTop = pairs[i >> 1] << (Integer.SIZE - NIBBLE - (i & 1) * NIBBLE);
            elements[i] = (byte) ((atTop >> (Integer.SIZE - NIBBLE)) & mask);
        }
        return array;
    }

    private long[] shape() {
        long[] shape = new long[dims.size()];
        for (int axis = 0; axis < shape.length; axis++) {
            shape[axis] = dims.get(axis);
        }
        return shape;
    }

    @Override
    public String toString() {
        return "tensor " + (name.isEmpty() ? "" : "'" + name + "' ") + "of type " + dtype + dims;
    }
}
