package dev.weft.internal.array;

/**
 * Where the bits of a block-quantised matrix lie in an array of ints, on every device.
 *
 * <p>Rows are taken 32 at a time, as a <em>panel</em>. A panel is a run of <em>lines</em> of 16 ints, and its line {@code w}
 * holds word {@code w} of each row's {@linkplain BlockScheme stream}: int {@code i} has that of row {@code i} in its low
 * half, and that of row {@code i + 16} in its high half. So the lanes of a vector of any width run across rows, a product
 * needs no sum across lanes, and it reads a panel from its first byte to its last.
 *
 * @param depth the length of a row
 */
public record BlockLayout(BlockScheme scheme, int rows, int depth) {
    public static final int PANEL_ROWS = 32;
    public static final int LINE_INTS = PANEL_ROWS / 2;

    /** Where the first panel starts. After the header of a large array, that is the start of a cache line. */
    public static final int FIRST = 12;

    /** With fewer rows, a panel would be mostly padding. */
    private static final int FEWEST_ROWS = 8;

    /** Lays out a matrix. One of very few rows is cut into a row for each group, which keeps the order of its values. */
    public static BlockLayout of(BlockScheme scheme, int rows, int depth) {
        return rows >= FEWEST_ROWS
                ? new BlockLayout(scheme, rows, depth)
                : new BlockLayout(scheme, rows * (depth / scheme.groupLength()), scheme.groupLength());
    }

    /** Tells whether a matrix is within the lengths of Java's arrays: as values, and as bytes with its last panel padded. */
    public static boolean fits(BlockScheme scheme, double count, long depth) {
        double padded = count + (double) depth * PANEL_ROWS;
        return count <= Elements.MAX_ARRAY_LENGTH
                && padded / scheme.groupLength() * scheme.groupBytes() <= Elements.MAX_ARRAY_LENGTH;
    }

    /** Returns the number of values. */
    public int length() {
        return rows * depth;
    }

    /** Returns the size of the rows, without padding. */
    public long bytes() {
        return (long) rows * rowBytes();
    }

    public int rowGroups() {
        return depth / scheme.groupLength();
    }

    public int rowBytes() {
        return rowGroups() * scheme.groupBytes();
    }

    public int panels() {
        return (rows + PANEL_ROWS - 1) / PANEL_ROWS;
    }

    public int groupInts() {
        return scheme.groupWords() * LINE_INTS;
    }

    public int panelInts() {
        return rowGroups() * groupInts();
    }

    /** Returns where the first line of one of a panel's groups starts. */
    public int groupStart(int panel, int group) {
        return FIRST + panel * panelInts() + group * groupInts();
    }

    /** Returns the length of the array. A line to spare lets readers take the word after any other. */
    public long ints() {
        return FIRST + (long) panels() * rowGroups() * groupInts() + LINE_INTS;
    }
}
