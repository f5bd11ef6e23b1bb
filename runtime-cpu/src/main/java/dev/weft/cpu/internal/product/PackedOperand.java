package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.ConstantArena;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.KernelForm;
import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.math.Multiples;

/** A constant right operand, packed once: for each block of depth, the panels of all its columns. */
public record PackedOperand(Panels layout, Span panels) implements HeldOperand {
    /**
     * All that decides where an element goes. Products that agree on it can share a packed operand.
     *
     * @param type that of the product, or a narrower one in which a weight is held
     * @param length the room for all panels, with their padding
     */
    public record Panels(DType type, int depth, int columns, int blockDepth, int panelWidth, int length) {
        /** Lays out a right operand for a left one whose rows lie in runs of this length. */
        public static Panels of(Blocking blocking, DType held, int depth, int columns, long leftRun) {
            return new Panels(
                    held,
                    depth,
                    columns,
                    blocking.blockDepth(depth, leftRun),
                    blocking.panelWidth(),
                    Math.toIntExact(blocking.packedLength(depth, columns)));
        }

        public long bytes() {
            return (long) length * type.bytes();
        }

        public int lastBlockStart() {
            return (depth - 1) / blockDepth * blockDepth;
        }

        /** Returns the rows of the last block's panels, with their padding. */
        public int lastBlockDepth() {
            return Blocking.padded(depth - lastBlockStart());
        }

        public long paddedColumns() {
            return Multiples.roundUp(columns, panelWidth);
        }
    }

    static PackedOperand allocate(Panels layout, ConstantArena arena) {
        // Bytes are loaded a few at a time, which seldom straddle a cache line.
        return new PackedOperand(
                layout,
                layout.type.bits() == Byte.SIZE
                        ? arena.allocateAnywhere(layout.type, layout.length)
                        : arena.allocate(layout.type, layout.length));
    }

    /** Has a contraction's kernel compute its right operand, given buffers among which its constants are. */
    public static PackedOperand compute(
            Panels layout, Blocking blocking, KernelForm form, boolean alongDepth, long[] sizes, Object[] buffers) {
        PackedOperand packed = allocate(layout, ConstantArena.ROOMY);
        ContractionWorker worker = (ContractionWorker) form.create(new Seat());
        worker.bind(buffers, sizes);
        ProductScratch scratch = new ProductScratch(layout.type);
        Fetcher plain = Fetcher.ofRight(blocking, new OperandLayout(alongDepth, null), PlainRoutines.INSTANCE);
        for (int k = 0; k < layout.depth; k += layout.blockDepth) {
            int rows = Math.min(layout.blockDepth, layout.depth - k);
            for (int n = 0; n < layout.columns; n += Blocking.MAX_COLUMNS) {
                int count = Math.min(Blocking.MAX_COLUMNS, layout.columns - n);
                plain.pack(worker, scratch, k, rows, n, count, packed.panels.array(), packed.offset(k, rows, n));
            }
        }
        return packed;
    }

    @Override
    public int blockDepth() {
        return layout.blockDepth;
    }

    @Override
    public long heapBytes() {
        return layout.bytes();
    }

    /** Returns whole panels of {@code columns} columns from {@code n}, in the block of depth that starts at {@code k}. */
    Span block(long k, int depth, long n, int columns) {
        return new Span(panels.array(), offset(k, depth, n), columns * Blocking.padded(depth));
    }

    /** Returns where the panel that starts at column {@code n} lies, in the block of depth that starts at {@code k}. */
    int offset(long k, int depth, long n) {
        return panels.start() + (int) (k * layout.paddedColumns() + n * Blocking.padded(depth));
    }
}
