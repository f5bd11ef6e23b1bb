package dev.weft.internal.array;

import dev.weft.array.BlockFormat;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How a row of a block-quantised weight is coded. A value is {@code scale * (code - zero + shift) + minimum} in f32. No scheme has
 * both a shift and a minimum.
 *
 * <p>A row is a stream of bits, lowest first, that is divided into <em>groups</em> of blocks. A group has, in this order:
 *
 * <ol>
 *   <li>a scale, and perhaps an <em>offset</em>, which is the shift or the minimum. Each is an f16 or an f32;
 *   <li>if it has several blocks, <em>factors</em> for each: small integers by which the block multiplies that scale and
 *       that minimum, exactly;
 *   <li>its codes.
 * </ol>
 *
 * @param blockLength the values that share a scale. Their codes fill whole words.
 * @param factorBits the width of a factor, or 0 where a group is one block
 * @param shiftBits the width of the shift, or 0 if there is none
 * @param roundsActivations whether a product may round its other operand to 8 bits
 */
public record BlockScheme(
        int codeBits,
        int zero,
        int blockLength,
        int groupBlocks,
        int factorBits,
        boolean hasMinima,
        int scaleBits,
        int shiftBits,
        boolean roundsActivations) {
    /** The stream is stored in words of this width. */
    public static final int WORD_BITS = 16;

    /** The bounds on the blocks of a {@linkplain #linear linear} scheme. */
    public static final int SHORTEST_BLOCK = 16;

    public static final int LONGEST_BLOCK = 128;

    /** Activations are rounded so many at a time, which must not meet two scales in a linear scheme. */
    private static final int ROUNDED_TOGETHER = 32;

    /** Returns the scheme whose codes lie on both sides of zero. */
    static BlockScheme symmetric(int codeBits, int blockLength, int groupBlocks, int factorBits) {
        return new BlockScheme(
                codeBits,
                centre(codeBits),
                blockLength,
                groupBlocks,
                factorBits,
                false,
                WORD_BITS,
                0,
                codeBits < Byte.SIZE);
    }

    /** Returns the scheme whose codes count up from a minimum. */
    static BlockScheme withMinima(int codeBits, int blockLength, int groupBlocks, int factorBits) {
        return new BlockScheme(codeBits, 0, blockLength, groupBlocks, factorBits, true, WORD_BITS, 0, true);
    }

    /**
     * Returns the scheme of linear quantisation, in which each block has a scale and perhaps a zero point of its own.
     *
     * @param codeBits 2, 4 or 8
     * @param blockLength a power of two within the bounds
     * @param mayRound whether activations may be rounded, which only some of these schemes then do
     */
    public static BlockScheme linear(int codeBits, int blockLength, int scaleBits, int shiftBits, boolean mayRound) {
        boolean rounds = mayRound && codeBits == 4 && blockLength >= ROUNDED_TOGETHER;
        return new BlockScheme(codeBits, centre(codeBits), blockLength, 1, 0, false, scaleBits, shiftBits, rounds);
    }

    /** Finds the linear scheme that has this {@link #name}. */
    public static Optional<BlockScheme> linearNamed(String name) {
        Matcher parts = Pattern.compile("INT([248])_B(16|32|64|128)_F(16|32)(?:_Z(16|32))?(_A8)?")
                .matcher(name);
        if (!parts.matches()) {
            return Optional.empty();
        }
        IntUnaryOperator number = group -> parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
        return Optional.of(linear(
                number.applyAsInt(1),
                number.applyAsInt(2),
                number.applyAsInt(3),
                number.applyAsInt(4),
                parts.group(5) != null));
    }

    private static int centre(int codeBits) {
        return codeBits == Byte.SIZE ? 0 : 1 << (codeBits - 1);
    }

    /** Returns GGUF's name for the scheme, if it has one, and otherwise one that lists the widths. */
    public String name() {
        return GgufBlocks.formatOf(this)
                .map(BlockFormat::name)
                .orElse("INT" + codeBits + "_B" + blockLength + "_F" + scaleBits + (hasShifts() ? "_Z" + shiftBits : "")
                        + (roundsActivations ? "_A8" : ""));
    }

    /** Tells whether codes are in two's complement. Narrower ones have no sign. */
    public boolean hasSignedCodes() {
        return codeBits == Byte.SIZE;
    }

    public boolean hasShifts() {
        return shiftBits > 0;
    }

    /** Returns the width of the offset, which starts where the scale ends, or 0 if there is none. */
    public int offsetBits() {
        return hasMinima ? WORD_BITS : shiftBits;
    }

    public boolean hasOffsets() {
        return offsetBits() > 0;
    }

    public boolean hasFactors() {
        return factorBits > 0;
    }

    /** Tells whether factors are in two's complement. */
    public boolean hasSignedFactors() {
        return !hasMinima;
    }

    public int groupLength() {
        return groupBlocks * blockLength;
    }

    /** Returns the width of one block's factors. The scale's comes first. */
    public int blockFactorBits() {
        return hasMinima ? 2 * factorBits : factorBits;
    }

    /** Returns where a block's factors start in its group. */
    public int factorBit(int block) {
        return scaleBits + offsetBits() + block * blockFactorBits();
    }

    /** Returns where a code starts in its group. */
    public int codeBit(int position) {
        return factorBit(groupBlocks) + position * codeBits;
    }

    /** Returns the words before a group's codes. */
    public int headerWords() {
        return codeBit(0) / WORD_BITS;
    }

    /** Returns the words of one block's codes. */
    public int blockWords() {
        return blockLength * codeBits / WORD_BITS;
    }

    public int groupWords() {
        return codeBit(groupLength()) / WORD_BITS;
    }

    public int groupBytes() {
        return codeBit(groupLength()) / Byte.SIZE;
    }
}
