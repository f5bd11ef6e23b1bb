package dev.weft.cpu.internal.blocks;

/**
 * The generated vector code for one scheme. C2 inlines only some forty vector operations into a method, so a product goes through
 * stages, each of which does one {@link Chunk}. Their floats and shorts are laid out as it says, and a call with a count of 0 does
 * nothing.
 */
public interface BlockStages {
    /** Widens the line of f16s at the same place in each of so many groups. */
    void widenHalves(int[] words, int at, float[] floats, int to, int count);

    /** Joins the two lines that have the halves of f32s, likewise. */
    void joinFloats(int[] words, int at, float[] floats, int to, int count);

    /** The stages for codes that meet rounded activations, and are summed in {@link CodeRuns}. */
    interface OfRuns extends BlockStages {
        /** Finds the scales and offsets of so many blocks, from the widened halves and any factors. */
        void applyFactors(int[] words, int at, float[] floats, int floatsAt, int count);

        /** Finds the dot products of so many runs with one row's {@linkplain LeftRows#terms terms}. */
        void streamRuns(int[] words, int at, short[] terms, int termsAt, short[] shorts, int shortsAt, int count);

        /** Gives each code of so many runs a short of its own, less the centre. */
        void unpackRuns(int[] words, int at, short[] shorts, int shortsAt, int count);

        int tilePanels();

        /** Finds the dot products of so many unpacked runs, in each of a tile's panels, with its rows of levels. */
        void multiplyTile(int[] levels, int levelsAt, short[] shorts, int shortsAt, int count);

        /** Adds so many of one row's dot products to its sums. */
        void addRuns(
                short[] shorts,
                int dotsAt,
                float[] floats,
                int floatsAt,
                float[] steps,
                int stepsAt,
                float[] sums,
                int sumsAt,
                int count);
    }

    /** The stages for codes that meet floats. */
    interface OfFloats extends BlockStages, CodeWidener {
        /** Finds the dot products of so many blocks with one row, as a {@link PlainFloatMultiplier} does. */
        void streamCodes(int[] words, int at, float[] values, int valuesAt, float[] floats, int floatsAt, int count);

        /** Begins to widen, by putting each block's scale where its first step will be, and any shift where its second will. */
        void placeHeaders(int[] words, int at, int lift, int rows, float[] panels, int to, int pitch, int count);

        /** Writes the values of the blocks over those. */
        void fillBlocks(int[] words, int at, int lift, int rows, float[] panels, int to, int pitch, int count);

        @Override
        default void widenCodes(int[] words, int at, int lift, int rows, float[] panels, int to, int pitch, int count) {
            placeHeaders(words, at, lift, rows, panels, to, pitch, count);
            fillBlocks(words, at, lift, rows, panels, to, pitch, count);
        }

        /** Shifts and scales so many of those, and adds them to the row's sums. */
        void addBlocks(float[] floats, int floatsAt, float[] totals, int totalsAt, float[] sums, int sumsAt, int count);
    }
}
