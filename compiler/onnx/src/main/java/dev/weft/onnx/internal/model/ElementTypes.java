package dev.weft.onnx.internal.model;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import java.util.List;
import java.util.Map;

/** The numbers that ONNX gives to element types. */
public final class ElementTypes {
    public static final long STRING = 8;
    public static final long UINT4 = 21;

    private static final long INT4 = 22;

    private static final Map<Long, DType> SUPPORTED = Map.ofEntries(
            Map.entry(1L, DType.F32),
            Map.entry(2L, DType.U8),
            Map.entry(3L, DType.I8),
            Map.entry(4L, DType.U16),
            Map.entry(5L, DType.I16),
            Map.entry(6L, DType.I32),
            Map.entry(7L, DType.I64),
            Map.entry(9L, DType.BOOL),
            Map.entry(10L, DType.F16),
            Map.entry(11L, DType.F64),
            Map.entry(12L, DType.U32),
            Map.entry(13L, DType.U64),
            Map.entry(14L, DType.C64),
            Map.entry(15L, DType.C128),
            Map.entry(16L, DType.BF16),
            Map.entry(UINT4, DType.U8),
            Map.entry(INT4, DType.I8));

    private static final int FIRST_NARROW = 17;
    private static final List<String> NARROW = List.of(
            "float8e4m3fn",
            "float8e4m3fnuz",
            "float8e5m2",
            "float8e5m2fnuz",
            "uint4",
            "int4",
            "float4e2m1",
            "float8e8m0",
            "uint2",
            "int2");

    private ElementTypes() {}

    public static boolean isSupported(long code) {
        return SUPPORTED.containsKey(code);
    }

    /** Tells whether a type has integers of four bits, each of which Weft holds in a byte. */
    public static boolean isFourBit(long code) {
        return code == UINT4 || code == INT4;
    }

    public static long codeOf(DType type) {
        return SUPPORTED.entrySet().stream()
                .filter(entry -> entry.getValue() == type && !isFourBit(entry.getKey()))
                .findFirst()
                .orElseThrow()
                .getKey();
    }

    public static DType of(long code) {
        DType type = SUPPORTED.get(code);
        if (type == null) {
            throw new UnsupportedModelException("unsupported: " + describeUnsupported(code));
        }
        return type;
    }

    /** Names a type that Weft lacks, and throws if ONNX lacks it too. */
    public static String describeUnsupported(long code) {
        if (code == STRING) {
            return "element type string";
        }
        if (code < FIRST_NARROW || code >= FIRST_NARROW + NARROW.size()) {
            throw new InvalidInputException("ONNX has no element type " + code);
        }
        return "element type " + NARROW.get((int) code - FIRST_NARROW);
    }
}
