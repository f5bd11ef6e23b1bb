package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.ConstantArena;
import dev.weft.cpu.internal.product.StridedMatrix.Digit;
import dev.weft.internal.array.ConstantData;
import org.jspecify.annotations.Nullable;

/**
 * A packed operand that is a weight's own elements, so that it can stand in for the weight. Plain loops move them there
 * and back, as a first result would otherwise wait for generated code to warm up.
 *
 * @param code how the panels spell the elements, if those are narrower than the product's
 */
public record PackedWeight(
        PackedOperand operand,
        StridedMatrix matrix,
        @Nullable WeightCode code) implements ConstantData.Rearrangement {
    /** So many rows go to one panel before the next gets its turn: few enough for the processor to prefetch each. */
    private static final int BAND_ROWS = 16;

    public static PackedWeight pack(
            PackedOperand.Panels layout, StridedMatrix matrix, Object plain, ConstantArena arena) {
        PackedOperand operand = PackedOperand.allocate(layout, arena);
        new PackedWeight(operand, matrix, null).new Transfer(plain, true).run();
        return new PackedWeight(
                operand,
                matrix,
                WeightCode.exists(layout.type()) ? WeightCode.encode(layout.type(), operand.panels()) : null);
    }

    @Override
    public void unpackInto(Object array) {
        new Transfer(array, false).run();
    }

    @Override
    public long heapBytes() {
        return operand.heapBytes();
    }

    /** One walk over the panels and the plain array, which serves both directions. */
    private final class Transfer {
        private final PackedOperand.Panels layout = operand.layout();
        private final Object panels = operand.panels().array();
        private final int width = layout.panelWidth();
        private final Digit down = matrix.depth().get(0);
        private final Digit across = matrix.columns().get(0);
        private final int[] rowStarts = new int[layout.depth()];
        private final Object plain;
        private final boolean packing;

        Transfer(Object plain, boolean packing) {
            this.plain = plain;
            this.packing = packing;
            for (int k = 0; k < rowStarts.length; k++) {
                rowStarts[k] = matrix.offset() + StridedMatrix.position(matrix.depth(), k);
            }
        }

        void run() {
            for (int k = 0; k < layout.depth(); k += layout.blockDepth()) {
                int height = Math.min(layout.blockDepth(), layout.depth() - k);
                if (across.stride() == 1) {
                    for (int row = 0; row < height; row += BAND_ROWS) {
                        moveBand(k, height, row, Math.min(height, row + BAND_ROWS));
                    }
                } else {
                    for (int n = 0; n < layout.columns(); n++) {
                        moveColumn(k, height, n);
                    }
                }
            }
        }

        /** Moves some rows of a block, in pieces that end with a panel or with a run of the plain array. */
        private void moveBand(int k, int height, int fromRow, int toRow) {
            int length;
            for (int n = 0; n < layout.columns(); n += length) {
                length = Math.min(width - n % width, across.extent() - n % across.extent());
                int column = StridedMatrix.position(matrix.columns(), n);
                int top = topOf(k, height, n);
                for (int row = fromRow; row < toRow; row++) {
                    move(rowStarts[k + row] + column, 1, top + row * width, 1, length);
                }
            }
        }

        private void moveColumn(int k, int height, int n) {
            int column = StridedMatrix.position(matrix.columns(), n);
            int top = topOf(k, height, n);
            int length;
            for (int row = 0; row < height; row += length) {
                length = Math.min(height - row, down.extent() - (k + row) % down.extent());
                move(rowStarts[k + row] + column, down.stride(), top + row * width, width, length);
            }
        }

        private void move(int plainAt, int plainStep, int panelsAt, int panelsStep, int count) {
            if (packing) {
                StridedCopy.copy(plain, plainAt, plainStep, panels, panelsAt, panelsStep, count);
            } else if (code == WeightCode.RAISED_F16) {
                for (int i = 0; i < count; i++) {
                    ((short[]) plain)[plainAt + i * plainStep] =
                            WeightCode.lowered(((short[]) panels)[panelsAt + i * panelsStep]);
                }
            } else {
                StridedCopy.copy(panels, panelsAt, panelsStep, plain, plainAt, plainStep, count);
            }
        }

        private int topOf(int k, int height, int n) {
            return operand.offset(k, height, n - n % width) + n % width;
        }
    }
}
