package dev.weft.internal.io;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.array.Elements;
import java.util.Arrays;

/** Refuses what the heap cannot take, before it is allocated. */
public final class Memory {
    private static final long MEGABYTE = 1 << 20;

    /** Left free, so that the caller can still report a refusal. */
    private static final long RESERVE = 8 * MEGABYTE;

    private Memory() {}

    /** Watches a structure of small objects whose final size is unknown. */
    public static final class Meter {
        private final String what;
        private long used;
        private long checked;

        public Meter(String what) {
            this.what = what;
        }

        /** Counts bytes, and demands as many again as all counted so far: room for what is built from them. */
        public void add(long bytes) {
            used += bytes;
            if (used - checked > MEGABYTE) {
                require(used, what);
                checked = used;
            }
        }
    }

    /** Returns the bytes of such an array, or {@link Long#MAX_VALUE} if they exceed 63 bits. */
    public static long bytes(DType dtype, long[] shape) {
        Limits.checkRank(shape.length);
        long bytes = dtype.bytes();
        for (long dim : shape) {
            if (dim < 0) {
                throw new InvalidInputException("the shape " + Arrays.toString(shape) + " has a negative size");
            }
            bytes = dim != 0 && bytes > Long.MAX_VALUE / dim ? Long.MAX_VALUE : bytes * dim;
        }
        return bytes;
    }

    /** Allocates zeros, or says how much memory they would need. */
    public static NdArray allocate(DType dtype, long[] shape, String what) {
        long bytes = bytes(dtype, shape);
        if (bytes / dtype.realType().bytes() > Elements.MAX_ARRAY_LENGTH) {
            throw new InvalidInputException(what + " needs " + describe(bytes) + " of memory and exceeds the "
                    + Elements.MAX_ARRAY_LENGTH + " values that a Java array holds. Split it.");
        }
        require(bytes, what);
        try {
            return NdArray.zeros(dtype, shape);
        } catch (OutOfMemoryError e) {
            // The free memory may lie in pieces or in several generations, and only trying can tell.
            throw shortage(bytes, what);
        }
    }

    /** Throws unless the heap has room for this many more bytes. */
    public static void require(long bytes, String what) {
        if (bytes < MEGABYTE || bytes <= available()) {
            return;
        }
        if (bytes < Runtime.getRuntime().maxMemory()) {
            // Garbage counts as used until it is collected.
            System.gc();
        }
        if (bytes > available()) {
            throw shortage(bytes, what);
        }
    }

    /** Returns a count of bytes as a person would say it. */
    public static String describe(long bytes) {
        if (bytes == Long.MAX_VALUE) {
            return "more than 8 EB";
        }
        if (bytes < 10 * MEGABYTE) {
            return bytes + " bytes";
        }
        long megabytes = (bytes - 1) / MEGABYTE + 1;
        return megabytes < 10_240 ? megabytes + " MB" : ((megabytes - 1) / 1024 + 1) + " GB";
    }

    private static long available() {
        Runtime runtime = Runtime.getRuntime();
        return Math.max(0, runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory() - RESERVE);
    }

    private static InvalidInputException shortage(long bytes, String what) {
        return new InvalidInputException(what + " needs " + describe(bytes) + " of memory, and the heap has "
                + describe(available()) + " free. Give Java a larger heap with -Xmx.");
    }
}
