package dev.weft.cuda.internal;

import java.nio.ByteBuffer;

/** Copies between Java arrays of any storage type and native memory. */
final class HostArrays {
    private HostArrays() {}

    static int elementBytes(Object array) {
        if (array instanceof boolean[] || array instanceof byte[]) {
            return Byte.BYTES;
        }
        if (array instanceof short[]) {
            return Short.BYTES;
        }
        return array instanceof int[] || array instanceof float[] ? Integer.BYTES : Long.BYTES;
    }

    /** Fills the buffer with the array's elements from {@code first} on. */
    static void read(Object array, int first, ByteBuffer to) {
        int count = to.remaining() / elementBytes(array);
        if (array instanceof float[] floats) {
            to.asFloatBuffer().put(floats, first, count);
        } else if (array instanceof double[] doubles) {
            to.asDoubleBuffer().put(doubles, first, count);
        } else if (array instanceof long[] longs) {
            to.asLongBuffer().put(longs, first, count);
        } else if (array instanceof int[] ints) {
            to.asIntBuffer().put(ints, first, count);
        } else if (array instanceof short[] shorts) {
            to.asShortBuffer().put(shorts, first, count);
        } else if (array instanceof byte[] bytes) {
            to.put(bytes, first, count);
        } else {
            boolean[] booleans = (boolean[]) array;
            for (int i = 0; i < count; i++) {
                to.put(i, (byte) (booleans[first + i] ? 1 : 0));
            }
        }
    }

    /** Copies the whole buffer into the array's elements from {@code first} on. */
    static void write(ByteBuffer from, Object array, int first) {
        int count = from.remaining() / elementBytes(array);
        if (array instanceof float[] floats) {
            from.asFloatBuffer().get(floats, first, count);
        } else if (array instanceof double[] doubles) {
            from.asDoubleBuffer().get(doubles, first, count);
        } else if (array instanceof long[] longs) {
            from.asLongBuffer().get(longs, first, count);
        } else if (array instanceof int[] ints) {
            from.asIntBuffer().get(ints, first, count);
        } else if (array instanceof short[] shorts) {
            from.asShortBuffer().get(shorts, first, count);
        } else if (array instanceof byte[] bytes) {
            from.get(bytes, first, count);
        } else {
            boolean[] booleans = (boolean[]) array;
            for (int i = 0; i < count; i++) {
                booleans[first + i] = from.get(i) != 0;
            }
        }
    }
}
