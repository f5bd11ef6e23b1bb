package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.GraphTemplate;
import dev.weft.internal.graph.HostStep;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.ops.Axes;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.write.Edge;
import dev.weft.onnx.internal.write.OnnxBlock;
import dev.weft.onnx.internal.write.Port;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Translates a whole graph, so that whatever is refused is found before anything is written. */
public final class Exporter {
    private static final String REFUSAL = "cannot export to ONNX: ";

    private final Set<String> refusals = new LinkedHashSet<>();
    private final Translator t = new Translator(refusals);
    private final List<Port> inputs = new ArrayList<>();

    /** The inputs and the results of the steps on text, by name. */
    private final Map<String, Edge> values = new HashMap<>();

    private Exporter() {}

    /** Returns the main graph of the model. */
    public static OnnxBlock export(GraphSource source) {
        HostedGraph hosted = source instanceof HostedGraph given
                ? given
                : new HostedGraph(source, List.of(), List.of(), Map.of(), Set.of(), Map.of(), Map.of(), false);
        return new Exporter().translate(hosted);
    }

    private OnnxBlock translate(HostedGraph source) {
        TextForms text = new TextForms(t, source.vocabulary());
        source.inputTypes().forEach((name, type) -> {
            boolean isText = source.textInputs().containsKey(name);
            Edge edge = new Edge(type.dtype().realType());
            inputs.add(port(name, edge, type, isText));
            values.put(name, isText ? text.encode(edge) : edge);
        });
        for (HostStep step : source.steps()) {
            Map<String, Edge> available =
                    step.preparation().map(graph -> run(fixed(graph))).orElse(values);
            List<Edge> results = text.step(step, Lists.map(step.operands(), name -> edge(available, name)));
            IntStream.range(0, results.size())
                    .forEach(i -> values.put(step.results().get(i), results.get(i)));
        }
        IrGraph graph = fixed(source.numeric());
        Map<String, Edge> results = run(graph);
        List<Port> outputs = new ArrayList<>();
        graph.outputs().forEach((name, node) -> {
            boolean isText = source.textOutputs().contains(name);
            outputs.add(
                    port(name, isText ? text.decode(edge(results, name)) : edge(results, name), node.type(), isText));
        });
        if (!refusals.isEmpty()) {
            throw new UnsupportedModelException(
                    REFUSAL + "it has no form for " + String.join(", ", refusals)
                            + ". Export a graph for inference, which only computes its outputs from its inputs and weights.",
                    List.copyOf(refusals),
                    null);
        }
        checkNames(inputs, outputs);
        return t.e.finish(inputs, outputs);
    }

    /** Returns the outputs of a graph on the values so far. A dimension that none of those carries becomes an input. */
    private Map<String, Edge> run(IrGraph graph) {
        graph.assignments().keySet().forEach(state -> refusals.add("assign to the state '" + state.name() + "'"));
        graph.inputTypes().forEach((name, type) -> t.sizes.learn(edge(values, name), type.shape()));
        graph.inputTypes().forEach((name, type) -> t.sizes.solve(edge(values, name), type.shape()));
        for (String dimension : graph.outerSizes()) {
            if (!t.sizes.knows(dimension)) {
                Edge length = new Edge(DType.I64);
                inputs.add(new Port(dimension, length, List.of()));
                t.sizes.define(dimension, length);
            }
        }
        List<Edge> edges = t.translate(graph.withAssignments(Map.of()), values);
        Map<String, Edge> results = new HashMap<>();
        graph.outputs().keySet().forEach(name -> results.put(name, edges.get(results.size())));
        return results;
    }

    private static Edge edge(Map<String, Edge> edges, String name) {
        Edge edge = edges.get(name);
        if (edge == null) {
            throw new InvalidInputException(REFUSAL + "nothing gives the value '" + name + "'");
        }
        return edge;
    }

    private static IrGraph fixed(GraphSource source) {
        if (source.numeric() instanceof GraphTemplate template) {
            throw new UnsupportedModelException(
                    REFUSAL
                            + (template.decidingInputs().isEmpty()
                                    ? "the sizes of the inputs decide this graph's form. Fix its dimensions as it is loaded."
                                    : "the values of the inputs " + template.decidingInputs()
                                            + " decide this graph's form. Call it from a graph that gives constants for them."));
        }
        return (IrGraph) source.numeric();
    }

    /** Runtimes have no complex tensors, so those get a last axis with the real and the imaginary part. */
    private static Port port(String name, Edge edge, TensorType type, boolean isText) {
        if (isText) {
            return new Port(name, edge, ElementTypes.STRING, type.shape());
        }
        return new Port(
                name, edge, type.dtype().isComplex() ? Axes.append(type.shape(), Size.listOf(2)) : type.shape());
    }

    private static void checkNames(List<Port> inputs, List<Port> outputs) {
        if (outputs.isEmpty()) {
            throw new InvalidInputException(REFUSAL + "the graph has no outputs. Declare one with Graph.output.");
        }
        Set<String> names = new HashSet<>();
        for (Port port : Lists.distinct(Lists.concat(inputs, outputs))) {
            if (port.name().isEmpty()) {
                throw new InvalidInputException(REFUSAL + "an input or an output has an empty name. Give it one.");
            }
            if (!names.add(port.name())) {
                throw new InvalidInputException(REFUSAL + "'" + port.name()
                        + "' names two values, and ONNX has one set of names for inputs and outputs. Rename one.");
            }
        }
    }
}
