package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.Transposer;
import org.jspecify.annotations.Nullable;

/**
 * A constant right operand that is held only as the panels of its transpose, so that a frozen weight exists once for a product and
 * for its gradient. Each task turns the block that it is about to use.
 *
 * @param narrow how to widen those panels, if they are narrower than the product
 */
public record TurnedOperand(
        PackedWeight transpose, @Nullable NarrowWeight narrow, int blockDepth) implements HeldOperand {
    @Override
    public long heapBytes() {
        return 0;
    }

    /** Turns blocks with the fastest code that is ready. All threads of a launch share it. */
    final class Turner {
        private final PackedOperand held = transpose.operand();
        private final int heldWidth = held.layout().panelWidth();
        private final int width;
        private final Transposer transposer;
        private final Packer packer;
        private final NarrowOperand.@Nullable Widener widener;

        Turner(Blocking blocking, SharedRoutines routines) {
            this.width = blocking.panelWidth();
            this.transposer = routines.transposer(blocking.type());
            this.packer = routines.packer(blocking);
            this.widener = narrow == null ? null : narrow.widener(blocking, routines);
        }

        /** Writes {@code depth} rows from {@code k} and so many columns from {@code n} as panels. */
        void turn(ProductScratch scratch, int k, int depth, int n, int columns, Span panels) {
            int steps = Blocking.padded(depth);
            int heldDepth = held.blockDepth();
            int length;
            for (int row = 0; row < depth; row += length) {
                length = Math.min(depth - row, heldWidth - (k + row) % heldWidth);
                int lines;
                for (int column = 0; column < columns; column += lines) {
                    lines = Math.min(
                            Math.min(columns - column, width - column % width), heldDepth - (n + column) % heldDepth);
                    int at = panels.start() + (column - column % width) * steps + row * width + column % width;
                    turnPiece(scratch, n + column, lines, k + row, length, panels.array(), at);
                }
            }
            packer.dealRows(
                    scratch.zeros,
                    columns,
                    panels.array(),
                    panels.start() + depth * width,
                    steps * width,
                    0,
                    0,
                    steps - depth);
        }

        /** Takes rows and columns of the transpose that lie within one of its panels. */
        private void turnPiece(
                ProductScratch scratch, int row, int rows, int column, int columns, Object panels, int at) {
            int inPanel = column % heldWidth;
            if (widener != null) {
                widener.widen(row, rows, column - inPanel, heldWidth, (float[]) scratch.lines, 0);
                transposer.transpose(scratch.lines, inPanel, heldWidth, panels, at, width, rows, columns);
                return;
            }
            int block = row - row % held.blockDepth();
            int height = Math.min(held.blockDepth(), held.layout().depth() - block);
            int from = held.offset(block, height, column - inPanel) + (row - block) * heldWidth + inPanel;
            transposer.transpose(held.panels().array(), from, heldWidth, panels, at, width, rows, columns);
        }
    }
}
