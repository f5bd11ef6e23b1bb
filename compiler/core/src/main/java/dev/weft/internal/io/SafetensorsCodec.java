package dev.weft.internal.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The safetensors format: the length of a JSON header, that header, and every array's little-endian bytes. */
public final class SafetensorsCodec {
    private static final String METADATA = "__metadata__";

    private SafetensorsCodec() {}

    /** What a file holds, in the header's order. */
    public record Decoded<T>(Map<String, T> arrays, Map<String, String> metadata) {}

    /** One array of a file, with its offsets from the end of the header. */
    public record Slot(String name, DType dtype, long[] shape, long begin, long end) {}

    /** Takes all the bytes of a slot from a source that stands at their start. */
    @FunctionalInterface
    public interface SlotReader<T> {
        T read(Slot slot, Map<String, String> metadata) throws IOException;
    }

    /** An array whose elements are asked for only when it is their turn, so that packed weights are never all unpacked at once. */
    public record Pending(DType dtype, long[] shape, Supplier<NdArray> elements) {}

    /** The slots in the header's order, and the number of bytes that precede their data. */
    public record Header(List<Slot> slots, Map<String, String> metadata, long bytes) {
        private List<Slot> stored() {
            return slots.stream()
                    .sorted(Comparator.comparingLong(Slot::begin).thenComparingLong(Slot::end))
                    .toList();
        }

        private long dataBytes() {
            return slots.stream().mapToLong(Slot::end).max().orElse(0);
        }
    }

    public static Decoded<NdArray> read(ByteSource source) throws IOException {
        return read(source, (slot, metadata) -> readNext(source, slot));
    }

    /** Has a reader take one array after another from the source, and holds only what that returns. */
    public static <T> Decoded<T> read(ByteSource source, SlotReader<T> reader) throws IOException {
        Header header = readHeader(source);
        Map<String, T> read = HeapBudget.spend(header.dataBytes(), "the data", () -> readArrays(header, reader));
        Map<String, T> arrays = new LinkedHashMap<>();
        header.slots().forEach(slot -> arrays.put(slot.name(), read.get(slot.name())));
        return new Decoded<>(Collections.unmodifiableMap(arrays), header.metadata());
    }

    /** Reads the header, and checks that the arrays fill what follows it. */
    public static Header readHeader(ByteSource source) throws IOException {
        long length = source.readLittleEndian(Long.BYTES, "the header");
        if (length < 0 || length > Limits.MAX_SAFETENSORS_HEADER_BYTES) {
            throw new InvalidInputException(
                    "damaged or not a safetensors file: the header claims " + Long.toUnsignedString(length)
                            + " bytes, and the limit is " + Limits.MAX_SAFETENSORS_HEADER_BYTES);
        }
        Map<String, String> metadata = new LinkedHashMap<>();
        List<Slot> slots = new ArrayList<>();
        Json.parse(source.readBytes(length, "the header"), "the header")
                .members()
                .forEach((name, entry) -> {
                    if (name.equals(METADATA)) {
                        entry.members().forEach((key, value) -> metadata.put(key, value.asString()));
                    } else {
                        slots.add(slot(name, entry));
                    }
                });
        Header header = new Header(slots, Collections.unmodifiableMap(metadata), Long.BYTES + length);
        checkContiguous(header.stored());
        source.expect(header.dataBytes(), "the data");
        return header;
    }

    /** Reads one array from a source that stands at the start of its file. */
    public static NdArray readOne(ByteSource source, Header header, Slot slot) throws IOException {
        source.skip(header.bytes() + slot.begin(), "the data");
        return readNext(source, slot);
    }

    public static void write(OutputStream out, Map<String, NdArray> arrays, Map<String, String> metadata)
            throws IOException {
        Map<String, Pending> tensors = new LinkedHashMap<>();
        arrays.forEach((name, array) -> tensors.put(name, new Pending(array.dtype(), array.shape(), () -> array)));
        writePending(out, tensors, metadata);
    }

    public static void writePending(OutputStream out, Map<String, Pending> arrays, Map<String, String> metadata)
            throws IOException {
        Map<String, Object> header = new LinkedHashMap<>();
        if (!metadata.isEmpty()) {
            header.put(METADATA, new TreeMap<>(metadata));
        }
        // The header keeps the caller's order. The data goes widest first, which aligns every array without gaps.
        arrays.keySet().forEach(name -> header.put(name, Map.of()));
        List<Map.Entry<String, Pending>> stored = arrays.entrySet().stream()
                .sorted(Comparator.comparingInt(
                        entry -> -entry.getValue().dtype().bytes()))
                .toList();
        long offset = 0;
        for (Map.Entry<String, Pending> entry : stored) {
            header.put(entry.getKey(), describe(entry.getKey(), entry.getValue(), offset));
            offset +=
                    HeapBudget.bytes(entry.getValue().dtype(), entry.getValue().shape());
        }
        byte[] json = Json.compact(header);
        int padding = Math.floorMod(-json.length, Long.BYTES);
        RawArrays.writeLittleEndian(out, (long) json.length + padding, Long.BYTES);
        out.write(json);
        out.write(" ".repeat(padding).getBytes(StandardCharsets.US_ASCII));
        for (Map.Entry<String, Pending> entry : stored) {
            RawArrays.write(out, entry.getValue().elements().get());
        }
    }

    private static <T> Map<String, T> readArrays(Header header, SlotReader<T> reader) throws IOException {
        Map<String, T> arrays = new HashMap<>();
        for (Slot slot : header.stored()) {
            arrays.put(slot.name(), reader.read(slot, header.metadata()));
        }
        return arrays;
    }

    /** Reads an array from a source that stands at its start. */
    public static NdArray readNext(ByteSource source, Slot slot) throws IOException {
        String what = "the array " + Text.quote(slot.name());
        return RawArrays.read(source, slot.dtype(), slot.shape(), ByteOrder.LITTLE_ENDIAN, what);
    }

    private static Slot slot(String name, JsonValue entry) {
        try {
            DType dtype = entry.get("dtype").asEnum(DType.class);
            long[] shape = entry.get("shape").asLongs();
            long[] offsets = entry.get("data_offsets").asLongs();
            long bytes = HeapBudget.bytes(dtype, shape);
            if (offsets.length != 2 || offsets[0] < 0 || offsets[1] < 0 || offsets[1] - offsets[0] != bytes) {
                throw new InvalidInputException(dtype + Arrays.toString(shape) + " takes " + HeapBudget.describe(bytes)
                        + ", which its 'data_offsets' do not span");
            }
            return new Slot(name, dtype, shape, offsets[0], offsets[1]);
        } catch (InvalidInputException e) {
            throw new InvalidInputException("array " + Text.quote(name) + ": " + e.getMessage(), e);
        }
    }

    /** The format requires the arrays to cover the data exactly once. */
    private static void checkContiguous(List<Slot> stored) {
        long end = 0;
        for (Slot slot : stored) {
            if (slot.begin() != end) {
                throw new InvalidInputException("array " + Text.quote(slot.name()) + " starts at offset " + slot.begin()
                        + (slot.begin() < end ? " and overlaps another" : " and leaves a gap after " + end));
            }
            end = slot.end();
        }
    }

    private static Map<String, Object> describe(String name, Pending array, long offset) {
        if (name.equals(METADATA) || array.dtype() == DType.C128) {
            throw new InvalidInputException(
                    "safetensors cannot hold the " + array.dtype() + " array " + Text.quote(name) + ". Use .npz.");
        }
        long bytes = HeapBudget.bytes(array.dtype(), array.shape());
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("dtype", array.dtype().name());
        entry.put("shape", Arrays.stream(array.shape()).boxed().toList());
        entry.put("data_offsets", List.of(offset, offset + bytes));
        return entry;
    }
}
