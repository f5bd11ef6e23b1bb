package dev.weft.internal.array;

import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockLayout.PANEL_ROWS;
import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.internal.number.HalfFloats;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A block-quantised weight in the one form that all runtimes read. Nobody writes to its words. */
public final class PackedBlocks implements ConstantData.Rearrangement {
    private final BlockLayout layout;
    private final BlockScheme scheme;
    private final int[] words;

    private final int start;

    PackedBlocks(BlockLayout layout, int[] words, int start) {
        this.start = start;
        this.layout = layout;
        this.scheme = layout.scheme();
        this.words = words;
    }

    public BlockLayout layout() {
        return layout;
    }

    /** Returns the array that has the words, and perhaps those of other weights. */
    public int[] words() {
        return words;
    }

    /** Returns the position in that array from which the layout counts. */
    public int start() {
        return start;
    }

    /** Returns a copy of the weight's own words. */
    public int[] copyWords() {
        return Arrays.copyOfRange(words, start, start + (int) layout.ints());
    }

    @Override
    public long heapBytes() {
        return layout.ints() * Integer.BYTES;
    }

    /** Dequantises every value. */
    @Override
    public void unpackInto(Object array) {
        float[] values = (float[]) array;
        for (int row = 0; row < layout.rows(); row++) {
            for (int block = 0; block < layout.depth() / scheme.blockLength(); block++) {
                float scale = scale(row, block);
                float shift = shift(row, block);
                float minimum = minimum(row, block);
                for (int i = block * scheme.blockLength(); i < (block + 1) * scheme.blockLength(); i++) {
                    values[row * layout.depth() + i] =
                            scale * ((float) (code(row, i) - scheme.zero()) + shift) + minimum;
                }
            }
        }
    }

    /** Returns the code at a position in a row. */
    public int code(int row, int position) {
        int bit = scheme.codeBit(position % scheme.groupLength());
        return integer(row, position / scheme.groupLength(), bit, scheme.codeBits(), scheme.hasSignedCodes());
    }

    /** Returns the scale of one of a row's blocks, with its factor. */
    public float scale(int row, int block) {
        int group = block / scheme.groupBlocks();
        return real(row, group, 0, scheme.scaleBits())
                * factor(row, group, scheme.factorBit(block % scheme.groupBlocks()));
    }

    public float shift(int row, int block) {
        return scheme.hasShifts() ? offset(row, block) : 0;
    }

    /** As {@link #scale}. Where there is no minimum it is -0, since adding that changes not even the sign of a zero. */
    public float minimum(int row, int block) {
        int group = block / scheme.groupBlocks();
        int bit = scheme.factorBit(block % scheme.groupBlocks()) + scheme.factorBits();
        return scheme.hasMinima() ? offset(row, block) * factor(row, group, bit) : -0f;
    }

    /** Returns up to a word's worth of the bits of a group. */
    int field(int row, int group, int bit, int width) {
        int at = start + layout.groupStart(row / PANEL_ROWS, group) + bit / WORD_BITS * LINE_INTS + row % LINE_INTS;
        int half = row % PANEL_ROWS / LINE_INTS * WORD_BITS;
        int twoWords = ((words[at] >>> half) & 0xffff) | ((words[at + LINE_INTS] >>> half) << WORD_BITS);
        return (twoWords >>> (bit % WORD_BITS)) & ((1 << width) - 1);
    }

    /** Returns the rows' streams, one after another. */
    public byte[] streams() {
        ByteBuffer streams =
                ByteBuffer.allocate(Math.toIntExact(layout.bytes())).order(ByteOrder.LITTLE_ENDIAN);
        for (int row = 0; row < layout.rows(); row++) {
            for (int bit = 0; bit < layout.rowBytes() * Byte.SIZE; bit += WORD_BITS) {
                streams.putShort((short) field(row, 0, bit, WORD_BITS));
            }
        }
        return streams.array();
    }

    private float offset(int row, int block) {
        return real(row, block / scheme.groupBlocks(), scheme.scaleBits(), scheme.offsetBits());
    }

    private float real(int row, int group, int bit, int width) {
        int low = field(row, group, bit, WORD_BITS);
        return width == WORD_BITS
                ? HalfFloats.fromF16((short) low)
                : Float.intBitsToFloat(low | (field(row, group, bit + WORD_BITS, WORD_BITS) << WORD_BITS));
    }

    private float factor(int row, int group, int bit) {
        return scheme.hasFactors()
                ? (float) integer(row, group, bit, scheme.factorBits(), scheme.hasSignedFactors())
                : 1;
    }

    private int integer(int row, int group, int bit, int width, boolean signed) {
        int bits = field(row, group, bit, width);
        return signed ? (bits << (Integer.SIZE - width)) >> (Integer.SIZE - width) : bits;
    }
}
