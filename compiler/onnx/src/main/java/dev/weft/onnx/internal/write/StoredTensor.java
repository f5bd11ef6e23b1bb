package dev.weft.onnx.internal.write;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.io.AtomicFile;
import dev.weft.internal.io.RawArrays;
import dev.weft.onnx.internal.model.ElementTypes;
import java.util.function.Supplier;

/**
 * An initialiser, or a tensor in an attribute.
 *
 * @param name the name that it should have, or nothing
 * @param elementType ONNX's number for it
 * @param contents writes so many bytes of elements, in little-endian order
 */
public record StoredTensor(String name, long elementType, long[] shape, long bytes, AtomicFile.Contents contents) {
    public static StoredTensor of(NdArray value) {
        return of("", TensorType.of(value), () -> value);
    }

    /** Fetches the elements only as they are written, so that packed weights are unpacked one at a time. */
    public static StoredTensor of(String name, TensorType type, Supplier<NdArray> value) {
        return new StoredTensor(
                name,
                ElementTypes.codeOf(type.dtype()),
                type.evaluate(symbol -> 0),
                type.count().constant() * type.dtype().bytes(),
                out -> RawArrays.write(out, value.get()));
    }
}
