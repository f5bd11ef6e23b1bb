package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.Seat;
import org.jspecify.annotations.Nullable;

/**
 * The blocks that one thread has packed of operands which stay the same while a loop runs, so that later rounds need not pack them
 * again. A thread tends to get the same blocks in every round. Their memory serves one loop after another.
 */
final class KeptPanels {
    /** Blocks that the caches cannot hold are read from memory about as fast as they are packed. */
    private static final long MOST_BYTES = 4 << 20;

    private static final int MOST_BLOCKS = 64;

    /** Room for a block, and what it holds. */
    static final class Block {
        final Span panels;
        boolean isPacked;

        private @Nullable Object launch;
        private int operand;
        private long k;
        private long n;

        private Block(Span panels) {
            this.panels = panels;
        }
    }

    private final DType type;
    private final Block[] blocks = new Block[MOST_BLOCKS];
    private int used;
    private long bytes;

    /** The {@linkplain Seat#steadyPeriod period} in which the used blocks were packed. */
    private long period;

    /** The place of the present launch's right operand among the steady buffers. */
    private int operand = Seat.UNSTEADY;

    KeptPanels(DType type) {
        this.type = type;
    }

    /** Notes the buffer from which a launch is about to take its right operand. */
    void begin(Seat seat, @Nullable Object buffer) {
        operand = seat.placeAmongSteady(buffer);
        if (period != seat.steadyPeriod()) {
            period = seat.steadyPeriod();
            used = 0;
        }
    }

    /** Returns the launch's block from row {@code k} and column {@code n}, or null if it cannot be kept. */
    @Nullable
    Block find(Object launch, long k, long n, int length) {
        if (operand == Seat.UNSTEADY) {
            return null;
        }
        for (int i = 0; i < used; i++) {
            Block block = blocks[i];
            if (block.launch == launch && block.operand == operand && block.k == k && block.n == n) {
                return block;
            }
        }
        if (used == MOST_BLOCKS || !makeRoom(length)) {
            return null;
        }
        Block block = blocks[used++];
        block.isPacked = false;
        block.launch = launch;
        block.operand = operand;
        block.k = k;
        block.n = n;
        return block;
    }

    private boolean makeRoom(int length) {
        long growth = (long) (length - (blocks[used] == null ? 0 : blocks[used].panels.length())) * type.bytes();
        if (bytes + growth > MOST_BYTES) {
            return false;
        }
        if (growth > 0) {
            blocks[used] = new Block(Span.allocate(type, length));
            bytes += growth;
        }
        return true;
    }
}
