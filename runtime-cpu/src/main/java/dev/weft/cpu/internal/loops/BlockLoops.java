package dev.weft.cpu.internal.loops;

import static dev.weft.cpu.internal.loops.FloatLoops.fma;
import static dev.weft.internal.array.BlockLayout.LINE_INTS;
import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.number.HalfFloats;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The loops of products with block-quantised weights. An int of a {@linkplain dev.weft.internal.array.BlockLayout line} has a word of two rows, so floats
 * come in pairs of arrays: one for the rows in the low halves, and one for the others.
 */
public final class BlockLoops {
    private static final int LOW = 0xffff;
    private static final int BOTH_HALVES = 0x1_0001;
    private static final int HALF_RANGE = 0x8000;

    /** Each byte, raised. JDK 17 vectorises no conversion, and a load is faster than a scalar one. */
    private static final float[] BYTES = new float[256];

    static {
        for (int i = 0; i < BYTES.length; i++) {
            BYTES[i] = (float) (i << (Integer.SIZE - Byte.SIZE));
        }
    }

    private BlockLoops() {}

    /** Copies so many lines of each of some panels, so that each array has one line of them all. */
    public static void gather(int[] words, int at, int panelInts, int panels, int[][] lines, int count) {
        for (int line = 0; line < count; line++) {
            int[] target = lines[line];
            for (int panel = 0; panel < panels; panel++) {
                System.arraycopy(
                        words, at + panel * panelInts + line * LINE_INTS, target, panel * LINE_INTS, LINE_INTS);
            }
        }
    }

    /**
     * Codes that meet floats are converted at the top of an int, which saves the shift back down, and what they multiply is scaled by
     * this. That changes no result by more than taking activations below 2^-96 for zeros would.
     */
    public static float unit(BlockScheme scheme) {
        return 1f / (float) (1 << (Integer.SIZE - scheme.codeBits()));
    }

    /** Returns the bits whose flipping takes the scheme's zero from each code of an int, and leaves it in two's complement. */
    public static int signFlips(BlockScheme scheme) {
        return scheme.zero() * Integer.divideUnsigned(-1, (1 << scheme.codeBits()) - 1);
    }

    /** Reads the f16s in one of the lines, or the f32s in that and the next. */
    public static void readReals(int[][] lines, int first, int bits, float[][] values, int n) {
        int[] line = lines[first];
        int[] next = lines[first + 1];
        float[] low = values[0];
        float[] high = values[1];
        for (int i = 0; i < n; i++) {
            low[i] = real(line[i], next[i], bits, WORD_BITS);
            high[i] = real(line[i], next[i], bits, 0);
        }
    }

    /** Takes from both halves a field that may go on in the next line, and flips its sign bit, which makes it count from zero. */
    public static void extract(int[] line, int[] next, int shift, int width, int sign, int[] fields, int n) {
        int whole = ((1 << width) - 1) * BOTH_HALVES;
        int own = whole & ((LOW >>> shift) * BOTH_HALVES);
        int rest = whole & ~own;
        int signs = sign * BOTH_HALVES;
        int up = WORD_BITS - shift;
        for (int i = 0; i < n; i++) {
            fields[i] = (((line[i] >>> shift) & own) | ((next[i] << up) & rest)) ^ signs;
        }
    }

    /** Multiplies by {@linkplain #extract extracted} fields, and clears them. */
    public static void multiplyByFields(int[] fields, int sign, float[][] values, float[][] products, int n) {
        float[] low = values[0];
        float[] high = values[1];
        float[] lowProducts = products[0];
        float[] highProducts = products[1];
        for (int i = 0; i < n; i++) {
            int both = fields[i];
            lowProducts[i] = low[i] * (float) ((both & LOW) - sign);
            highProducts[i] = high[i] * (float) ((both >> WORD_BITS) - sign);
        }
        Arrays.fill(fields, 0, n, 0);
    }

    public static void addMultiple(float factor, float[] values, float[] sums, int n) {
        for (int i = 0; i < n; i++) {
            sums[i] = fma(factor, values[i], sums[i]);
        }
    }

    public static void multiply(float[] factors, float[] values, int n) {
        for (int i = 0; i < n; i++) {
            values[i] *= factors[i];
        }
    }

    /** Adds a field of each of two lines, times its factor. With more fields, C2 no longer vectorises the loop. */
    public static void addFields(
            int[] x,
            int xShift,
            int xMask,
            int xFactor,
            int[] y,
            int yShift,
            int yMask,
            int yFactor,
            int[] dots,
            int n) {
        for (int i = 0; i < n; i++) {
            dots[i] = dots[i] + ((x[i] >>> xShift) & xMask) * xFactor + ((y[i] >>> yShift) & yMask) * yFactor;
        }
    }

    /** Adds a run's dot products, which lack their start, to the sums, and clears them. */
    public static void addDots(
            int[] dots,
            int start,
            float[][] scales,
            float @Nullable [][] offsets,
            float total,
            float step,
            float[][] sums,
            int n) {
        // With a low half that is not negative, the high half has nothing borrowed from it.
        int lifted = start + HALF_RANGE;
        float[] lowScales = scales[0];
        float[] highScales = scales[1];
        float[] low = sums[0];
        float[] high = sums[1];
        if (offsets == null) {
            for (int i = 0; i < n; i++) {
                int both = dots[i] + lifted;
                low[i] = fma((float) ((both & LOW) - HALF_RANGE) * lowScales[i], step, low[i]);
                high[i] = fma((float) (both >> WORD_BITS) * highScales[i], step, high[i]);
            }
        } else {
            float[] lowOffsets = offsets[0];
            float[] highOffsets = offsets[1];
            for (int i = 0; i < n; i++) {
                int both = dots[i] + lifted;
                low[i] = fma(
                        fma((float) ((both & LOW) - HALF_RANGE), lowScales[i], lowOffsets[i] * total), step, low[i]);
                high[i] = fma(fma((float) (both >> WORD_BITS), highScales[i], highOffsets[i] * total), step, high[i]);
            }
        }
        Arrays.fill(dots, 0, n, 0);
    }

    /** Adds the products of one block of a panel with some floats, which have this total, to the sums of its rows. */
    public static void addBlock(
            BlockScheme scheme, int[] words, int group, float[] values, int at, float total, float[] sums, int to) {
        int bits = scheme.codeBits();
        int flips = signFlips(scheme);
        int codes = group + scheme.headerWords() * LINE_INTS;
        for (int i = 0; i < LINE_INTS; i++) {
            float lowEven = 0;
            float lowOdd = 0;
            float highEven = 0;
            float highOdd = 0;
            for (int k = 0; k < scheme.blockLength(); k += 2) {
                int pairs = (words[codes + i + k * bits / WORD_BITS * LINE_INTS] ^ flips) >>> (k * bits % WORD_BITS);
                float even = values[at + k];
                float odd = values[at + k + 1];
                lowEven = fma(raised(pairs, bits), even, lowEven);
                lowOdd = fma(raised(pairs >>> bits, bits), odd, lowOdd);
                highEven = fma(raised(pairs >>> WORD_BITS, bits), even, highEven);
                highOdd = fma(raised(pairs >>> (WORD_BITS + bits), bits), odd, highOdd);
            }
            for (int half = 0; half < 2; half++) {
                int lift = half == 0 ? WORD_BITS : 0;
                float dot = half == 0 ? lowEven + lowOdd : highEven + highOdd;
                float shifted = scheme.hasShifts() ? fma(shift(scheme, words, group + i, lift), total, dot) : dot;
                int sum = to + i + half * LINE_INTS;
                sums[sum] = fma(shifted, scale(scheme, words, group + i, lift), sums[sum]);
            }
        }
    }

    /** Dequantises blocks for some rows in one half of a panel, which a shift brings to the top of each int. */
    public static void widenCodes(
            BlockScheme scheme, int[] words, int at, int lift, int rows, float[] panels, int to, int pitch, int count) {
        int bits = scheme.codeBits();
        int flips = signFlips(scheme);
        float unit = unit(scheme);
        for (int block = 0; block < count; block++) {
            int group = at + block * scheme.groupWords() * LINE_INTS;
            for (int row = 0; row < rows; row++) {
                float scale = scale(scheme, words, group + row, lift) * unit;
                float shift = scheme.hasShifts() ? shift(scheme, words, group + row, lift) / unit : 0;
                int step = to + block * scheme.blockLength() * pitch + row;
                for (int line = scheme.headerWords(); line < scheme.groupWords(); line++) {
                    int word = (words[group + row + line * LINE_INTS] ^ flips) << lift;
                    for (int bit = WORD_BITS; bit < Integer.SIZE; bit += bits, step += pitch) {
                        panels[step] = (raised(word >>> bit, bits) + shift) * scale;
                    }
                }
            }
        }
    }

    /** Returns the signed code in the lowest bits of an int, as if it stood at the top. */
    private static float raised(int codes, int bits) {
        return BYTES[(codes << (Byte.SIZE - bits)) & 0xff];
    }

    private static float scale(BlockScheme scheme, int[] words, int header, int lift) {
        return real(words[header], words[header + LINE_INTS], scheme.scaleBits(), lift);
    }

    private static float shift(BlockScheme scheme, int[] words, int header, int lift) {
        int at = header + scheme.scaleBits() / WORD_BITS * LINE_INTS;
        return real(words[at], words[at + LINE_INTS], scheme.shiftBits(), lift);
    }

    /** Reads the half that a shift brings to the top: of one int for an f16, and of both for an f32. */
    private static float real(int first, int second, int bits, int lift) {
        int low = first << lift >>> WORD_BITS;
        return bits == WORD_BITS
                ? HalfFloats.fromF16((short) low)
                : Float.intBitsToFloat(((second << lift) & ~LOW) | low);
    }
}
