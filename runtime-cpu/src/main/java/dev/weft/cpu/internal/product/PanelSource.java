package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Span;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives tasks the panels of a right operand: where they are held, or else widened, turned or packed into scratch memory. */
final class PanelSource {
    private final Blocking blocking;
    private final @Nullable PackedOperand packed;
    private final NarrowOperand.@Nullable Widener widener;
    private final TurnedOperand.@Nullable Turner turner;

    /** Null if the operand is constant. */
    private final @Nullable Fetcher fetcher;

    PanelSource(Contraction product, SharedRoutines routines) {
        this.blocking = product.blocking();
        this.packed = product.packed();
        this.widener = product.held() instanceof NarrowOperand narrow ? narrow.widener(blocking, routines) : null;
        this.turner = product.held() instanceof TurnedOperand turned ? turned.new Turner(blocking, routines) : null;
        this.fetcher = product.held() == null ? Fetcher.ofRight(blocking, product.right(), routines) : null;
    }

    /** Returns the span that holds a block of this size, having made room if it is scratch memory. */
    Span room(ProductScratch scratch, int depth, int columns) {
        return packed != null ? packed.panels() : scratch.panels((int) blocking.packedLength(depth, columns));
    }

    /** Provides the block from row {@code k} and column {@code n}, and returns where it starts in the array of its {@link #room}. */
    int provide(ContractionWorker worker, ProductScratch scratch, long k, int depth, long n, int columns) {
        if (packed != null) {
            return packed.offset(k, depth, n);
        }
        Span panels = room(scratch, depth, columns);
        fill(panels, worker, scratch, k, depth, n, columns);
        return panels.start();
    }

    /** Writes a block of an operand that is not held in panels. */
    void fill(Span panels, ContractionWorker worker, ProductScratch scratch, long k, int depth, long n, int columns) {
        if (widener != null) {
            widener.widen(k, depth, n, columns, (float[]) panels.array(), panels.start());
        } else if (turner != null) {
            turner.turn(scratch, (int) k, depth, (int) n, columns, panels);
        } else {
            Objects.requireNonNull(fetcher).pack(worker, scratch, k, depth, n, columns, panels.array(), panels.start());
        }
    }
}
