package dev.weft.cpu.internal.routine;

import dev.weft.cpu.internal.launch.Seat;
import java.util.Arrays;

/**
 * The boxes that suppression has kept so far. They are filed by their first coordinate in strips no narrower than any box, so
 * a new box can meet only those of three strips. That matters because exporters keep classes apart by moving each one's boxes
 * far from the others', and then hand over tens of thousands as one class.
 */
final class KeptBoxes {
    static final Seat.Equipment<KeptBoxes> OF_SEAT = seat -> new KeptBoxes();

    /** Leaves room for the rounding of a coordinate's strip. */
    private static final double STRIP_MARGIN = 1.001;

    private double origin;
    private double stripsPerUnit;
    private int strips;

    /** The four coordinates of each kept box. A strip has room for all its candidates. */
    private float[] kept = {};

    private int[] stripStarts = {};
    private int[] stripEnds = {};

    /** Forgets all boxes, and lays out the strips for some candidates among the boxes in an array. */
    void begin(float[] source, int start, PositionSorter candidates) {
        int count = candidates.size();
        if (stripStarts.length <= count) {
            kept = new float[4 * count];
            stripStarts = new int[count + 1];
            stripEnds = new int[count + 1];
        }
        chooseStrips(source, start, candidates);
        Arrays.fill(stripEnds, 0, strips, 0);
        for (int rank = 0; rank < count; rank++) {
            stripEnds[stripOf(source[start + 4 * candidates.position(rank)])] += 4;
        }
        for (int strip = 0, at = 0; strip < strips; strip++) {
            stripStarts[strip] = at;
            at += stripEnds[strip];
            stripEnds[strip] = stripStarts[strip];
        }
    }

    /** Keeps a candidate unless its intersection over union with a kept box is above the bound, and tells whether it did. */
    boolean admit(float[] source, int at, float overlap) {
        int own = stripOf(source[at]);
        if (overlapsAny(own, source, at, overlap)
                || (own > 0 && overlapsAny(own - 1, source, at, overlap))
                || (own + 1 < strips && overlapsAny(own + 1, source, at, overlap))) {
            return false;
        }
        System.arraycopy(source, at, kept, stripEnds[own], 4);
        stripEnds[own] += 4;
        return true;
    }

    /** A coordinate that is not finite makes the scale zero or NaN, which leaves one strip. */
    private void chooseStrips(float[] source, int start, PositionSorter candidates) {
        double least = Double.POSITIVE_INFINITY;
        double greatest = Double.NEGATIVE_INFINITY;
        double widest = 0;
        for (int rank = 0; rank < candidates.size(); rank++) {
            int at = start + 4 * candidates.position(rank);
            least = Math.min(least, source[at]);
            greatest = Math.max(greatest, source[at]);
            widest = Math.max(widest, (double) source[at + 2] - source[at]);
        }
        origin = least;
        stripsPerUnit = 1 / (STRIP_MARGIN * Math.max(widest, (greatest - least) / candidates.size()));
        strips = Math.max(0, (int) ((greatest - least) * stripsPerUnit)) + 1;
    }

    private int stripOf(float coordinate) {
        return (int) ((coordinate - origin) * stripsPerUnit);
    }

    @SuppressWarnings("ShortCircuitBoolean")
    private boolean overlapsAny(int strip, float[] source, int box, float overlap) {
        float[] others = kept;
        float top = source[box];
        float left = source[box + 1];
        float bottom = source[box + 2];
        float right = source[box + 3];
        float area = (bottom - top) * (right - left);
        for (int at = stripStarts[strip], end = stripEnds[strip]; at < end; at += 4) {
            // Few boxes meet, and one branch that says so is easier to predict than four.
            if (top < others[at + 2] & others[at] < bottom & left < others[at + 3] & others[at + 1] < right) {
                float height = Math.min(bottom, others[at + 2]) - Math.max(top, others[at]);
                float width = Math.min(right, others[at + 3]) - Math.max(left, others[at + 1]);
                float shared = height * width;
                float otherArea = (others[at + 2] - others[at]) * (others[at + 3] - others[at + 1]);
                if (height > 0 && shared > 0 && shared / (area + otherArea - shared) > overlap) {
                    return true;
                }
            }
        }
        return false;
    }
}
