package dev.weft.onnx.internal.export;

import static dev.weft.array.DType.BOOL;
import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.F64;
import static dev.weft.array.DType.I32;
import static dev.weft.array.DType.I64;
import static dev.weft.array.DType.I8;
import static dev.weft.array.DType.U32;
import static dev.weft.array.DType.U64;
import static dev.weft.array.DType.U8;

import dev.weft.array.DType;
import dev.weft.internal.pass.ExactCasts;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The element types in which each operator is written. ONNX allows more than runtimes have kernels for, so other types are
 * computed in a wider one. For 16-bit floats that is also what makes each step round, as it does in Weft.
 */
final class KernelTypes {
    /** Narrowest first. */
    private static final List<DType> CARRIERS = List.of(U8, I32, I64, F32, F64);

    private static final Set<DType> COMMON = EnumSet.of(I32, I64, F32, F64);
    private static final Map<String, Set<DType>> BY_OPERATOR = new HashMap<>();

    static {
        allow(EnumSet.allOf(DType.class), "Concat Gather GatherElements Reshape Slice Squeeze Transpose Unsqueeze");
        allow(EnumSet.complementOf(EnumSet.of(DType.BF16)), "Expand");
        allow(commonAnd(BOOL, I8, U8, U32, U64), "Pad");
        allow(commonAnd(I8, U8, U32, U64), "Max Min Clip");
        allow(commonAnd(U8), "Where");
        allow(commonAnd(BOOL), "Equal");
        allow(commonAnd(U32, U64), "Add Sub Mul Div Mod Less LessOrEqual");
        allow(EnumSet.of(U32, U64), "BitShift");
        allow(EnumSet.of(BOOL), "And Or Xor Not");
        allow(
                EnumSet.of(I8, DType.I16, I32, I64, U8, DType.U16, U32, U64),
                "BitwiseAnd BitwiseOr BitwiseXor BitwiseNot");
    }

    private KernelTypes() {}

    /** Returns the type in which an operator computes on these values. A u64 may become an i64, which keeps only its bits. */
    static DType carrier(String operator, DType type) {
        Set<DType> allowed = BY_OPERATOR.getOrDefault(operator, COMMON);
        if (allowed.contains(type)) {
            return type;
        }
        return CARRIERS.stream()
                .filter(carrier -> allowed.contains(carrier) && ExactCasts.keepsEveryValue(type, carrier))
                .findFirst()
                .orElse(I64);
    }

    private static Set<DType> commonAnd(DType first, DType... others) {
        Set<DType> types = EnumSet.of(first, others);
        types.addAll(COMMON);
        return types;
    }

    private static void allow(Set<DType> types, String operators) {
        List.of(operators.split(" ", -1)).forEach(operator -> BY_OPERATOR.put(operator, types));
    }
}
