package dev.weft.cpu.internal.product;

/** Copies evenly spaced elements between two arrays of one type. */
final class StridedCopy {

    private StridedCopy() {}

    static void copy(Object source, int from, int sourceStep, Object target, int to, int step, int count) {
        if (sourceStep == 1 && step == 1) {
            System.arraycopy(source, from, target, to, count);
        } else if (source instanceof float[] values && target instanceof float[] places) {
            for (int i = 0; i < count; i++) {
                places[to + i * step] = values[from + i * sourceStep];
            }
        } else if (source instanceof double[] values && target instanceof double[] places) {
            for (int i = 0; i < count; i++) {
                places[to + i * step] = values[from + i * sourceStep];
            }
        } else if (source instanceof short[] values && target instanceof short[] places) {
            for (int i = 0; i < count; i++) {
                places[to + i * step] = values[from + i * sourceStep];
            }
        } else if (source instanceof byte[] values && target instanceof byte[] places) {
            for (int i = 0; i < count; i++) {
                places[to + i * step] = values[from + i * sourceStep];
            }
        } else {
            for (int i = 0; i < count; i++) {
                System.arraycopy(source, from + i * sourceStep, target, to + i * step, 1);
            }
        }
    }
}
