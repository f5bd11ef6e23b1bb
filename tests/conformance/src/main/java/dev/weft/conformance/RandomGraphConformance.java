package dev.weft.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Device;
import dev.weft.conformance.random.GraphTrial;
import dev.weft.conformance.random.RandomGraphs;
import dev.weft.internal.kernel.Kernel;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Compares seeded random graphs with the reference, and then shows that they reached what they are meant to. */
public abstract class RandomGraphConformance extends Conformance {
    /** This system property sets the number of graphs. The seed property is the first graph's seed. */
    public static final String GRAPHS = "weft.conformance.graphs";

    private static final int USUAL_COUNT = 500;
    private static final int EXHAUSTIVE_COUNT = 20_000;

    /** Fewer graphs than this need not reach everything. */
    private static final int REPRESENTATIVE_COUNT = 200;

    private static final int LARGE_GRAPH = 30;

    private final Set<Kernel.Shape> launched = EnumSet.noneOf(Kernel.Shape.class);
    private final Set<Kernel.Shape> launchedWithTail = EnumSet.noneOf(Kernel.Shape.class);
    private final List<Integer> nodeCounts = new ArrayList<>();

    /** Returns the device for one graph. A runtime with several settings lets them take turns. */
    protected Device device(long graphSeed) {
        return device();
    }

    /** Asserts what else the graphs must have reached in this runtime. */
    protected void assertReached() {}

    @TestFactory
    Stream<DynamicTest> agreesWithTheReference() {
        long count =
                Long.getLong(GRAPHS, Math.round(effectiveShare() * (isExhaustive() ? EXHAUSTIVE_COUNT : USUAL_COUNT)));
        Stream<DynamicTest> graphs = LongStream.range(seed(), seed() + count)
                .mapToObj(seed -> DynamicTest.dynamicTest("graph " + seed, () -> check(seed)));
        return count < REPRESENTATIVE_COUNT
                ? graphs
                : Stream.concat(graphs, Stream.of(DynamicTest.dynamicTest("reach", this::checkReach)));
    }

    private void check(long seed) {
        GraphTrial trial = RandomGraphs.draw(seed);
        ObservedBackend backend = new ObservedBackend(device(seed).backend());
        assertAgrees("graph " + seed, trial, Device.of(backend));
        launched.addAll(backend.launched());
        launchedWithTail.addAll(backend.launchedWithTail());
        nodeCounts.add(trial.graph().nodes().size());
    }

    private void checkReach() {
        // A backend gets convolution kernels only if it asks for them, and then has tests of its own for them.
        Set<Kernel.Shape> common = EnumSet.complementOf(EnumSet.of(Kernel.Shape.CONVOLUTION));
        assertThat(launched).as("kernel shapes launched").containsAll(common);
        assertThat(launchedWithTail).as("kernel shapes launched with a tail").containsAll(common);
        assertThat(nodeCounts).filteredOn(count -> count >= LARGE_GRAPH).hasSizeGreaterThan(nodeCounts.size() / 20);
        assertReached();
    }
}
