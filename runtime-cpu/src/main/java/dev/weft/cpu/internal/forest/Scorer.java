package dev.weft.cpu.internal.forest;

import dev.weft.cpu.internal.launch.Seat;
import dev.weft.internal.array.ConstantData;

/** A forest in the form that one method takes. Every method adds a row's votes in the order of the trees, so all give the same bits. */
public interface Scorer extends ConstantData.Variant {
    /** Batches are best a multiple of this. */
    int GRAIN = 8;

    /** Returns the most rows that a batch may have, which is such a multiple. More would not stay in the cache. */
    int mostRows();

    /** Writes every vote of the batch, with scratch memory from the seat. */
    void score(Batch batch, Seat seat);
}
