package dev.weft.onnx.internal.read;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.Elements;
import dev.weft.internal.io.HeapBudget;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.model.ModelLimits;
import dev.weft.onnx.internal.model.Weight;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses a {@code TensorProto}. In a file the bulk data is only located, and {@link WeightLoader} reads it later. */
final class TensorParser {
    private static final int EXTERNAL = 1;

    /** A stream has no length to hold a claim against, so this share of the bytes must arrive before allocation. */
    private static final int PROOF_DIVISOR = 8;

    private final Wire wire;
    private final WeightLoader weights;

    /** The fields of one tensor, which may come in any order. */
    private static final class Fields {
        final List<Long> dims = new ArrayList<>();
        final Map<String, String> external = new HashMap<>();
        final List<String> texts = new ArrayList<>();
        String name = "";
        long code;
        boolean isExternal;
        int rawOffset = -1;
        int rawLength;
        DType streamedAs = DType.U8;

        @Nullable
        Object streamed;

        long[] bits = new long[0];
        int bitCount;
    }

    TensorParser(Wire wire, WeightLoader weights) {
        this.wire = wire;
        this.weights = weights;
    }

    Weight tensor() throws IOException {
        Fields fields = new Fields();
        while (wire.next()) {
            field(fields);
        }
        if (fields.code == ElementTypes.STRING) {
            long[] shape = fields.dims.stream().mapToLong(Long::longValue).toArray();
            return Weight.ofTexts(fields.name, NdArray.of(fields.texts.toArray(String[]::new), shape));
        }
        if (!ElementTypes.isSupported(fields.code)) {
            return Weight.unsupported(fields.name, ElementTypes.describeUnsupported(fields.code));
        }
        Weight weight = Weight.ofType(fields.name, fields.code);
        supply(
                weight,
                new TensorHeader(
                        fields.name, ElementTypes.of(fields.code), fields.dims, ElementTypes.isFourBit(fields.code)),
                fields);
        return weight;
    }

    private void field(Fields fields) throws IOException {
        // Packed floats and doubles are laid out exactly as raw data is.
        int field = wire.field();
        if (field == 9 || ((field == 4 || field == 10) && wire.isLengthDelimited())) {
            rawData(fields);
            return;
        }
        switch (field) {
            case 1 ->
                wire.integers(dim -> {
                    fields.dims.add(dim);
                    ModelLimits.require(fields.dims.size(), ModelLimits.RANK, "axes");
                });
            case 2 -> fields.code = wire.integer();
            case 4 -> wire.floatBits(bits -> append(fields, bits));
            case 5, 7, 11 -> wire.integers(bits -> append(fields, bits));
            case 6 -> fields.texts.add(wire.text());
            case 8 -> fields.name = wire.text();
            case 10 -> wire.doubleBits(bits -> append(fields, bits));
            case 13 -> fields.external.putAll(wire.message(this::entry));
            case 14 -> fields.isExternal = wire.integer() == EXTERNAL;
            default -> wire.skip();
        }
    }

    private void rawData(Fields fields) throws IOException {
        int length = wire.length();
        if (length == 0) {
            return;
        }
        if (fields.rawOffset >= 0) {
            throw wire.malformed("a tensor holds its data twice");
        }
        fields.rawOffset = wire.position();
        fields.rawLength = length;
        if (weights.canRevisitModel()) {
            wire.skipBytes(length);
            return;
        }
        fields.streamedAs = ElementTypes.isSupported(fields.code) ? ElementTypes.of(fields.code) : DType.U8;
        fields.streamed = stream(fields.streamedAs, length);
    }

    private Object stream(DType type, int length) throws IOException {
        HeapBudget.require(length / PROOF_DIVISOR, "the start of a tensor that claims " + HeapBudget.describe(length));
        Deque<byte[]> arrived = new ArrayDeque<>();
        for (int count = 0; count < length / PROOF_DIVISOR; count += TensorData.CHUNK_BYTES) {
            arrived.add(wire.bytes(Math.min(TensorData.CHUNK_BYTES, length - count)));
        }
        return TensorData.read(
                type, length, count -> ByteBuffer.wrap(arrived.isEmpty() ? wire.bytes(count) : arrived.pop()));
    }

    private static void append(Fields fields, long bits) {
        if (fields.bitCount == fields.bits.length) {
            int capacity = (int) Math.min(Elements.MAX_ARRAY_LENGTH, 8 + fields.bitCount * 3L / 2);
            fields.bits = Arrays.copyOf(fields.bits, capacity);
        }
        fields.bits[fields.bitCount++] = bits;
    }

    private Map<String, String> entry() throws IOException {
        String key = "";
        String value = "";
        while (wire.next()) {
            switch (wire.field()) {
                case 1 -> key = wire.text();
                case 2 -> value = wire.text();
                default -> wire.skip();
            }
        }
        return Map.of(key, value);
    }

    private void supply(Weight weight, TensorHeader header, Fields fields) throws IOException {
        if (fields.isExternal) {
            weights.deferExternal(weight, header, fields.external);
        } else if (fields.rawOffset < 0) {
            header.requireBytes(
                    (long) fields.bitCount * header.dtype().realType().bytes());
            weights.supply(weight, header.wrap(TensorData.fromBits(header.dtype(), fields.bits, fields.bitCount)));
        } else {
            header.requireBytes(fields.rawLength);
            if (fields.streamed == null) {
                weights.deferInternal(weight, header, fields.rawOffset);
            } else {
                weights.supply(weight, header.wrap(retyped(fields.streamed, fields.streamedAs, header)));
            }
        }
    }

    /** Decodes data that arrived before its type was known. */
    private Object retyped(Object storage, DType storedAs, TensorHeader header) throws IOException {
        if (storedAs == header.dtype()) {
            return storage;
        }
        if (!(storage instanceof byte[] bytes)) {
            throw wire.malformed("a tensor has two types");
        }
        ByteBuffer whole = ByteBuffer.wrap(bytes);
        return TensorData.read(header.dtype(), bytes.length, count -> {
            ByteBuffer chunk = whole.slice();
            whole.position(whole.position() + count);
            return chunk;
        });
    }
}
