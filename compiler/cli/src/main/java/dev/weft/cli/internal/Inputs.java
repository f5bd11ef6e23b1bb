package dev.weft.cli.internal;

import dev.weft.Device;
import dev.weft.Program;
import dev.weft.array.NdArray;
import dev.weft.cli.internal.explain.Explanation;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.ops.OpenBroadcasts;
import dev.weft.internal.plan.Signature;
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
        if (source instanceof HostedGraph hosted) {
            // Only a run tells how many pieces the host cuts a text into.
            Map<String, Long> all = new HashMap<>(dimensions);
            GraphOutline.dimensionsOf(hosted.numeric().inputTypes()).forEach(name -> all.putIfAbsent(name, 1L));
            Map<String, NdArray> numbers = new HashMap<>(arrays);
            numbers.values().removeIf(NdArray::isText);
            return new Inputs(numbers, all, seed).explain(hosted.numeric(), device);
        }
        GraphSource usual = source instanceof IrGraph graph ? OpenBroadcasts.forUsualRuns(graph) : source;
        GraphTemplate template =
                usual.asTemplate().map(declared -> declared.accepting(arrays)).orElse(null);
        if (template == null || (usual instanceof IrGraph graph && serves(graph, template))) {
            return Explanation.of((IrGraph) usual, device, dimensions);
        }
        return Explanation.of(template.specialise(arrays, dimensions), device, dimensions);
    }

    private boolean serves(IrGraph graph, GraphTemplate run) {
        return graph.inputTypes().equals(run.inputTypes())
                && graph.guards().stream().allMatch(guard -> guard.holds(Signature.lookup(dimensions)));
    }
}
