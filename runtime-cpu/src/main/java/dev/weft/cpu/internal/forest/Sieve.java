package dev.weft.cpu.internal.forest;

import dev.weft.cpu.internal.launch.Seat;
import dev.weft.internal.graph.Forest;
import java.util.Arrays;

/**
 * Scores small trees by passing a whole batch through every split, with one bit for each row. A split then costs a few
 * instructions for 256 rows, and no row follows a path.
 *
 * <p>Number a tree's leaves from the true side on, and let <em>cut</em> {@code i} be the set of rows that end in leaf {@code i}
 * or a later one. A split over the leaves from {@code low} up to {@code high} divides them at some {@code middle}, and
 * {@code cut[middle] = cut[high] | (cut[low] & failing)}, where {@code failing} is the set of rows that fail its condition.
 * From one leaf's Gray code to the next a single bit changes, so each bit of a row's code is the parity of some cuts. Those
 * eight sets, transposed, give a byte for each row, which picks its value from the tree's table.
 */
final class Sieve implements Scorer, Seat.Equipment<Sieve.Scratch> {
    static final int MOST_LEAVES = 1 << Byte.SIZE;

    /** The words in a set of rows. */
    private static final int WORDS = 4;

    static final int ROWS = WORDS * Long.SIZE;

    // A split's word holds where its sets start: the failing rows in the high half, and the three cuts in these fields.
    private static final int CUT_BITS = 11;
    private static final int CUT_MASK = (1 << CUT_BITS) - 1;
    private static final int FAILING_SHIFT = 3 * CUT_BITS;

    static final class Scratch {
        final double[] feature = new double[ROWS];
        final int[] ranks = new int[ROWS];

        /** A set for each condition, after one that is never read. */
        final long[] failing;

        final long[] cuts = new long[WORDS * (MOST_LEAVES + 1)];

        /** A set for each bit of the codes. */
        final long[] codeBits = new long[WORDS * Byte.SIZE];

        /** By column, and then by row. */
        final double[][] sums;

        Scratch(int conditions, int columns) {
            this.failing = new long[WORDS * (1 + conditions)];
            this.sums = new double[columns][ROWS];
            Arrays.fill(cuts, 0, WORDS, -1);
        }
    }

    private static final class Tree {
        /** Each comes after its parent. */
        final long[] splits;

        /** By the Gray code of the leaf's number. */
        final double[] values;

        int column;
        private int added;

        Tree(int leaves) {
            this.splits = new long[leaves - 1];
            this.values = new double[1 << PackedTrees.bitsFor(leaves)];
        }
    }

    private final Conditions conditions;
    private final Tree[] trees;
    private final int columns;

    /** Takes a forest that {@linkplain ForestShape#suitsSieve suits it}. */
    Sieve(Forest forest, ForestShape shape) {
        int[] conditionOfSplit = new int[forest.splits()];
        this.conditions = new Conditions(forest, conditionOfSplit);
        this.columns = forest.columns();
        this.trees = new Tree[forest.trees()];
        for (int i = 0; i < trees.length; i++) {
            trees[i] = new Tree(shape.leavesUnder(forest.root(i)));
            add(trees[i], forest.root(i), 0, forest, shape, conditionOfSplit);
        }
    }

    private static void add(Tree tree, int node, int low, Forest forest, ForestShape shape, int[] conditionOfSplit) {
        if (node < 0) {
            tree.values[low ^ (low >> 1)] = forest.value(~node, 0);
            tree.column = forest.firstColumn(~node);
            return;
        }
        int middle = low + shape.leavesUnder(forest.whenTrue(node));
        long high = (long) low + shape.leavesUnder(node);
        long failing = 1L + conditionOfSplit[node];
        tree.splits[tree.added++] =
                WORDS * (failing << FAILING_SHIFT | high << (2 * CUT_BITS) | (long) middle << CUT_BITS | low);
        add(tree, forest.whenTrue(node), low, forest, shape, conditionOfSplit);
        add(tree, forest.whenFalse(node), middle, forest, shape, conditionOfSplit);
    }

    @Override
    public long heapBytes() {
        long words = 0;
        for (Tree tree : trees) {
            words += tree.splits.length + tree.values.length;
        }
        return words * Long.BYTES + conditions.heapBytes();
    }

    @Override
    public Scratch create(Seat seat) {
        return new Scratch(conditions.count, columns);
    }

    @Override
    public int mostRows() {
        return ROWS;
    }

    @Override
    public void score(Batch batch, Seat seat) {
        Scratch scratch = seat.equipment(this);
        Arrays.fill(scratch.failing, 0);
        // A feature's first rank goes in the last set of the one before, which must not have been written yet.
        for (int i = conditions.byFeature.length - 1; i >= 0; i--) {
            findFailing(conditions.byFeature[i], batch, scratch);
        }
        for (double[] column : scratch.sums) {
            Arrays.fill(column, 0);
        }
        for (Tree tree : trees) {
            cut(tree.splits, scratch.failing, scratch.cuts);
            findCodeBits(scratch.cuts, tree.splits.length + 1, scratch.codeBits);
            for (int word = 0; word * Long.SIZE < batch.count; word++) {
                addValues(scratch.codeBits, word, tree.values, scratch.sums[tree.column]);
            }
        }
        for (int column = 0; column < columns; column++) {
            copyOut(scratch.sums[column], batch, column);
        }
    }

    private void copyOut(double[] sums, Batch batch, int column) {
        for (int row = 0; row < batch.count; row++) {
            batch.votes[batch.firstVote + row * columns + column] = sums[row];
        }
    }

    /** Puts each row in the set of the last condition that it fails, and from there in those of all earlier ones. */
    private static void findFailing(Conditions.OnFeature on, Batch batch, Scratch scratch) {
        double[] values = scratch.feature;
        long[] failing = scratch.failing;
        for (int row = 0; row < batch.count; row++) {
            values[row] = batch.value(row, on.feature);
        }
        on.rank(values, batch.count, scratch.ranks);
        for (int word = 0; word * Long.SIZE < batch.count; word++) {
            int before = WORDS * on.first + word;
            long missing = mark(values, scratch.ranks, word, batch.count, failing, before);
            failing[before] = 0;
            long rows = 0;
            for (int rank = on.count(); rank > 0; rank--) {
                rows |= failing[before + WORDS * rank];
                failing[before + WORDS * rank] = (rows & ~missing) | (on.passesMissing[rank - 1] ? 0 : missing);
            }
        }
    }

    /** Marks the rows of one word by their ranks, and returns those whose value is missing. */
    private static long mark(double[] values, int[] ranks, int word, int count, long[] failing, int before) {
        long infinity = Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
        long missing = 0;
        for (int row = word * Long.SIZE; row < Math.min(count, (word + 1) * Long.SIZE); row++) {
            failing[before + WORDS * ranks[row]] |= 1L << row;
            missing |=
                    (infinity - (Double.doubleToRawLongBits(values[row]) & Long.MAX_VALUE)) >>> (Long.SIZE - 1) << row;
        }
        return missing;
    }

    private static void cut(long[] splits, long[] failing, long[] cuts) {
        int end = WORDS * (splits.length + 1);
        Arrays.fill(cuts, end, end + WORDS, 0);
        for (long split : splits) {
            int low = (int) split & CUT_MASK;
            int middle = (int) (split >>> CUT_BITS) & CUT_MASK;
            int high = (int) (split >>> (2 * CUT_BITS)) & CUT_MASK;
            int fails = (int) (split >>> FAILING_SHIFT);
            long last = cuts[high + 3] | (cuts[low + 3] & failing[fails + 3]);
            long first = cuts[high] | (cuts[low] & failing[fails]);
            long second = cuts[high + 1] | (cuts[low + 1] & failing[fails + 1]);
            long third = cuts[high + 2] | (cuts[low + 2] & failing[fails + 2]);
            cuts[middle + 3] = last;
            cuts[middle] = first;
            cuts[middle + 1] = second;
            cuts[middle + 2] = third;
        }
    }

    /** The Gray code's bit {@code b} changes at the odd multiples of {@code 2^b}. */
    private static void findCodeBits(long[] cuts, int leaves, long[] codeBits) {
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            long first = 0;
            long second = 0;
            long third = 0;
            long last = 0;
            for (int at = WORDS << bit; at < WORDS * leaves; at += (2 * WORDS) << bit) {
                last ^= cuts[at + 3];
                first ^= cuts[at];
                second ^= cuts[at + 1];
                third ^= cuts[at + 2];
            }
            codeBits[3 * Byte.SIZE + bit] = last;
            codeBits[bit] = first;
            codeBits[Byte.SIZE + bit] = second;
            codeBits[2 * Byte.SIZE + bit] = third;
        }
    }

    /** Adds the values of one word's rows. Once transposed, byte {@code k} of word {@code j} is the code of row {@code 8k + j}. */
    private static void addValues(long[] codeBits, int word, double[] values, double[] sums) {
        int first = word * Byte.SIZE;
        transposeBytes(codeBits, first);
        int mask = values.length - 1;
        for (int j = 0; j < Byte.SIZE; j++) {
            long codes = codeBits[first + j];
            int row = word * Long.SIZE + j;
            for (int k = 0; k < Long.SIZE; k += Byte.SIZE) {
                sums[row + k] += values[(int) (codes >>> k) & mask];
            }
        }
    }

    /** Takes the same byte of eight words as a matrix of bits, and transposes all eight matrices, by swapping ever smaller squares. */
    private static void transposeBytes(long[] words, int first) {
        for (int i = first; i < first + 4; i++) {
            swap(words, i, 4, 0x0f0f0f0f0f0f0f0fL);
        }
        for (int i = 0; i < 4; i++) {
            swap(words, first + i + (i & 2), 2, 0x3333333333333333L);
        }
        for (int i = 0; i < 4; i++) {
            swap(words, first + 2 * i, 1, 0x5555555555555555L);
        }
    }

    private static void swap(long[] words, int at, int distance, long lowBits) {
        long difference = ((words[at] >>> distance) ^ words[at + distance]) & lowBits;
        words[at + distance] ^= difference;
        words[at] ^= difference << distance;
    }
}
