package dev.weft.cpu.internal.product;

import dev.weft.cpu.internal.hotspot.Span;

/** Packs each block into panels, which many rows of queries repay. It takes any operand. */
final class PackedFactor extends AttentionFactor {
    private final GroupMultiplier multiplier;
    private final Fetcher fetcher;

    PackedFactor(boolean isValues, int width, Blocking blocking, OperandLayout layout, SharedRoutines routines) {
        super(isValues, width);
        this.multiplier = new GroupMultiplier(blocking, routines);
        this.fetcher = Fetcher.ofRight(blocking, layout, routines);
    }

    @Override
    int room(int keys) {
        return (int)
                (isValues
                        ? multiplier.blocking.packedLength(keys, width)
                        : multiplier.blocking.packedLength(width, keys));
    }

    @Override
    int alignment() {
        return isValues ? Blocking.DEPTH_STEP : multiplier.blocking.panelWidth();
    }

    @Override
    void reserve(ProductScratch scratch) {
        multiplier.reserve(scratch);
    }

    @Override
    void load(AttentionWorker worker, AttentionTask task, int roomAt) {
        Span panels = task.scratch.panels(0);
        worker.onValues = isValues;
        if (isValues) {
            fetcher.pack(
                    worker,
                    task.scratch,
                    task.blockStart,
                    task.blockLength,
                    0,
                    width,
                    panels.array(),
                    panels.start() + roomAt);
        } else {
            fetcher.pack(
                    worker,
                    task.scratch,
                    0,
                    width,
                    task.blockStart,
                    task.blockLength,
                    panels.array(),
                    panels.start() + roomAt);
        }
    }

    @Override
    void multiply(
            AttentionWorker worker,
            AttentionTask task,
            int roomAt,
            int rows,
            long key,
            int keys,
            int sumsAt,
            boolean adds) {
        int skipped = (int) (key - task.blockStart);
        int at = task.scratch.panels(0).start() + roomAt;
        if (isValues) {
            multiplier.multiply(
                    task.scratch,
                    rows,
                    at + skipped * multiplier.blocking.panelWidth(),
                    Blocking.padded(task.blockLength),
                    Blocking.padded(keys),
                    width,
                    sumsAt,
                    adds);
        } else {
            int steps = Blocking.padded(width);
            multiplier.multiply(task.scratch, rows, at + skipped * steps, steps, steps, keys, sumsAt, adds);
        }
    }
}
