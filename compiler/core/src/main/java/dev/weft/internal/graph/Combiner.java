package dev.weft.internal.graph;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.util.Locale;

/** How a reduction, scan or scatter joins values. On booleans, MAX is "any" and MIN is "all". */
public enum Combiner {
    SUM(Fn.ADD),
    PRODUCT(Fn.MUL),
    MAX(Fn.MAX),
    MIN(Fn.MIN),
    /** The later value wins. Only a scatter takes it. */
    REPLACE(Fn.WHERE);

    private final Fn fn;

    Combiner(Fn fn) {
        this.fn = fn;
    }

    /** Returns the binary function that joins two values. */
    public Fn fn() {
        if (this == REPLACE) {
            throw new IllegalStateException("replacing is not a function of two values");
        }
        return fn;
    }

    public boolean accepts(DType type) {
        return fn.accepts(type) && !(this == PRODUCT && type.isComplex());
    }

    /** Returns the result of reducing no values, with rank 0. */
    public NdArray identity(DType type) {
        return switch (this) {
            case SUM -> NdArray.scalar(type, 0L);
            case PRODUCT -> NdArray.scalar(type, 1L);
            case MAX -> NdArray.scalar(type, type == DType.BOOL ? 0 : Double.NEGATIVE_INFINITY);
            case MIN -> NdArray.scalar(type, Double.POSITIVE_INFINITY);
            case REPLACE -> throw new IllegalStateException("replacing has no identity");
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
