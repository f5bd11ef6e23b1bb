package dev.weft.internal.array;

import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.number.HalfFloats;
import java.nio.ByteBuffer;

/**
 * Rounds floats to a {@link BlockScheme}, a group at a time. Where a group is one block, its extremes decide its scale, and
 * the result is bit for bit that of GGUF's own tools. Otherwise each block's scale and minimum are fitted by least squares.
 */
public final class BlockQuantiser {
    /** A fit starts from codes that span the block's values, stretched by each of these numbers of steps. */
    private static final float[] STRETCHES = {0, -0.9f, -0.6f, -0.3f, 0.3f, 0.6f, 0.9f};

    private final BlockScheme scheme;
    private final ByteBuffer streams;
    private final int lowest;
    private final int highest;
    private final float[] values;

    /** By block: first as fitted, and then as stored. */
    private final float[] scales;

    private final float[] minima;

    private int written;
    private long pendingBits;
    private int pendingCount;

    private BlockQuantiser(BlockScheme scheme, ByteBuffer streams) {
        this.scheme = scheme;
        this.streams = streams;
        this.lowest = scheme.hasMinima() ? 0 : -(1 << (scheme.codeBits() - 1));
        this.highest = lowest + (1 << scheme.codeBits()) - 1;
        this.values = new float[scheme.groupLength()];
        this.scales = new float[scheme.groupBlocks()];
        this.minima = new float[scheme.groupBlocks()];
    }

    /** Packs a source that holds floats of this type. */
    public static PackedBlocks pack(BlockLayout layout, DType dtype, BlockPacker.Source source) {
        if (dtype != DType.F32 && !dtype.isHalf()) {
            throw new InvalidInputException("quantise: takes f32, f16 or bf16 values, not " + dtype + ". Cast them.");
        }
        BlockScheme scheme = layout.scheme();
        return BlockPacker.pack(
                WordSlab.Place.alone(layout),
                source,
                scheme.groupLength() * dtype.bytes(),
                (input, streams, groups) -> {
                    BlockQuantiser quantiser = new BlockQuantiser(scheme, streams);
                    for (int group = 0; group < groups; group++) {
                        quantiser.load(input, dtype, group * scheme.groupLength());
                        quantiser.writeGroup();
                    }
                });
    }

    private void load(ByteBuffer input, DType dtype, int first) {
        for (int i = 0; i < values.length; i++) {
            values[i] = switch (dtype) {
                case F16 -> HalfFloats.fromF16(input.getShort((first + i) * Short.BYTES));
                case BF16 -> HalfFloats.fromBf16(input.getShort((first + i) * Short.BYTES));
                default -> input.getFloat((first + i) * Float.BYTES);
            };
            if (!Float.isFinite(values[i])) {
                throw new InvalidInputException(
                        "quantise: no block format holds the value " + values[i] + ". Keep the weight as floats.");
            }
        }
    }

    private void writeGroup() {
        if (scheme.hasFactors()) {
            writeFittedHeader();
        } else {
            span(0, 0);
            writeHalf(scales[0]);
            if (scheme.hasMinima()) {
                writeHalf(minima[0]);
            }
        }
        for (int block = 0; block < scales.length; block++) {
            float inverse = inverse(scales[block]);
            for (int i = block * scheme.blockLength(); i < (block + 1) * scheme.blockLength(); i++) {
                write(code(values[i], inverse, minima[block]) + scheme.zero(), scheme.codeBits());
            }
        }
    }

    private void writeFittedHeader() {
        for (int block = 0; block < scales.length; block++) {
            fit(block);
        }
        int bits = scheme.factorBits();
        int leastFactor = scheme.hasSignedFactors() ? -(1 << (bits - 1)) : 0;
        int mostFactor = leastFactor + (1 << bits) - 1;
        float farthest = (float) (scheme.hasSignedFactors() ? leastFactor : mostFactor);
        float scale = writeHalf(extreme(scales, 0, scales.length) / farthest);
        float minimum = scheme.hasMinima() ? writeHalf(extreme(minima, 0, minima.length) / farthest) : 0;
        for (int block = 0; block < scales.length; block++) {
            scales[block] = writeFactor(scales[block], scale, leastFactor, mostFactor);
            if (scheme.hasMinima()) {
                minima[block] = writeFactor(minima[block], minimum, leastFactor, mostFactor);
            }
        }
    }

    /** Sets a block's scale and minimum so that its codes just reach its extremes, given so many more steps. */
    private void span(int block, float stretch) {
        int from = block * scheme.blockLength();
        if (!scheme.hasMinima()) {
            float extreme = extreme(values, from, scheme.blockLength());
            scales[block] = scheme.hasSignedCodes()
                    ? Math.abs(extreme) / (float) highest
                    : extreme / ((float) lowest - stretch);
            return;
        }
        // Factors have no sign, so the minima of a group must all lie on one side of zero.
        float least = scheme.hasFactors() ? 0 : values[from];
        float most = values[from];
        for (int i = from; i < from + scheme.blockLength(); i++) {
            least = values[i] < least ? values[i] : least;
            most = values[i] > most ? values[i] : most;
        }
        scales[block] = (most - least) / ((float) highest + stretch);
        minima[block] = least;
    }

    /** Of the codes that each stretch gives, finds those that a line fits best, and takes that line. */
    private void fit(int block) {
        int count = scheme.blockLength();
        double bestGain = -1;
        float bestScale = 0;
        float bestMinimum = 0;
        for (float stretch : STRETCHES) {
            span(block, stretch);
            float inverse = inverse(scales[block]);
            int codes = 0;
            int squares = 0;
            double sum = 0;
            double products = 0;
            for (int i = block * count; i < (block + 1) * count; i++) {
                int code = code(values[i], inverse, minima[block]);
                codes += code;
                squares += code * code;
                sum += values[i];
                products += (double) values[i] * code;
            }
            double spread = (double) count * squares - (double) codes * codes;
            double scale = spread > 0 ? (count * products - codes * sum) / spread : 0;
            double minimum = (sum - scale * codes) / count;
            if (!scheme.hasMinima() || minimum > 0) {
                scale = squares > 0 ? products / squares : 0;
                minimum = 0;
            }
            // The squared error is the sum of the values' squares less this.
            double gain = scale * products + minimum * sum;
            if (gain > bestGain) {
                bestGain = gain;
                bestScale = (float) scale;
                bestMinimum = (float) minimum;
            }
        }
        scales[block] = bestScale;
        minima[block] = bestMinimum;
    }

    /** Returns the nearest code, counted from the scheme's zero. */
    private int code(float value, float inverse, float minimum) {
        float steps = (value - minimum) * inverse;
        int nearest = scheme.hasSignedCodes()
                ? (int) (steps + Math.copySign(0.5, steps))
                : (int) (steps + (0.5f - (float) lowest)) + lowest;
        return Math.max(lowest, Math.min(highest, nearest));
    }

    private static float inverse(float scale) {
        return scale == 0 ? 0 : 1 / scale;
    }

    /** Returns the first of the elements that are farthest from zero. */
    private static float extreme(float[] array, int from, int count) {
        float extreme = array[from];
        for (int i = from; i < from + count; i++) {
            extreme = Math.abs(array[i]) > Math.abs(extreme) ? array[i] : extreme;
        }
        return extreme;
    }

    /** Writes the nearest f16, and returns it. */
    private float writeHalf(float value) {
        short bits = HalfFloats.toF16(value);
        float rounded = HalfFloats.fromF16(bits);
        if (!Float.isFinite(rounded)) {
            throw new InvalidInputException("quantise: the value " + extreme(values, 0, values.length)
                    + " is too large for a block's 16-bit scale. Keep the weight as floats.");
        }
        write(bits, WORD_BITS);
        return rounded;
    }

    /** Writes the factor that brings a unit nearest to a value, and returns their product. */
    private float writeFactor(float value, float unit, int least, int most) {
        int factor = Math.max(least, Math.min(most, Math.round(value * inverse(unit))));
        write(factor, scheme.factorBits());
        return unit * (float) factor;
    }

    private void write(int field, int width) {
        pendingBits |= (field & ((1L << width) - 1)) << pendingCount;
        pendingCount += width;
        if (pendingCount >= WORD_BITS) {
            streams.putShort(written, (short) pendingBits);
            written += Short.BYTES;
            pendingBits >>>= WORD_BITS;
            pendingCount -= WORD_BITS;
        }
    }
}
