package dev.weft.cpu.internal.emit;

import dev.weft.array.DType;
import dev.weft.cpu.internal.emit.sweep.EmittedLoop;
import dev.weft.cpu.internal.launch.Workload;
import java.util.List;
import java.util.Set;

/**
 * A kernel's source, with what a launch of it must know.
 *
 * @param loops the vector code that it calls
 * @param transposedTypes the types whose transposers its workers call
 */
public record EmittedKernel(
        JavaSource source, List<EmittedLoop> loops, Workload workload, Set<DType> transposedTypes) {}
