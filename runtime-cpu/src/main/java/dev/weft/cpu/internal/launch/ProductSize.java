package dev.weft.cpu.internal.launch;

/** The sizes of one launch of a contraction. */
public record ProductSize(long batches, long rows, long columns, long depth) {
    double multiplyAdds() {
        return (double) batches * (double) rows * (double) columns * (double) depth;
    }
}
