package dev.weft.cpu;

import dev.weft.Graph;
import dev.weft.array.NdArray;
import dev.weft.conformance.random.Values;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** Ordinary random values for the inputs of a graph. Dynamic dimensions take one awkward size. */
final class RandomInputs {
    private static final long DYNAMIC_SIZE = 21;

    private RandomInputs() {}

    static Map<String, NdArray> of(Graph graph) {
        SplittableRandom random = new SplittableRandom(1);
        Map<String, NdArray> inputs = new HashMap<>();
        graph.inputs()
                .forEach((name, input) -> inputs.put(
                        name,
                        Values.ORDINARY.draw(
                                random, input.dtype(), input.node().type().evaluate(unused -> DYNAMIC_SIZE))));
        return inputs;
    }
}
