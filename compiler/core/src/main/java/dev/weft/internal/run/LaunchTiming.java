package dev.weft.internal.run;

import dev.weft.internal.kernel.Kernel;
import java.util.List;

/**
 * What one launch cost.
 *
 * @param loops the length of each of the kernel's loops in the run
 * @param nanos from the launch to its completion, for all its repeats
 */
public record LaunchTiming(Kernel kernel, List<Long> loops, boolean interpreted, long repeats, long nanos) {}
