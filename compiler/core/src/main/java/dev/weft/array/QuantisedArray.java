package dev.weft.array;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.Internal;
import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.array.BlockPacker;
import dev.weft.internal.array.BlockQuantiser;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.array.ConstantData;
import dev.weft.internal.array.Elements;
import dev.weft.internal.array.GgufBlocks;
import dev.weft.internal.array.PackedBlocks;
import dev.weft.internal.array.WordSlab;
import dev.weft.internal.number.ElementBytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;

/**
 * An immutable {@code f32} weight that is stored in a {@link BlockFormat}, and means its dequantised values. It takes as
 * much heap as its blocks do in a file, however many graphs and programs use it.
 *
 * <p>Blocks run along the last axis, so a layer's matrix has the shape {@code [outputs, inputs]}.
 */
@SuppressWarnings("InvalidBlockTag") // Javadoc allows @hidden on methods, but Error Prone does not.
public final class QuantisedArray {
    private final BlockFormat format;
    private final long[] shape;
    private final PackedBlocks blocks;
    private final ConstantData data;

    private QuantisedArray(BlockFormat format, long[] shape, PackedBlocks blocks) {
        this.format = format;
        this.shape = shape.clone();
        this.blocks = blocks;
        this.data = new ConstantData(blocks);
    }

    /** Copies blocks as GGUF stores them: all that remains of the buffer, whose position stays as it is. */
    public static QuantisedArray of(BlockFormat format, ByteBuffer blocks, long... shape) {
        BlockLayout layout = layout(format, shape);
        if (blocks.remaining() != layout.bytes()) {
            throw new InvalidInputException(
                    describe(format, shape) + " takes " + layout.bytes() + " bytes, not " + blocks.remaining());
        }
        BlockPacker.Source source =
                (offset, target) -> target.put(blocks.slice(blocks.position() + (int) offset, target.remaining()));
        return new QuantisedArray(format, shape, GgufBlocks.of(format).pack(WordSlab.Place.alone(layout), source));
    }

    /**
     * Reads blocks as GGUF stores them, on all processors and with no second copy. The channel's own position stays as it
     * is, so several threads may read from one channel.
     */
    public static QuantisedArray read(BlockFormat format, FileChannel file, long position, long... shape)
            throws IOException {
        return read(format, file, position, shape, WordSlab.Place.alone(layout(format, shape)));
    }

    static QuantisedArray read(BlockFormat format, FileChannel file, long position, long[] shape, WordSlab.Place place)
            throws IOException {
        return pack(format, shape, place, source(file, position, place.layout().bytes(), describe(format, shape)));
    }

    /** Reads blocks as GGUF stores them from a stream, with no second copy. The stream stays open, just after them. */
    public static QuantisedArray read(BlockFormat format, InputStream in, long... shape) throws IOException {
        return pack(
                format,
                shape,
                WordSlab.Place.alone(layout(format, shape)),
                BlockPacker.OrderedSource.of(in, describe(format, shape)));
    }

    private static QuantisedArray pack(
            BlockFormat format, long[] shape, WordSlab.Place place, BlockPacker.Source source) throws IOException {
        try {
            return new QuantisedArray(format, shape, GgufBlocks.of(format).pack(place, source));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Rounds {@code f32}, {@code f16} or {@code bf16} values, which must be finite, to a format. */
    public static QuantisedArray quantise(BlockFormat format, NdArray values) {
        DType dtype = values.dtype();
        BlockLayout layout = layout(format, values.shape());
        BlockPacker.Source source = (offset, target) -> ElementBytes.encode(
                target, values.data(), (int) (offset / dtype.bytes()), target.remaining() / dtype.bytes());
        return new QuantisedArray(format, values.shape(), BlockQuantiser.pack(layout, dtype, source));
    }

    /** Rounds a file's little-endian {@code f32}, {@code f16} or {@code bf16} values as it reads them, a few rows at a time. */
    public static QuantisedArray quantise(
            BlockFormat format, DType dtype, FileChannel file, long position, long... shape) throws IOException {
        BlockLayout layout = layout(format, shape);
        BlockPacker.Source source =
                source(file, position, (long) layout.length() * dtype.bytes(), dtype + Arrays.toString(shape));
        try {
            return new QuantisedArray(format, shape, BlockQuantiser.pack(layout, dtype, source));
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    /** Returns the format. */
    public BlockFormat format() {
        return format;
    }

    /** Returns a copy of the shape. */
    public long[] shape() {
        return shape.clone();
    }

    /** Returns what the weight takes on the heap. */
    public long heapBytes() {
        return blocks.heapBytes();
    }

    /** Returns the values in a new {@code f32} array. */
    public NdArray dequantise() {
        return NdArray.of(DType.F32, data.read(), shape);
    }

    /** Returns the blocks as GGUF stores them. */
    public byte[] toBytes() {
        return GgufBlocks.of(format).unpack(blocks);
    }

    /**
     * Returns the elements as graphs hold them.
     *
     * @hidden
     */
    @Internal
    public ConstantData data() {
        return data;
    }

    @Override
    public String toString() {
        return describe(format, shape);
    }

    private static String describe(BlockFormat format, long[] shape) {
        return format + Arrays.toString(shape);
    }

    static BlockLayout layout(BlockFormat format, long[] shape) {
        String subject = describe(format, shape);
        if (shape.length == 0 || Arrays.stream(shape).anyMatch(length -> length < 1)) {
            throw new InvalidInputException(subject + ": a quantised array needs an axis, and values along each");
        }
        long depth = shape[shape.length - 1];
        if (depth % format.blockLength() != 0) {
            throw new InvalidInputException(subject + ": the last axis must be a multiple of " + format.blockLength()
                    + ". Use a format with shorter blocks, or keep the weight as floats.");
        }
        double count = Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b);
        BlockScheme scheme = GgufBlocks.of(format).scheme();
        if (!BlockLayout.fits(scheme, count, depth)) {
            throw new InvalidInputException(subject + " exceeds the " + Elements.MAX_ARRAY_LENGTH
                    + " values or bytes of one array. Divide it into several weights.");
        }
        return BlockLayout.of(scheme, (int) ((long) count / depth), (int) depth);
    }

    private static BlockPacker.Source source(FileChannel file, long position, long bytes, String subject)
            throws IOException {
        if (position < 0 || bytes > file.size() - position) {
            throw new InvalidInputException("truncated or damaged: " + subject + " needs " + bytes
                    + " bytes from position " + position + ", but the file has " + file.size());
        }
        return (offset, target) -> {
            while (target.hasRemaining()) {
                if (file.read(target, position + offset + target.position()) < 0) {
                    throw new InvalidInputException("truncated: the file ends inside " + subject);
                }
            }
        };
    }
}
