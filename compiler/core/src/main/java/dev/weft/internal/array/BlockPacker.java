package dev.weft.internal.array;

import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;

import dev.weft.error.InsufficientMemoryException;
import dev.weft.error.InvalidInputException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;

/** Fills a {@link BlockLayout} on all processors. Each reads, recodes and interleaves one panel at a time, within its cache. */
public final class BlockPacker {
    /** Buffers of this size are kept, two for each thread that packs at once. Those of a larger panel are garbage afterwards. */
    private static final int KEPT_BYTES = 1 << 20;

    private static final int PIECE_BYTES = 1 << 16;

    /** Streams are read and written eight bytes at a time, and so a little past their ends. */
    private static final int SLACK = Long.BYTES;

    /** Not thread-locals: newer JDKs clear those of the common pool, and a direct buffer lingers until a collection. */
    private static final Queue<ByteBuffer> IDLE = new ConcurrentLinkedQueue<>();

    /** The bytes that a weight is made from. Many threads read them at once. */
    @FunctionalInterface
    public interface Source {
        /** Fills a little-endian buffer, from its start to its limit, with the bytes from an offset on. */
        void read(long offset, ByteBuffer target) throws IOException;
    }

    /** A source that one thread must read, from its start to its end. */
    @FunctionalInterface
    public interface OrderedSource extends Source {
        /** Reads a stream, and names the subject if that ends too soon. */
        static OrderedSource of(InputStream in, String subject) {
            byte[] piece = new byte[PIECE_BYTES];
            return (offset, target) -> {
                while (target.hasRemaining()) {
                    int count = in.read(piece, 0, Math.min(piece.length, target.remaining()));
                    if (count < 0) {
                        throw new InvalidInputException("truncated: the file ends inside " + subject);
                    }
                    target.put(piece, 0, count);
                }
            };
        }
    }

    /** Turns so many groups of the source into their {@linkplain BlockScheme streams}. Both start at 0 and have no gaps. */
    @FunctionalInterface
    interface Recoder {
        void recode(ByteBuffer input, ByteBuffer streams, int groups);
    }

    private BlockPacker() {}

    /** Packs a source that has the rows' streams. A failure to read is an {@link UncheckedIOException}. */
    public static PackedBlocks packStreams(BlockLayout layout, Source streams) {
        int groupBytes = layout.scheme().groupBytes();
        return pack(
                WordSlab.Place.alone(layout),
                streams,
                groupBytes,
                (input, output, groups) -> output.put(0, input, 0, groups * groupBytes));
    }

    /** Packs a source in which a group takes so many bytes. A failure to read is an {@link UncheckedIOException}. */
    static PackedBlocks pack(WordSlab.Place place, Source source, int groupBytes, Recoder recoder) {
        BlockLayout layout = place.layout();
        long rowBytes = (long) layout.rowGroups() * groupBytes;
        try {
            int[] words = place.slab().words();
            IntStream panels = IntStream.range(0, layout.panels());
            (source instanceof OrderedSource ? panels : panels.parallel()).forEach(panel -> {
                int rows = Math.min(PANEL_ROWS, layout.rows() - panel * PANEL_ROWS);
                ByteBuffer input = buffer(rows * rowBytes);
                ByteBuffer streams = buffer((long) PANEL_ROWS * layout.rowBytes() + SLACK);
                try {
                    source.read(panel * rowBytes * PANEL_ROWS, input);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                recoder.recode(input, streams, rows * layout.rowGroups());
                for (int at = rows * layout.rowBytes(); at < PANEL_ROWS * layout.rowBytes(); at += Long.BYTES) {
                    streams.putLong(at, 0);
                }
                interleave(streams, layout.rowBytes(), words, place.start() + layout.groupStart(panel, 0));
                keep(input);
                keep(streams);
            });
            return new PackedBlocks(layout, words, place.start());
        } catch (OutOfMemoryError e) {
            throw new InsufficientMemoryException(
                    "the heap has no room for a quantised weight of " + layout.bytes() + " bytes. Raise -Xmx.", e);
        }
    }

    private static void interleave(ByteBuffer streams, int rowBytes, int[] words, int start) {
        int done = 0;
        for (; done + Long.BYTES <= rowBytes; done += Long.BYTES) {
            interleaveFourLines(streams, done, rowBytes, words, start + done / Short.BYTES * LINE_INTS);
        }
        for (; done < rowBytes; done += Short.BYTES) {
            for (int i = 0; i < LINE_INTS; i++) {
                words[start + done / Short.BYTES * LINE_INTS + i] = streams.getChar(done + i * rowBytes)
                        | (streams.getChar(done + (i + LINE_INTS) * rowBytes) << Short.SIZE);
            }
        }
    }

    private static void interleaveFourLines(ByteBuffer streams, int from, int rowBytes, int[] words, int at) {
        long lowHalves = 0x0000_ffff_0000_ffffL;
        for (int i = 0; i < LINE_INTS; i++) {
            long low = streams.getLong(from + i * rowBytes);
            long high = streams.getLong(from + (i + LINE_INTS) * rowBytes);
            long even = (low & lowHalves) | ((high & lowHalves) << Short.SIZE);
            long odd = ((low >>> Short.SIZE) & lowHalves) | (high & ~lowHalves);
            words[at + i] = (int) even;
            words[at + i + LINE_INTS] = (int) odd;
            words[at + i + 2 * LINE_INTS] = (int) (even >>> Integer.SIZE);
            words[at + i + 3 * LINE_INTS] = (int) (odd >>> Integer.SIZE);
        }
    }

    private static ByteBuffer buffer(long bytes) {
        // A length that no buffer can have ends in the same error as one that the heap has no room for.
        int length = (int) Math.min(bytes, Integer.MAX_VALUE);
        ByteBuffer buffer = length <= KEPT_BYTES ? keptBuffer() : ByteBuffer.allocate(length);
        return buffer.clear().limit(length).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A channel fills a direct buffer with no copy on the way. */
    private static ByteBuffer keptBuffer() {
        ByteBuffer idle = IDLE.poll();
        return idle != null ? idle : ByteBuffer.allocateDirect(KEPT_BYTES);
    }

    private static void keep(ByteBuffer buffer) {
        if (buffer.isDirect()) {
            IDLE.add(buffer);
        }
    }
}
