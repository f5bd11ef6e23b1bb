package dev.weft.cpu.internal.loops;

import static dev.weft.cpu.internal.loops.WinogradLoops.POINTS;
import static dev.weft.cpu.internal.loops.WinogradLoops.RESULTS;

/**
 * Winograd's {@link LineTransform}s in plain loops, for one thread. C2 vectorises those only if each line has an array of its own,
 * so the lines of many sets are copied to such arrays and back.
 */
public final class StagedTransforms {
    private static final int BLOCK = 512;

    private final float[][] lines = new float[POINTS][BLOCK];

    /** From six pixels to their factors at the six points. */
    public final LineTransform spread = new Staged(true);

    /** From the products at the six points to four results. It tells if any is not finite. */
    public final LineTransform gather = new Staged(false);

    private final class Staged implements LineTransform {
        private final boolean spreads;

        Staged(boolean spreads) {
            this.spreads = spreads;
        }

        @Override
        public boolean apply(
                float[] from,
                int[] sources,
                int at,
                int step,
                float[] to,
                int[] targets,
                int toAt,
                int toStep,
                int length,
                int sets) {
            boolean suspect = false;
            for (int first = 0; first < length; first += BLOCK) {
                int part = Math.min(BLOCK, length - first);
                for (int set = 0, count; set < sets; set += count) {
                    count = Math.min(BLOCK / part, sets - set);
                    for (int line = 0; line < POINTS; line++) {
                        copy(from, at + sources[line] + set * step + first, step, lines[line], 0, part, part, count);
                    }
                    if (spreads) {
                        WinogradLoops.spread(lines, count * part);
                    } else {
                        suspect |= WinogradLoops.gather(lines, count * part);
                    }
                    for (int line = 0; line < (spreads ? POINTS : RESULTS); line++) {
                        copy(
                                lines[line],
                                0,
                                part,
                                to,
                                toAt + targets[line] + set * toStep + first,
                                toStep,
                                part,
                                count);
                    }
                }
            }
            return suspect;
        }
    }

    private static void copy(float[] from, int at, int step, float[] to, int toAt, int toStep, int length, int sets) {
        for (int set = 0; set < sets; set++) {
            System.arraycopy(from, at + set * step, to, toAt + set * toStep, length);
        }
    }
}
