package dev.weft.cpu.internal.product;

/** The keys or the values, as the right operand of one of attention's two products. */
abstract class AttentionFactor {
    /** Keys have a column for each key, and values a step of depth. */
    final boolean isValues;

    /** The length of a key or of a value. */
    final int width;

    AttentionFactor(boolean isValues, int width) {
        this.isValues = isValues;
        this.width = width;
    }

    /** Returns how much of the scratch memory's panels a block of so many keys takes. */
    abstract int room(int keys);

    /** Returns the multiple, counted from the start of the block, at which a product's keys must start. */
    abstract int alignment();

    abstract void reserve(ProductScratch scratch);

    /** Readies the task's current block for any number of products. */
    abstract void load(AttentionWorker worker, AttentionTask task, int roomAt);

    /**
     * Multiplies so many of the scratch memory's lines with some of the block's keys or their values, and sets or adds to sums that lie
     * {@link Blocking#SUMS_PITCH} apart.
     */
    abstract void multiply(
            AttentionWorker worker,
            AttentionTask task,
            int roomAt,
            int rows,
            long key,
            int keys,
            int sumsAt,
            boolean adds);
}
