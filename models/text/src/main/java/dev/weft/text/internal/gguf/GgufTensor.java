package dev.weft.text.internal.gguf;

import dev.weft.array.BlockFormat;
import dev.weft.array.NdArray;
import dev.weft.array.QuantisedArray;
import dev.weft.array.QuantisedArrays;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** Where a tensor lies in a GGUF file. Its shape is row-major, which is the reverse of the file's order. */
public record GgufTensor(String name, GgufType type, List<Long> shape, Path file, long position) {
    private static final int BYTES_AT_ONCE = 1 << 16;

    public long bytes() {
        return type.bytes(shape.stream().reduce(1L, Math::multiplyExact));
    }

    /** Reserves room for a tensor of blocks among others. */
    public QuantisedArrays.Reservation reserveIn(QuantisedArrays arrays) {
        return arrays.reserve(Objects.requireNonNull(type.blocks()), lengths());
    }

    public QuantisedArray readBlocks(QuantisedArrays.Reservation room) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            return room.read(channel, position);
        }
    }

    /** Rounds a tensor of floats to a block format as it is read. */
    public QuantisedArray quantise(BlockFormat format) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            return QuantisedArray.quantise(format, type.dtype(), channel, position, lengths());
        }
    }

    public NdArray readFloats() throws IOException {
        NdArray array = NdArray.zeros(type.dtype(), lengths());
        int size = type.dtype().bytes();
        ByteBuffer buffer = ByteBuffer.allocate(BYTES_AT_ONCE).order(ByteOrder.LITTLE_ENDIAN);
        try (FileChannel channel = FileChannel.open(file)) {
            for (int done = 0; done < array.size(); ) {
                int count = (int) Math.min(array.size() - done, BYTES_AT_ONCE / size);
                fill(buffer.clear().limit(count * size), channel, position + (long) done * size);
                if (array.data() instanceof float[] floats) {
                    buffer.flip().asFloatBuffer().get(floats, done, count);
                } else {
                    buffer.flip().asShortBuffer().get((short[]) array.data(), done, count);
                }
                done += count;
            }
        }
        return array;
    }

    /** Fills what remains of a buffer with the bytes from a position on. */
    static void fill(ByteBuffer buffer, FileChannel channel, long position) throws IOException {
        long origin = position - buffer.position();
        while (buffer.hasRemaining()) {
            if (channel.read(buffer, origin + buffer.position()) < 0) {
                throw new EOFException("the GGUF file became shorter while it was read");
            }
        }
    }

    private long[] lengths() {
        return shape.stream().mapToLong(Long::longValue).toArray();
    }
}
