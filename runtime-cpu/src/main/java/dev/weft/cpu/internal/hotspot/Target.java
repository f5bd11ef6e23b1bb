package dev.weft.cpu.internal.hotspot;

import dev.weft.array.DType;

/**
 * What generated code may assume of the JVM and the processor.
 *
 * @param vectorBits the width of a vector, or 0 for scalar code
 * @param fusedMultiplyAdd whether the processor has FMA; without it {@link Math#fma} is a thousand times slower
 * @param jdk the JDK's feature version
 * @param arm whether the processor is an Arm one
 */
public record Target(int vectorBits, boolean fusedMultiplyAdd, int jdk, boolean arm) {
    public boolean hasVectors() {
        return vectorBits > 0;
    }

    public boolean has32Registers() {
        return arm || isAvx512();
    }

    public boolean isAvx512() {
        return !arm && vectorBits > 256;
    }

    /** Returns how many elements of the type one vector holds; 1 in scalar code. */
    public int lanes(DType type) {
        return Math.max(1, vectorBits / type.bits());
    }

    /** Tells whether a product and a sum of the type are one instruction. */
    public boolean fuses(DType type) {
        return type.isFloat() && fusedMultiplyAdd;
    }

    /** Tells whether 64-bit integers multiply in vectors. NEON has no such instruction. */
    public boolean multipliesLongs() {
        return !arm;
    }

    /** Tells whether lanes of the type can be rearranged without allocating. No JIT does that for two lanes. */
    public boolean shuffles(DType type) {
        return type.bits() >= Integer.SIZE && lanes(type) >= 4 && !(arm && type.bits() == Long.SIZE);
    }

    /** Tells whether a mask can be stored as booleans without allocating. */
    public boolean storesMasks() {
        return jdk >= 18;
    }

    /** Tells whether there is a vector, 64 bits at least, of as many such elements as a vector has 32-bit lanes. */
    public boolean widens(DType stored) {
        return lanes(DType.I32) * stored.bits() >= Long.SIZE;
    }
}
