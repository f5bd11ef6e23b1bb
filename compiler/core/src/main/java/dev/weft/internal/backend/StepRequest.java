package dev.weft.internal.backend;

import dev.weft.internal.array.ConstantData;
import dev.weft.internal.kernel.Kernel;
import java.util.Map;

/**
 * One step to compile.
 *
 * @param constants by position among the kernel's buffers, those that every launch will be given and whose elements
 *     are on the host. On a device with a memory of its own, those that are block-quantised come as their packed words.
 */
public record StepRequest(Kernel kernel, Map<Integer, ConstantData> constants) {}
