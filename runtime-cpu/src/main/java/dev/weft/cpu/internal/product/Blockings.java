package dev.weft.cpu.internal.product;

import dev.weft.array.DType;
import dev.weft.cpu.internal.hotspot.Target;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The tiles that suit each register file, and the choice among them. No value depends on it. */
public final class Blockings {
    /** Two blocks fit the smallest second-level cache that comes with each instruction set, though pages fill its sets unevenly. */
    private static final int BLOCK_BYTES = 150 << 10;

    private static final int AVX_512_BLOCK_BYTES = 384 << 10;

    /** A tile's size, and the share of the processor's peak that it reaches. */
    private record Candidate(int rows, int vectors, double efficiency) {}

    // The sums leave room for one row of the right operand and a broadcast or two.
    private static final List<Candidate> WITH_32_REGISTERS = List.of(
            new Candidate(6, 4, 0.9), new Candidate(8, 3, 0.87), new Candidate(12, 2, 0.8), new Candidate(12, 1, 0.45));
    private static final List<Candidate> WITH_16_REGISTERS =
            List.of(new Candidate(6, 2, 0.9), new Candidate(8, 1, 0.55));

    /** With a product and a sum for each term, a larger tile is more than C2 inlines whole. */
    private static final List<Candidate> UNFUSED = List.of(new Candidate(4, 2, 0.9), new Candidate(8, 1, 0.7));

    /** Without vectors there are no tiles. Plain loops unpack the panels, which is the faster the wider they are. */
    private static final List<Candidate> WITHOUT_TILES =
            List.of(new Candidate(4, 64, 1), new Candidate(4, 16, 0.9), new Candidate(4, 4, 0.7));

    private Blockings() {}

    /** Returns the blocking for a product with many columns. */
    public static Blocking widest(Target target, DType type) {
        return blocking(target, type, candidates(target, type).get(0));
    }

    /** Returns the blocking that gets through this many columns soonest, counting those that fill the last panel. */
    public static Blocking forColumns(Target target, DType type, long columns) {
        int lanes = lanes(target, type);
        Comparator<Candidate> byTime = Comparator.comparingDouble(tile -> {
            int width = tile.vectors * lanes;
            return Math.ceil((double) columns / width) * width / tile.efficiency;
        });
        return blocking(target, type, Collections.min(candidates(target, type), byTime));
    }

    /** Tells whether the target multiplies the type in vectors. */
    public static boolean hasTiles(Target target, DType type) {
        return target.hasVectors() && (type != DType.I64 || target.multipliesLongs());
    }

    private static int lanes(Target target, DType type) {
        return hasTiles(target, type) ? target.lanes(type) : 1;
    }

    private static List<Candidate> candidates(Target target, DType type) {
        if (!hasTiles(target, type)) {
            return WITHOUT_TILES;
        }
        if (!target.fuses(type)) {
            return UNFUSED;
        }
        return target.has32Registers() ? WITH_32_REGISTERS : WITH_16_REGISTERS;
    }

    private static Blocking blocking(Target target, DType type, Candidate tile) {
        return new Blocking(
                type,
                tile.rows,
                tile.vectors,
                lanes(target, type),
                target.isAvx512() ? AVX_512_BLOCK_BYTES : BLOCK_BYTES);
    }
}
