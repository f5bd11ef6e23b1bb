package dev.weft;

import java.time.Duration;
import java.util.List;

/**
 * What one launch of a kernel cost.
 *
 * @param kernel the kernel's number within the program. Repeated layers launch the same one.
 * @param shape {@code pointwise}, {@code row}, {@code contraction}, {@code convolution}, {@code attention}, {@code chain},
 *     {@code scatter} or {@code routine}
 * @param loops the length of each of its loops in this run, the last time that it was launched
 * @param operations what is fused in it, such as {@code exp} or {@code load x2}
 * @param interpreted whether it ran on the CPU's first tier, and not as generated code
 * @param repeats how often it was launched: once for each round in a loop, and not at all in a branch that was not taken
 * @param time of all the repeats together
 */
public record LaunchProfile(
        int kernel,
        String shape,
        List<Long> loops,
        List<String> operations,
        boolean interpreted,
        long repeats,
        Duration time) {}
