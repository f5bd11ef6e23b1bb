package dev.weft.internal.array;

import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.array.BlockFormat;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Translates between one of GGUF's block formats and the {@linkplain BlockScheme stream} of a group, which has the same
 * size. GGUF keeps the low four bits of its codes apart from the others. A format is described by where those lie, in bits
 * from the start of a block.
 */
public final class GgufBlocks {
    private static final int LOW_BITS = 4;
    private static final int MINIMUM_BIT = WORD_BITS;
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
    private static final int F16_SIGN = 0x8000;

    /** Where the twelve bytes with the factors of Q4_K and Q5_K start. */
    private static final int PAIRED_FACTORS = 4;

    private static final GgufBlocks[] ALL =
            Arrays.stream(BlockFormat.values()).map(GgufBlocks::describe).toArray(GgufBlocks[]::new);

    private final BlockScheme scheme;

    /** For each code, where its low bits are, and where the others. */
    private final int[] lowBit;

    private final int[] highBit;

    private GgufBlocks(BlockScheme scheme, IntUnaryOperator lowBit, IntUnaryOperator highBit) {
        this.scheme = scheme;
        this.lowBit = IntStream.range(0, scheme.groupLength()).map(lowBit).toArray();
        this.highBit = IntStream.range(0, scheme.groupLength()).map(highBit).toArray();
    }

    public static GgufBlocks of(BlockFormat format) {
        return ALL[format.ordinal()];
    }

    /** Returns the format that has this scheme, if there is one. */
    public static Optional<BlockFormat> formatOf(BlockScheme scheme) {
        return Arrays.stream(BlockFormat.values())
                .filter(format -> of(format).scheme.equals(scheme))
                .findFirst();
    }

    private static GgufBlocks describe(BlockFormat format) {
        return switch (format) {
            case Q8_0 -> new GgufBlocks(BlockScheme.symmetric(8, 32, 1, 0), i -> 16 + 8 * i, i -> 20 + 8 * i);
            case Q4_0 -> new GgufBlocks(BlockScheme.symmetric(4, 32, 1, 0), planes(2, 16, 4), i -> 0);
            case Q4_1 -> new GgufBlocks(BlockScheme.withMinima(4, 32, 1, 0), planes(4, 16, 4), i -> 0);
            case Q5_0 -> new GgufBlocks(BlockScheme.symmetric(5, 32, 1, 0), planes(6, 16, 4), i -> 16 + i);
            case Q5_1 -> new GgufBlocks(BlockScheme.withMinima(5, 32, 1, 0), planes(8, 16, 4), i -> 32 + i);
            case Q4_K -> new GgufBlocks(BlockScheme.withMinima(4, 32, 8, 6), planes(16, 32, 4), i -> 0);
            case Q5_K -> new GgufBlocks(BlockScheme.withMinima(5, 32, 8, 6), planes(48, 32, 4), planes(16, 32, 1));
            case Q6_K -> new GgufBlocks(BlockScheme.symmetric(6, 16, 16, 8), planes(0, 64, 4), planes(128, 32, 2));
        };
    }

    /** Places fields in runs of bytes: one in the lowest bits of each byte of a run, then one above each of those, and so on. */
    private static IntUnaryOperator planes(int firstByte, int runBytes, int width) {
        int inRun = runBytes * Byte.SIZE / width;
        return i -> Byte.SIZE * (firstByte + i / inRun * runBytes + i % runBytes) + i % inRun / runBytes * width;
    }

    public BlockScheme scheme() {
        return scheme;
    }

    /** Packs a source that holds blocks of this format. */
    public PackedBlocks pack(WordSlab.Place place, BlockPacker.Source source) {
        return BlockPacker.pack(place, source, scheme.groupBytes(), this::recode);
    }

    /** Returns a weight's blocks as GGUF stores them. */
    public byte[] unpack(PackedBlocks blocks) {
        BlockLayout layout = blocks.layout();
        byte[] bytes = new byte[Math.toIntExact(layout.bytes())];
        IntStream.range(0, layout.rows()).parallel().forEach(row -> {
            for (int group = 0; group < layout.rowGroups(); group++) {
                int at = row * layout.rowBytes() + group * scheme.groupBytes();
                restoreHeader(blocks, row, group, bytes, at);
                for (int i = 0; i < lowBit.length; i++) {
                    int code = blocks.field(row, group, scheme.codeBit(i), scheme.codeBits());
                    set(bytes, at, lowBit[i], code & 0xf);
                    set(bytes, at, highBit[i], code >> LOW_BITS);
                }
            }
        });
        return bytes;
    }

    private void recode(ByteBuffer input, ByteBuffer streams, int groups) {
        int groupBytes = scheme.groupBytes();
        if (scheme.codeBits() == Byte.SIZE) {
            streams.put(0, input, 0, groups * groupBytes);
            return;
        }
        for (int at = 0; at < groups * groupBytes; at += groupBytes) {
            recodeHeader(input, streams, at);
            if (scheme.codeBits() == LOW_BITS) {
                recodeNibbles(input, streams, at);
            } else {
                recodeCodes(input, streams, at);
            }
        }
    }

    private void recodeHeader(ByteBuffer input, ByteBuffer streams, int at) {
        if (!scheme.hasFactors()) {
            // Where there is no minimum, the codes then overwrite what is too much.
            streams.putInt(at, input.getInt(at));
        } else if (scheme.hasMinima()) {
            // GGUF subtracts these minima.
            streams.putInt(at, input.getInt(at) ^ (F16_SIGN << MINIMUM_BIT));
            int scales = input.getInt(at + PAIRED_FACTORS);
            int minima = input.getInt(at + PAIRED_FACTORS + 4);
            int rest = input.getInt(at + PAIRED_FACTORS + 8);
            streams.putLong(at + 4, pairs(scales & 0x3f3f3f3f, minima & 0x3f3f3f3f));
            streams.putLong(
                    at + 10,
                    pairs(
                            (rest & 0x0f0f0f0f) | ((scales >>> 2) & 0x30303030),
                            ((rest >>> 4) & 0x0f0f0f0f) | ((minima >>> 2) & 0x30303030)));
        } else {
            int scale = at + scheme.groupBytes() - Short.BYTES;
            streams.putShort(at, input.getShort(scale));
            streams.putLong(at + Short.BYTES, input.getLong(scale - 2 * Long.BYTES));
            streams.putLong(at + Short.BYTES + Long.BYTES, input.getLong(scale - Long.BYTES));
        }
    }

    private void restoreHeader(PackedBlocks blocks, int row, int group, byte[] bytes, int at) {
        boolean scaleIsLast = scheme.hasFactors() && !scheme.hasMinima();
        int scale = scaleIsLast ? scheme.groupBytes() - Short.BYTES : 0;
        set(bytes, at + scale, 0, blocks.field(row, group, 0, WORD_BITS));
        if (scheme.hasMinima()) {
            int sign = scheme.hasFactors() ? F16_SIGN : 0;
            set(bytes, at, MINIMUM_BIT, blocks.field(row, group, MINIMUM_BIT, WORD_BITS) ^ sign);
        }
        for (int block = 0; scheme.hasFactors() && block < scheme.groupBlocks(); block++) {
            int factors = blocks.field(row, group, scheme.factorBit(block), scheme.blockFactorBits());
            if (scaleIsLast) {
                set(bytes, at + scale - scheme.groupBlocks() + block, 0, factors);
            } else {
                restorePairedFactor(bytes, at + PAIRED_FACTORS, block, 0, factors & 0x3f);
                restorePairedFactor(bytes, at + PAIRED_FACTORS, block, 1, factors >> scheme.factorBits());
            }
        }
    }

    /** The first four blocks have a byte for each factor. The others have half a byte, and the top bits of those bytes. */
    private static void restorePairedFactor(byte[] bytes, int at, int block, int which, int factor) {
        int own = at + 4 * which + block % 4;
        if (block < 4) {
            set(bytes, own, 0, factor);
        } else {
            set(bytes, at + 4 + block, 4 * which, factor & 0xf);
            set(bytes, own, 6, factor >> 4);
        }
    }

    /** Takes sixteen codes at a time: eight bytes' low halves are neighbours in the stream, and so are their high halves. */
    private void recodeNibbles(ByteBuffer input, ByteBuffer streams, int at) {
        int run = scheme.hasFactors() ? scheme.blockLength() : scheme.blockLength() / 2;
        int first = at + (lowBit[0] >> 3);
        for (int done = 0; done < lowBit.length / 2; done += Long.BYTES) {
            long codes = input.getLong(first + done);
            codes = exchange(codes, 0x00f0_00f0_00f0_00f0L, 4);
            codes = exchange(codes, 0x0000_ff00_0000_ff00L, 8);
            codes = exchange(codes, 0x0000_0000_ffff_0000L, 16);
            int to = first + done - ((done & (run - 1)) >> 1);
            streams.putInt(to, (int) codes);
            streams.putInt(to + (run >> 1), (int) (codes >>> Integer.SIZE));
        }
    }

    /** Exchanges the bits under a mask with those a distance above them. */
    private static long exchange(long bits, long mask, int distance) {
        long differing = (bits ^ (bits >>> distance)) & mask;
        return bits ^ differing ^ (differing << distance);
    }

    /** Takes eight codes at a time, each in a byte of a long. */
    private void recodeCodes(ByteBuffer input, ByteBuffer streams, int at) {
        int bits = scheme.codeBits();
        int to = at + scheme.headerWords() * Short.BYTES;
        long highMask = EACH_BYTE * ((1 << (bits - LOW_BITS)) - 1);
        boolean highBitsAdjoin = highBit[1] == highBit[0] + 1;
        for (int i = 0; i < lowBit.length; i += Long.BYTES) {
            long codes = (input.getLong(at + (lowBit[i] >> 3)) >>> (lowBit[i] & 7)) & (EACH_BYTE * 0xf);
            if (highBitsAdjoin) {
                codes |= spread(input.get(at + (highBit[i] >> 3))) << LOW_BITS;
            } else if (highMask != 0) {
                codes |= ((input.getLong(at + (highBit[i] >> 3)) >>> (highBit[i] & 7)) & highMask) << LOW_BITS;
            }
            streams.putLong(to, squeeze(codes, bits));
            to += bits;
        }
    }

    /** Returns four 6-bit factors of scales and four of minima, given a byte for each, in turns and without gaps. */
    private static long pairs(int scales, int minima) {
        return squeeze(inEveryOtherByte(scales) | (inEveryOtherByte(minima) << Byte.SIZE), 6);
    }

    private static long inEveryOtherByte(int bytes) {
        long halves = (bytes | ((long) bytes << 16)) & 0x0000_ffff_0000_ffffL;
        return (halves | (halves << 8)) & 0x00ff_00ff_00ff_00ffL;
    }

    /** Gives each bit of a byte a byte of its own. */
    private static long spread(byte bits) {
        long ownBit = ((bits & 0xff) * EACH_BYTE) & 0x8040_2010_0804_0201L;
        return ((ownBit + EACH_BYTE * 0x7f) >>> 7) & EACH_BYTE;
    }

    /** Closes the gaps between eight fields that have a byte each. */
    private static long squeeze(long bytes, int width) {
        long twos = (bytes & 0x00ff_00ff_00ff_00ffL) | ((bytes & 0xff00_ff00_ff00_ff00L) >>> (8 - width));
        long fours = (twos & 0x0000_ffff_0000_ffffL) | ((twos & 0xffff_0000_ffff_0000L) >>> (16 - 2 * width));
        return (fours & 0xffff_ffffL) | ((fours >>> 32) << (4 * width));
    }

    /** Sets the bits of a field that lies within a byte, or fills two. */
    private static void set(byte[] bytes, int at, int bit, int field) {
        int position = at + bit / Byte.SIZE;
        bytes[position] = (byte) (bytes[position] | (field << (bit % Byte.SIZE)));
        if (field >> Byte.SIZE != 0) {
            bytes[position + 1] = (byte) (field >> Byte.SIZE);
        }
    }
}
