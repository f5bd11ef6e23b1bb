package dev.weft.cli.internal;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.plan.Signature;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a graph takes and gives, as far as is known before compiling it.
 *
 * @param outputTypes empty where only a run can tell them
 * @param dimensions the names of the dynamic dimensions, those that no input carries included
 * @param decidingInputs the inputs whose values decide a shape or an axis
 */
record GraphOutline(
        Map<String, TensorType> inputs,
        List<String> outputs,
        Map<String, TensorType> outputTypes,
        Set<String> dimensions,
        Set<String> decidingInputs,
        Optional<GraphTemplate> template,
        Optional<HostedGraph> hosted) {

    boolean isTextInput(String name) {
        return hosted.filter(graph -> graph.textInputs().containsKey(name)).isPresent();
    }

    boolean isTextOutput(String name) {
        return hosted.filter(graph -> graph.textOutputs().contains(name)).isPresent();
    }

    /** Returns the inputs that a run must give, and those that it may. */
    Map<String, TensorType> acceptedInputs() {
        Map<String, TensorType> accepted = new LinkedHashMap<>(inputs);
        template.ifPresent(flexible -> accepted.putAll(flexible.optionalInputTypes()));
        return accepted;
    }

    /** Returns the outline of a run on these arrays, which may be optional ones or disagree on a dimension's name. */
    GraphOutline accepting(Map<String, NdArray> arrays) {
        if (hosted.filter(
                        graph -> !graph.textInputs().isEmpty() || !graph.steps().isEmpty())
                .isPresent()) {
            return this;
        }
        return template.map(flexible -> of(flexible.accepting(arrays))).orElse(this);
    }

    static GraphOutline of(GraphSource source) {
        if (source instanceof HostedGraph hosted) {
            GraphOutline numeric = of(hosted.numeric());
            return new GraphOutline(
                    hosted.inputTypes(),
                    numeric.outputs(),
                    numeric.outputTypes(),
                    dimensionsOf(hosted.inputTypes()),
                    numeric.decidingInputs(),
                    numeric.template(),
                    Optional.of(hosted));
        }
        if (source instanceof GraphTemplate template) {
            return new GraphOutline(
                    template.inputTypes(),
                    template.outputNames(),
                    Map.of(),
                    dimensionsOf(template.inputTypes()),
                    template.decidingInputs(),
                    Optional.of(template),
                    Optional.empty());
        }
        IrGraph graph = (IrGraph) source;

        Signature signature = Signature.of(graph);
        return new GraphOutline(
                signature.inputs(),
                List.copyOf(graph.outputs().keySet()),
                signature.outputs(),
                graph.dimensions(),
                Set.of(),
                graph.fallback(),
                Optional.empty());
    }

    static Set<String> dimensionsOf(Map<String, TensorType> types) {
        Set<String> dimensions = new TreeSet<>();
        types.values().forEach(type -> type.shape().forEach(size -> dimensions.addAll(size.symbols())));
        return dimensions;
    }
}
