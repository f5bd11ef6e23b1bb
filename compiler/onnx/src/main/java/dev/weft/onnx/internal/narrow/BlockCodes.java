package dev.weft.onnx.internal.narrow;

import static dev.weft.internal.array.BlockScheme.WORD_BITS;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.array.BlockLayout;
import dev.weft.internal.array.BlockPacker;
import dev.weft.internal.array.BlockScheme;
import dev.weft.internal.array.PackedBlocks;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Op;
import dev.weft.internal.number.HalfFloats;
import dev.weft.internal.ops.Axes;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A weight as ONNX has it: codes, and for each block of them along one axis a scale and perhaps a zero point. Its <em>rows</em> run
 * along that axis.
 *
 * @param shape that of the values
 * @param defaultZero the zero point where there are none
 */
record BlockCodes(
        List<Long> shape,
        int axis,
        int blockLength,
        int bits,
        Fields codes,
        NdArray scales,
        @Nullable Fields zeros,
        int defaultZero) {
    /**
     * Numbers in an array that has the weight's shape but for its quantised axis.
     *
     * @param inByte how many share a byte, lowest bits first. If several do, that axis is the last, and each row starts a byte.
     */
    record Fields(NdArray array, int inByte) {}

    /** Returns the weight as [other axes..., padded depth], unless its operands do not fit or no scheme has such blocks. */
    Optional<Op.Constant> pack(boolean mayRound) {
        if (!isWellFormed()) {
            return Optional.empty();
        }
        BlockScheme scheme = BlockScheme.linear(
                bits, packedBlock(), scales.dtype() == DType.F16 ? WORD_BITS : Float.SIZE, shiftBits(), mayRound);
        long padded = ceilDiv(depth(), scheme.blockLength()) * scheme.blockLength();
        if (!BlockLayout.fits(scheme, (double) rows() * (double) padded, padded)) {
            return Optional.empty();
        }
        PackedBlocks blocks = BlockPacker.packStreams(
                BlockLayout.of(scheme, (int) rows(), (int) padded), new Streams(scheme, padded));
        List<Long> packedShape = Axes.append(Axes.without(shape, List.of(axis)), List.of(padded));
        return Optional.of(new Op.Constant(
                blocks, packedShape.stream().mapToLong(Long::longValue).toArray()));
    }

    long depth() {
        return shape.get(axis);
    }

    private long rows() {
        return scales.size() / blocks();
    }

    private long blocks() {
        return ceilDiv(depth(), blockLength);
    }

    private boolean isWellFormed() {
        if (!Lists.all(shape, length -> length > 0) || blockLength % BlockScheme.SHORTEST_BLOCK != 0) {
            return false;
        }
        double rows = shape.stream().mapToDouble(Long::doubleValue).reduce(1, (a, b) -> a * b) / (double) depth();
        return rows * (double) blocks() == (double) scales.size()
                && scales.dtype().isFloat()
                && scales.dtype() != DType.F64
                && codes.array.dtype().bits() == Byte.SIZE
                && codes.array.dtype().isInteger()
                && (hasRowsOf(codes, depth()) || hasRowsOf(codes, blocks() * blockLength))
                && (zeros == null || hasRowsOf(zeros, blocks()));
    }

    private boolean hasRowsOf(Fields fields, long length) {
        return fields.array.size() == rows() * ceilDiv(length, fields.inByte);
    }

    /** Blocks that divide the depth need no padding, and only then can a product read them at full speed. Each repeats its scale. */
    private int packedBlock() {
        long dividing = Long.lowestOneBit(blockLength | depth() | BlockScheme.LONGEST_BLOCK);
        return (int) Math.max(BlockScheme.SHORTEST_BLOCK, dividing);
    }

    /** Returns the least width that has every block's shift exactly. */
    private int shiftBits() {
        int width = 0;
        for (long i = 0; i < (zeros == null ? 1 : scales.size()); i++) {
            float shift = shift(i / blocks(), i % blocks());
            if (shift != 0 && HalfFloats.fromF16(HalfFloats.toF16(shift)) != shift) {
                return Float.SIZE;
            }
            width = shift == 0 ? width : WORD_BITS;
        }
        return width;
    }

    /** Returns how far the middle of the codes' range is above a block's zero point. */
    private float shift(long row, long block) {
        int middle = codes.array.dtype().isUnsigned() ? 1 << (bits - 1) : 0;
        if (zeros == null) {
            return middle - defaultZero;
        }
        long at = position(zeros.array, row, block / zeros.inByte);
        double zero = zeros.inByte == 1
                ? zeros.array.getDouble(at)
                : (double) ((zeros.array.getLong(at) >> (block % zeros.inByte * bits)) & ((1 << bits) - 1));
        return (float) (middle - zero);
    }

    /** Returns how far apart the elements of a row lie. */
    private long pitch() {
        long pitch = 1;
        for (int after = axis + 1; after < shape.size(); after++) {
            pitch *= shape.get(after);
        }
        return pitch;
    }

    private long position(NdArray array, long row, long step) {
        long pitch = pitch();
        return (row / pitch * (array.size() / rows()) + step) * pitch + row % pitch;
    }

    private static long ceilDiv(long dividend, long divisor) {
        return (dividend + divisor - 1) / divisor;
    }

    /** Writes the groups of a scheme. */
    private final class Streams implements BlockPacker.Source {
        private final BlockScheme scheme;
        private final long rowGroups;
        private final byte[] bytes = (byte[]) codes.array.data();
        private final int rowBytes = (int) (codes.array.size() / rows());
        private final int pitch = (int) pitch();

        /** The top bit of each code in a byte, if the scheme and the model differ on whether codes have a sign. */
        private final int flips;

        Streams(BlockScheme scheme, long paddedDepth) {
            this.scheme = scheme;
            this.rowGroups = paddedDepth / scheme.blockLength();
            boolean differ = scheme.hasSignedCodes() == codes.array.dtype().isUnsigned();
            this.flips = differ ? (0xff / ((1 << bits) - 1)) << (bits - 1) : 0;
        }

        @Override
        public void read(long offset, ByteBuffer target) {
            byte[] line = new byte[scheme.blockLength() * bits / Byte.SIZE];
            for (long group = offset / scheme.groupBytes(); target.hasRemaining(); group++) {
                long row = group / rowGroups;
                int first = (int) (group % rowGroups) * scheme.blockLength();
                long block = first / blockLength;
                put(target, scheme.scaleBits(), scales.getDouble(position(scales, row, block)));
                put(target, scheme.shiftBits(), shift(row, block));
                int step = first / codes.inByte;
                fill(line, (int) position(codes.array, row, step), rowBytes - step);
                target.put(line);
            }
        }

        /** Takes the codes from a position on, and pads them if their row has no more than so many bytes left. */
        private void fill(byte[] line, int from, int left) {
            int joined = Byte.SIZE / bits / codes.inByte;
            int width = Byte.SIZE / joined;
            for (int i = 0, taken = 0; i < line.length; i++) {
                int value = 0;
                for (int bit = 0; bit < Byte.SIZE && taken < left; bit += width, taken++) {
                    value |= (bytes[from + taken * pitch] & ((1 << width) - 1)) << bit;
                }
                line[i] = (byte) (value ^ flips);
            }
        }

        private static void put(ByteBuffer target, int width, double value) {
            if (width == WORD_BITS) {
                target.putShort(HalfFloats.toF16(value));
            } else if (width == Float.SIZE) {
                target.putFloat((float) value);
            }
        }
    }
}
