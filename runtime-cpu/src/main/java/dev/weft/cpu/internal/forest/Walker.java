package dev.weft.cpu.internal.forest;

import dev.weft.cpu.internal.launch.Seat;
import dev.weft.cpu.internal.math.Multiples;
import dev.weft.internal.graph.Forest;
import java.util.Arrays;

/**
 * Scores any forest by walking it. Each step waits for two loads, so eight walks go abreast until all have ended: eight rows
 * down one tree, or, for the rows left over, one row down eight trees.
 */
final class Walker implements Scorer, Seat.Equipment<Walker.Scratch> {
    /** As many as x86 has registers for. */
    private static final int LANES = GRAIN;

    /** The keys of a batch, and a block of trees, share the second-level cache. */
    private static final int KEY_BYTES = 256 << 10;

    private static final int BLOCK_BYTES = 128 << 10;

    /** About so many bytes can be read in order while one walk waits for the lines that it misses. */
    private static final int BYTES_WORTH_A_WALK = 1024;

    private static final int WORDS_IN_LINE = 8;
    private static final int WIDE_SLOTS = 256;
    private static final int CACHED_BYTES = 512 << 10;

    static final class Scratch {
        /** An array's length is a power of two, so the mask that takes a slot from a word also spares the check of bounds. */
        final long[] rowKeys;

        /** For each group of rows, their keys slot by slot. */
        long[][] groupKeys = {};

        /** Where the last walks ended. */
        final long[] ends = new long[LANES];

        Scratch(int slots) {
            this.rowKeys = new long[slots];
        }

        void holdGroups(int groups) {
            int held = groupKeys.length;
            if (held < groups) {
                groupKeys = Arrays.copyOf(groupKeys, groups);
                for (int group = held; group < groups; group++) {
                    groupKeys[group] = new long[LANES * rowKeys.length];
                }
            }
        }
    }

    private final Forest forest;
    private final PackedTrees packed;
    private final int trees;
    private final int columns;
    private final int width;
    private final Forest.Vote vote;
    private final double[] values;
    private final TreeBlock[] blocks;

    Walker(Forest forest, boolean ofDoubles) {
        this.forest = forest;
        this.packed = new PackedTrees(forest, ofDoubles, LANES);
        this.trees = forest.trees();
        this.columns = forest.columns();
        this.width = forest.width();
        this.vote = forest.vote();
        this.values = forest.values();
        this.blocks = TreeBlock.divide(forest, BLOCK_BYTES);
    }

    @Override
    public long heapBytes() {
        return ((long) packed.nodes.length + values.length) * Long.BYTES;
    }

    @Override
    public Scratch create(Seat seat) {
        return new Scratch(1 << packed.slotBits);
    }

    @Override
    public int mostRows() {
        return (int) Multiples.roundUp(1 + Math.min(4095, KEY_BYTES / Long.BYTES / packed.keys.slots.count()), LANES);
    }

    @Override
    public void score(Batch batch, Seat seat) {
        Scratch scratch = seat.equipment(this);
        Arrays.fill(batch.votes, batch.firstVote, batch.firstVote + batch.count * columns, vote.identity());
        int groups = goesRowByRow() ? 0 : batch.count / LANES;
        if (groups > 0) {
            scoreGroups(batch, groups, scratch);
        }
        for (int row = groups * LANES; row < batch.count; row++) {
            packed.keys.encode(batch, row, packed.slotBits, scratch.rowKeys, 0, 1);
            scoreRow(scratch, batch.votes, batch.firstVote + row * columns);
        }
    }

    /** The keys of eight wide rows crowd the first-level cache. If the trees stay in the second anyway, groups gain nothing. */
    private boolean goesRowByRow() {
        return packed.keys.slots.count() > WIDE_SLOTS && trees >= LANES && heapBytes() <= CACHED_BYTES;
    }

    private void scoreGroups(Batch batch, int groups, Scratch scratch) {
        scratch.holdGroups(groups);
        for (int row = 0; row < groups * LANES; row++) {
            packed.keys.encode(batch, row, packed.slotBits, scratch.groupKeys[row / LANES], row % LANES, LANES);
        }
        for (TreeBlock block : blocks) {
            long walks = (long) groups * LANES * (block.toTree() - block.fromTree());
            if (walks * BYTES_WORTH_A_WALK > block.bytes(width)) {
                scratch.ends[0] = readAhead(block);
            }
            for (int group = 0; group < groups; group++) {
                int at = batch.firstVote + group * LANES * columns;
                scoreGroup(block.fromTree(), block.toTree(), scratch.groupKeys[group], scratch.ends, batch.votes, at);
            }
        }
    }

    /**
     * Brings a block into the cache in order, which is many times faster than one miss after another. Java has no prefetch
     * instruction, so this reads a word of each line, and the caller stores their sum.
     */
    private long readAhead(TreeBlock block) {
        long sum = 0;
        for (int at = 2 * block.fromSplit(); at < 2 * block.toSplit(); at += WORDS_IN_LINE) {
            sum += packed.nodes[at];
        }
        for (int at = width * block.fromLeaf(); at < width * block.toLeaf(); at += WORDS_IN_LINE) {
            sum += Double.doubleToRawLongBits(values[at]);
        }
        return sum;
    }

    private void scoreGroup(int from, int to, long[] keys, long[] ends, double[] votes, int at) {
        for (int tree = from; tree < to; tree++) {
            walkRows(packed.roots[tree], keys, ends);
            for (int lane = 0; lane < LANES; lane++) {
                cast(packed.leafOf(ends[lane]), votes, at + lane * columns);
            }
        }
    }

    private void scoreRow(Scratch scratch, double[] votes, int at) {
        long[] ends = scratch.ends;
        for (int first = 0; first < trees; first += LANES) {
            walkTrees(first, scratch.rowKeys, ends);
            int lanes = Math.min(LANES, trees - first);
            for (int lane = 0; lane < lanes; lane++) {
                cast(packed.leafOf(ends[lane]), votes, at);
            }
        }
    }

    private void cast(int leaf, double[] votes, int row) {
        if (columns == 1) {
            votes[row] = vote.combine(votes[row], values[leaf]);
            return;
        }
        int at = width == columns ? row : row + forest.firstColumn(leaf);
        for (int i = 0; i < width; i++) {
            votes[at + i] = vote.combine(votes[at + i], values[leaf * width + i]);
        }
    }

    private void walkRows(long root, long[] keys, long[] ends) {
        long[] nodes = packed.nodes;
        int shift = packed.placeShift;
        int mask = keys.length - 1;
        long a = root;
        long b = root;
        long c = root;
        long d = root;
        long e = root;
        long f = root;
        long g = root;
        long h = root;
        do {
            a = step(nodes, a, keys[((int) a * LANES) & mask], shift);
            b = step(nodes, b, keys[((int) b * LANES + 1) & mask], shift);
            c = step(nodes, c, keys[((int) c * LANES + 2) & mask], shift);
            d = step(nodes, d, keys[((int) d * LANES + 3) & mask], shift);
            e = step(nodes, e, keys[((int) e * LANES + 4) & mask], shift);
            f = step(nodes, f, keys[((int) f * LANES + 5) & mask], shift);
            g = step(nodes, g, keys[((int) g * LANES + 6) & mask], shift);
            h = step(nodes, h, keys[((int) h * LANES + 7) & mask], shift);
        } while ((((int) (a | b | c | d | e | f | g | h) * LANES) & mask) != 0);
        store(ends, a, b, c, d, e, f, g, h);
    }

    private void walkTrees(int first, long[] keys, long[] ends) {
        long[] nodes = packed.nodes;
        long[] roots = packed.roots;
        int shift = packed.placeShift;
        int mask = keys.length - 1;
        long a = roots[first];
        long b = roots[first + 1];
        long c = roots[first + 2];
        long d = roots[first + 3];
        long e = roots[first + 4];
        long f = roots[first + 5];
        long g = roots[first + 6];
        long h = roots[first + 7];
        do {
            a = step(nodes, a, keys[(int) a & mask], shift);
            b = step(nodes, b, keys[(int) b & mask], shift);
            c = step(nodes, c, keys[(int) c & mask], shift);
            d = step(nodes, d, keys[(int) d & mask], shift);
            e = step(nodes, e, keys[(int) e & mask], shift);
            f = step(nodes, f, keys[(int) f & mask], shift);
            g = step(nodes, g, keys[(int) g & mask], shift);
            h = step(nodes, h, keys[(int) h & mask], shift);
        } while (((int) (a | b | c | d | e | f | g | h) & mask) != 0);
        store(ends, a, b, c, d, e, f, g, h);
    }

    private static long step(long[] nodes, long word, long key, int shift) {
        return nodes[(int) ((word + key) >>> shift)];
    }

    private static void store(long[] ends, long a, long b, long c, long d, long e, long f, long g, long h) {
        ends[7] = h;
        ends[6] = g;
        ends[5] = f;
        ends[4] = e;
        ends[3] = d;
        ends[2] = c;
        ends[1] = b;
        ends[0] = a;
    }
}
