package dev.weft.internal.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import java.nio.ByteOrder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The Python dictionary at the start of a {@code .npy} file. It is matched as text and never evaluated. */
record NpyHeader(DType dtype, ByteOrder order, boolean fortranOrder, long[] shape) {
    private static final Pattern DESCR = field("descr", "['\"]([<>|=]?)([^'\"]*)['\"]");
    private static final Pattern RECORD_DESCR = field("descr", "\\[");
    private static final Pattern FORTRAN_ORDER = field("fortran_order", "(True|False)");
    private static final Pattern SHAPE = field("shape", "\\(([^()]*)\\)");

    /** Python 2 wrote an L after long integers. */
    private static final Pattern DIMENSION = Pattern.compile("(\\d{1,18})L?");

    static NpyHeader parse(String text) {
        if (RECORD_DESCR.matcher(text).find()) {
            throw new InvalidInputException("holds a structured array. Save each field as an array of its own.");
        }
        Matcher descr = find(DESCR, "descr", text);
        return new NpyHeader(
                dtype(descr.group(2)),
                descr.group(1).equals(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN,
                find(FORTRAN_ORDER, "fortran_order", text).group(1).equals("True"),
                shape(find(SHAPE, "shape", text).group(1)));
    }

    /** Returns the header of a little-endian, row-major array. */
    static String format(NdArray array) {
        String dims = LongStream.of(array.shape()).mapToObj(Long::toString).collect(Collectors.joining(", "));
        return "{'descr': '" + (array.dtype().bytes() == 1 ? '|' : '<') + code(array.dtype())
                + "', 'fortran_order': False, 'shape': (" + dims + (array.rank() == 1 ? ",), }" : "), }");
    }

    private static String code(DType dtype) {
        String kind = switch (dtype) {
            case BOOL -> "b";
            case I8, I16, I32, I64 -> "i";
            case U8, U16, U32, U64 -> "u";
            case F16, BF16, F32, F64 -> "f";
            case C64, C128 -> "c";
        };
        return kind + dtype.bytes();
    }

    private static DType dtype(String code) {
        for (DType dtype : DType.values()) {
            if (dtype != DType.BF16 && code(dtype).equals(code)) {
                return dtype;
            }
        }
        String contents = switch (code.isEmpty() ? ' ' : code.charAt(0)) {
            case 'O' -> "pickled Python objects";
            case 'U', 'S' -> "text";
            case 'M', 'm' -> "dates or durations";
            default -> "the unsupported element type " + Text.quote(code);
        };
        throw new InvalidInputException("holds " + contents + ". Save numbers instead, with astype(numpy.float32).");
    }

    private static long[] shape(String tuple) {
        String[] dims = tuple.isBlank() ? new String[0] : tuple.strip().split(",", 0);
        long[] shape = new long[dims.length];
        for (int axis = 0; axis < dims.length; axis++) {
            Matcher dimension = DIMENSION.matcher(dims[axis].strip());
            if (!dimension.matches()) {
                throw new InvalidInputException("the header has the invalid shape " + Text.quote(tuple));
            }
            shape[axis] = Long.parseLong(dimension.group(1));
        }
        Limits.checkRank(shape.length);
        return shape;
    }

    private static Pattern field(String key, String value) {
        return Pattern.compile("['\"]" + key + "['\"]\\s*+:\\s*+" + value);
    }

    private static Matcher find(Pattern field, String key, String text) {
        Matcher matcher = field.matcher(text);
        if (!matcher.find()) {
            throw new InvalidInputException("the header has no valid '" + key + "': " + Text.quote(text.strip()));
        }
        return matcher;
    }
}
