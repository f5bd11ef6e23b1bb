package dev.weft.array;

import dev.weft.error.InvalidInputException;
import java.util.Arrays;
import java.util.Locale;

/**
 * The type of a tensor's elements.
 *
 * <p>Unsigned integers and 16-bit floats are stored as bits in the Java type of their width. A complex number is
 * stored as two neighbouring reals, the real part first.
 */
public enum DType {
    BOOL(Family.BOOLEAN, 1, boolean.class),
    I8(Family.SIGNED, 1, byte.class),
    I16(Family.SIGNED, 2, short.class),
    I32(Family.SIGNED, 4, int.class),
    I64(Family.SIGNED, 8, long.class),
    U8(Family.UNSIGNED, 1, byte.class),
    U16(Family.UNSIGNED, 2, short.class),
    U32(Family.UNSIGNED, 4, int.class),
    U64(Family.UNSIGNED, 8, long.class),
    F16(Family.FLOAT, 2, short.class),
    BF16(Family.FLOAT, 2, short.class),
    F32(Family.FLOAT, 4, float.class),
    F64(Family.FLOAT, 8, double.class),
    C64(Family.COMPLEX, 8, float.class),
    C128(Family.COMPLEX, 16, double.class);

    private enum Family {
        BOOLEAN,
        SIGNED,
        UNSIGNED,
        FLOAT,
        COMPLEX
    }

    private final Family family;
    private final int bytes;
    private final Class<?> storageType;

    DType(Family family, int bytes, Class<?> storageType) {
        this.family = family;
        this.bytes = bytes;
        this.storageType = storageType;
    }

    /** Returns the type with this name, such as {@code f32}, in either case. */
    public static DType parse(String name) {
        for (DType type : values()) {
            if (type.name().equalsIgnoreCase(name)) {
                return type;
            }
        }
        throw new InvalidInputException("unknown element type '" + name + "'. Use one of " + Arrays.toString(values()));
    }

    /** Returns the bytes that one element takes. */
    public int bytes() {
        return bytes;
    }

    /** Returns the bits that one element takes. */
    public int bits() {
        return bytes * Byte.SIZE;
    }

    /** Returns the primitive type of the Java array that stores such elements. */
    public Class<?> storageType() {
        return storageType;
    }

    /** Tells whether this is one of the four real floating-point types. */
    public boolean isFloat() {
        return family == Family.FLOAT;
    }

    /** Tells whether this is {@link #F16} or {@link #BF16}. */
    public boolean isHalf() {
        return this == F16 || this == BF16;
    }

    /** Tells whether this is one of the eight integer types. */
    public boolean isInteger() {
        return family == Family.SIGNED || family == Family.UNSIGNED;
    }

    /** Tells whether this is an unsigned integer type. */
    public boolean isUnsigned() {
        return family == Family.UNSIGNED;
    }

    /** Tells whether this is a complex type. */
    public boolean isComplex() {
        return family == Family.COMPLEX;
    }

    /** Returns the type of a complex number's parts; any other type returns itself. */
    public DType realType() {
        return switch (this) {
            case C64 -> F32;
            case C128 -> F64;
            default -> this;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
