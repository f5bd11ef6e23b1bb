package dev.weft.cpu.internal.launch;

import dev.weft.internal.size.Size;
import java.util.function.ToLongFunction;

/**
 * How much work a kernel is, and how it may be divided among threads.
 *
 * @param unitCost the work of one unit, in vector additions per element
 * @param grain tasks start at multiples of this many units
 * @param tasksPerThread more tasks even out threads of different speed; fewer make longer runs through memory
 */
public record Workload(Size units, Size unitCost, int grain, int tasksPerThread) {
    /** A multiple of every vector length, and at least a cache line of any type. */
    private static final int ALIGNED = 64;

    private static final int BALANCED = 8;

    /** Returns the work of a whole launch. */
    public double total(ToLongFunction<String> sizes) {
        return (double) units.evaluate(sizes) * (double) unitCost.evaluate(sizes);
    }

    /** Units are neighbouring elements. */
    public static Workload ofElements(Size units, Size unitCost) {
        return new Workload(units, unitCost, ALIGNED, BALANCED);
    }

    /** Units are rows or tiles. */
    public static Workload ofBlocks(Size units, Size unitCost) {
        return new Workload(units, unitCost, 1, BALANCED);
    }

    /** Units are neighbouring elements of many lines, each of which a task visits in turn. */
    public static Workload ofStreams(Size units, Size unitCost) {
        return new Workload(units, unitCost, ALIGNED, 1);
    }
}
