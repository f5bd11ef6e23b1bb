package dev.weft.internal.reference;

import dev.weft.array.DType;
import dev.weft.internal.graph.Fn;

/** Functions of integers and booleans, held in longs. Storing a result wraps it to its type. */
final class IntegerFunctions {
    private IntegerFunctions() {}

    /** Applies a function; one of a single operand ignores {@code b}. */
    static long apply(Fn fn, DType type, long a, long b) {
        boolean unsigned = type.isUnsigned();
        int order = unsigned ? Long.compareUnsigned(a, b) : Long.compare(a, b);
        boolean shiftsAllOut = b < 0 || b >= type.bits();
        return switch (fn) {
            case NEG -> -a;
            case ABS -> unsigned ? a : Math.abs(a);
            case ADD -> a + b;
            case SUB -> a - b;
            case MUL -> a * b;
            case DIV, FLOOR_DIV, MOD, FMOD -> b == 0 ? 0 : divide(fn, unsigned, a, b);
            case POW -> power(unsigned, a, b);
            case MAX -> order >= 0 ? a : b;
            case MIN -> order <= 0 ? a : b;
            case NOT -> type == DType.BOOL ? a ^ 1 : ~a;
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            case SHIFT_LEFT -> shiftsAllOut ? 0 : a << b;
            case SHIFT_RIGHT -> {
                if (unsigned) {
                    yield shiftsAllOut ? 0 : a >>> b;
                }
                yield a >> (shiftsAllOut ? Long.SIZE - 1 : b);
            }
            case EQ -> order == 0 ? 1 : 0;
            case NE -> order != 0 ? 1 : 0;
            case LT -> order < 0 ? 1 : 0;
            case LE -> order <= 0 ? 1 : 0;
            default -> throw new IllegalArgumentException(fn + " is not a function of " + type);
        };
    }

    private static long divide(Fn fn, boolean unsigned, long a, long b) {
        return switch (fn) {
            case DIV -> unsigned ? Long.divideUnsigned(a, b) : a / b;
            case FLOOR_DIV -> unsigned ? Long.divideUnsigned(a, b) : Math.floorDiv(a, b);
            case MOD -> unsigned ? Long.remainderUnsigned(a, b) : Math.floorMod(a, b);
            default -> unsigned ? Long.remainderUnsigned(a, b) : a % b;
        };
    }

    private static long power(boolean unsigned, long base, long exponent) {
        if (!unsigned && exponent < 0 && base != 1 && base != -1) {
            return 0;
        }
        long result = 1;
        long square = base;
        for (long bits = exponent; bits != 0; bits >>>= 1) {
            result *= (bits & 1) == 0 ? 1 : square;
            square *= square;
        }
        return result;
    }
}
