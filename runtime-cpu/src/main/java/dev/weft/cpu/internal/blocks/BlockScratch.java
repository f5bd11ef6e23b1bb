package dev.weft.cpu.internal.blocks;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Span;
import dev.weft.cpu.internal.launch.Seat;

/** One thread's memory for products with block-quantised weights. */
public final class BlockScratch {
    public static final Seat.Equipment<BlockScratch> OF_SEAT = seat -> new BlockScratch();

    final LeftRows left = new LeftRows();
    final Span floats = Span.allocateScratch(DType.F32, Chunk.MOST_TILE_PANELS * Chunk.FLOATS);
    final Span shorts = Span.allocateScratch(DType.I16, Chunk.MOST_TILE_PANELS * Chunk.SHORTS);
    final GatheredLines gathered = new GatheredLines();

    /** Which of the current launch's blocks of rows is in {@link #left}, or -1. */
    public long heldRows = -1;
}
