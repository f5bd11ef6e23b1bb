package dev.weft.array;

/**
 * The ways to store a weight as short codes that share a scale, with GGUF's names and bytes. A block is a run of values
 * along the last axis.
 */
public enum BlockFormat {
    /** 8-bit codes and a scale: 8.5 bits for each value. */
    Q8_0(32, 34),
    /** 4-bit codes and a scale: 4.5 bits for each value. */
    Q4_0(32, 18),
    /** 4-bit codes, a scale and a minimum: 5 bits for each value. */
    Q4_1(32, 20),
    /** 5-bit codes and a scale: 5.5 bits for each value. */
    Q5_0(32, 22),
    /** 5-bit codes, a scale and a minimum: 6 bits for each value. */
    Q5_1(32, 24),
    /** 4-bit codes, with a 6-bit scale and minimum for every 32: 4.5 bits for each value. */
    Q4_K(256, 144),
    /** 5-bit codes, with a 6-bit scale and minimum for every 32: 5.5 bits for each value. */
    Q5_K(256, 176),
    /** 6-bit codes, with an 8-bit scale for every 16: 6.56 bits for each value. */
    Q6_K(256, 210);

    private final int blockLength;
    private final int blockBytes;

    BlockFormat(int blockLength, int blockBytes) {
        this.blockLength = blockLength;
        this.blockBytes = blockBytes;
    }

    /** Returns the values in one block. The last axis of a weight must be a multiple of it. */
    public int blockLength() {
        return blockLength;
    }

    /** Returns the bytes of one block. */
    public int blockBytes() {
        return blockBytes;
    }
}
