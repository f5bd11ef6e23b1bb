package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.cli.internal.explain.Explanation;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.IrGraph;
import java.util.HashMap;
import java.util.Map;

/** All that the command line says about a run. */
record Inputs(Map<String, NdArray> arrays, Map<String, Long> dimensions, long seed) {
    /** Compiles the graph, with its dimensions bound. */
    Program compile(GraphSource source, Device device) {
        Program program = Program.compile(source, device, seed);
        for (Map.Entry<String, Long> dimension : dimensions.entrySet()) {
            program = program.bind(dimension.getKey(), dimension.getValue());
        }
        return program;
    }

    /** Returns the launches that the compiler plans for these inputs, without touching the device. */
    Explanation explain(GraphSource source, Device device) {
        if (source instanceof GraphTemplate template) {
            Map<String, NdArray> deciding = new HashMap<>(arrays);
            deciding.keySet().retainAll(template.decidingInputs());
            return explain(template.specialise(deciding, dimensions), device);
        }
        return Explanation.of((IrGraph) source, device, dimensions);
    }
}
