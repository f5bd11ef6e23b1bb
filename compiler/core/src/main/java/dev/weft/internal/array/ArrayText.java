package dev.weft.internal.array;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints an array as NumPy's {@code array2string} does with its default options. */
public final class ArrayText {
    private static final int LINE_WIDTH = 75;
    private static final int PRINTED_IN_FULL = 1000;
    private static final int EDGE_ITEMS = 3;
    private static final int ELLIPSIS = -1;
    private static final String MISSING = "None";

    private final NdArray array;
    private final IntFunction<String> element;

    private ArrayText(NdArray array) {
        this.array = array;
        element = elementFormat(array, visiblePositions(array));
    }

    public static String of(NdArray array) {
        return array.size() == 0 ? "[]" : new ArrayText(array).block(0, 0);
    }

    /** Prints an array of rank 0 as NumPy's {@code print} does: as the Python value, with all its digits. */
    public static String ofScalar(NdArray scalar) {
        if (scalar.isText()) {
            return Objects.requireNonNullElse(scalar.toStringArray()[0], MISSING);
        }
        DType type = scalar.dtype().realType();
        if (!type.isFloat()) {
            return of(scalar);
        }
        double[] parts = scalar.toDoubleArray();
        String real = FloatColumn.alone(type, parts[0]);
        if (parts.length == 1) {
            return real.matches("-?\\d+") ? real + ".0" : real;
        }
        String imaginary = FloatColumn.alone(type, parts[1]) + "j";
        return real.equals("0") ? imaginary : "(" + real + (imaginary.startsWith("-") ? "" : "+") + imaginary + ")";
    }

    /** Prints the sub-array whose indices before the axis have the given row-major rank. */
    private String block(int axis, int prefix) {
        if (axis == array.rank()) {
            return element.apply(prefix);
        }
        int axesLeft = array.rank() - axis;
        String indent = " ".repeat(axis + 1);
        StringBuilder text = new StringBuilder();
        int lineStart = -indent.length();
        for (int index : visibleIndices(array, axis)) {
            String item = index == ELLIPSIS ? "..." : block(axis + 1, prefix * (int) array.dim(axis) + index);
            if (!text.isEmpty() && axesLeft > 1) {
                text.append("\n".repeat(axesLeft - 1)).append(indent);
            } else if (!text.isEmpty()) {
                text.append(' ');
                // Each line keeps room for every closing bracket.
                if (text.codePointCount(Math.max(0, lineStart), text.length())
                                - Math.min(0, lineStart)
                                + item.codePointCount(0, item.length())
                        > LINE_WIDTH - array.rank()) {
                    text.setLength(text.toString().stripTrailing().length());
                    lineStart = text.length() + 1;
                    text.append('\n').append(indent);
                }
            }
            text.append(item);
        }
        return "[" + text + "]";
    }

    private static int[] visibleIndices(NdArray array, int axis) {
        int length = (int) array.dim(axis);
        if (array.size() <= PRINTED_IN_FULL || length <= 2 * EDGE_ITEMS) {
            return IntStream.range(0, length).toArray();
        }
        return IntStream.rangeClosed(0, 2 * EDGE_ITEMS)
                .map(i -> i < EDGE_ITEMS ? i : i == EDGE_ITEMS ? ELLIPSIS : length - 2 * EDGE_ITEMS - 1 + i)
                .toArray();
    }

    private static int[] visiblePositions(NdArray array) {
        int[] positions = {0};
        for (int axis = 0; axis < array.rank(); axis++) {
            int length = (int) array.dim(axis);
            int[] indices = visibleIndices(array, axis);
            positions = Arrays.stream(positions)
                    .flatMap(prefix ->
                            Arrays.stream(indices).filter(i -> i != ELLIPSIS).map(i -> prefix * length + i))
                    .toArray();
        }
        return positions;
    }

    private static IntFunction<String> elementFormat(NdArray array, int[] visible) {
        if (array.isText()) {
            return position -> quoted(((String[]) array.data())[position]);
        }
        DType dtype = array.dtype();
        if (dtype == DType.BOOL) {
            String yes = array.rank() == 0 ? "True" : " True";
            return position -> array.getLong(position) != 0 ? yes : "False";
        }
        if (dtype.isFloat()) {
            return floatFormat(dtype, visible, array::getDouble, false);
        }
        if (dtype.isComplex()) {
            NdArray parts = NdArray.of(dtype.realType(), array.data(), 2 * array.size());
            IntFunction<String> real = floatFormat(parts.dtype(), visible, i -> parts.getDouble(2L * i), false);
            IntFunction<String> imaginary = floatFormat(parts.dtype(), visible, i -> parts.getDouble(2L * i + 1), true);
            return position -> real.apply(position) + imaginary.apply(position).replaceFirst(" *$", "j$0");
        }
        IntFunction<String> digits = position -> dtype == DType.U64
                ? Long.toUnsignedString(array.getLong(position))
                : Long.toString(array.getLong(position));
        int width =
                Arrays.stream(visible).map(i -> digits.apply(i).length()).max().orElse(0);
        return position -> FloatColumn.padLeft(digits.apply(position), width);
    }

    /** Writes a string as Python does. */
    private static String quoted(@Nullable String text) {
        if (text == null) {
            return MISSING;
        }
        char quote = text.contains("'") && !text.contains("\"") ? '"' : '\'';
        StringBuilder shown = new StringBuilder().append(quote);
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int special = ("\n\r\t\\" + quote).indexOf(c);
            if (special >= 0) {
                shown.append('\\').append(("nrt\\" + quote).charAt(special));
            } else {
                shown.append(Character.isISOControl(c) ? String.format("\\x%02x", (int) c) : c);
            }
        }
        return shown.append(quote).toString();
    }

    private static IntFunction<String> floatFormat(
            DType dtype, int[] visible, IntToDoubleFunction value, boolean plusSign) {
        FloatColumn column =
                new FloatColumn(dtype, Arrays.stream(visible).mapToDouble(value).toArray(), plusSign);
        return position -> column.format(value.applyAsDouble(position));
    }
}
