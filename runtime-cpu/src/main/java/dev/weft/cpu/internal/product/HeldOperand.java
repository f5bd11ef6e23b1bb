package dev.weft.cpu.internal.product;

import dev.weft.internal.array.ConstantData;

/** A constant right operand in the form in which programs hold it. */
public sealed interface HeldOperand extends ConstantData.Variant permits PackedOperand, NarrowOperand, TurnedOperand {
    /** Returns the depth of one block, which decides the order of the sums. */
    int blockDepth();
}
