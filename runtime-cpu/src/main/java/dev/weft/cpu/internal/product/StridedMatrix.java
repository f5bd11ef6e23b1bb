package dev.weft.cpu.internal.product;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/**
 * Where the elements of a matrix lie in an array. Each axis is a number with digits, fastest first: a plain or transposed
 * matrix has one for each axis, and the depth of a convolution's filters has one for the channel and one for the tap.
 */
public record StridedMatrix(int offset, List<Digit> depth, List<Digit> columns) {
    /** So many positions, which are {@code stride} elements apart. */
    public record Digit(int extent, int stride) {}

    /** Returns the digits of an axis whose elements lie at these positions, or none if no digits give them. */
    public static List<Digit> digitsOf(int[] positions) {
        List<Digit> digits = new ArrayList<>();
        int step = 1;
        do {
            int stride = step < positions.length ? positions[step] - positions[0] : 1;
            int extent = 1;
            while (extent * step < positions.length && positions[extent * step] - positions[0] == extent * stride) {
                extent++;
            }
            digits.add(new Digit(extent, stride));
            step *= extent;
        } while (step < positions.length);
        for (int i = 0; i < positions.length; i++) {
            if (step != positions.length || positions[i] != positions[0] + position(digits, i)) {
                return List.of();
            }
        }
        return List.copyOf(digits);
    }

    public StridedMatrix transposed() {
        return new StridedMatrix(offset, columns, depth);
    }

    /** Sets the bit of every element that the matrix takes from the array. */
    public void markIn(BitSet elements) {
        List<Digit> digits = new ArrayList<>(depth);
        digits.addAll(columns);
        digits.sort(Comparator.comparingInt(Digit::stride));
        int run = 1;
        List<Digit> apart = new ArrayList<>();
        for (Digit digit : digits) {
            if (digit.stride == run) {
                run *= digit.extent;
            } else {
                apart.add(digit);
            }
        }
        for (int i = 0; i < count(apart); i++) {
            int start = offset + position(apart, i);
            elements.set(start, start + run);
        }
    }

    static int count(List<Digit> digits) {
        int count = 1;
        for (Digit digit : digits) {
            count *= digit.extent;
        }
        return count;
    }

    static int position(List<Digit> digits, int index) {
        int position = 0;
        for (int i = 0, rest = index; rest > 0 && i < digits.size(); i++) {
            Digit digit = digits.get(i);
            position += rest % digit.extent * digit.stride;
            rest /= digit.extent;
        }
        return position;
    }
}
