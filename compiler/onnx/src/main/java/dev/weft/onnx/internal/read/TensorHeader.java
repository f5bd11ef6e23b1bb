package dev.weft.onnx.internal.read;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.io.Memory;
import java.util.List;

/** What a tensor claims to be. */
record TensorHeader(String name, DType dtype, List<Long> dims) {
    long bytes() {
        return Memory.bytes(dtype, shape());
    }

    void requireBytes(long held) {
        if (held != bytes()) {
            throw new InvalidInputException(
                    this + " needs " + Memory.describe(bytes()) + ", but the file holds " + Memory.describe(held));
        }
    }

    NdArray wrap(Object storage) {
        return NdArray.of(dtype, storage, shape());
    }

    private long[] shape() {
        return dims.stream().mapToLong(Long::longValue).toArray();
    }

    @Override
    public String toString() {
        return "tensor " + (name.isEmpty() ? "" : "'" + name + "' ") + "of type " + dtype + dims;
    }
}
