package dev.weft.onnx.internal.text;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.HostStep;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.host.HostOperation;
import dev.weft.internal.io.Refusals;
import dev.weft.internal.plan.Signature;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.model.ModelLimits;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxModel;
import dev.weft.onnx.internal.model.OnnxNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Divides a model between the host and numeric graphs. The results of a node on the host are inputs to every later graph.
 * Each graph computes all else that it needs by itself, so that no shape has to pass between them as data.
 */
public final class TextPartition {
    private final Function<OnnxGraph, GraphSource> lowering;
    private final TextCoder coder;
    private final OnnxGraph graph;
    private final List<OnnxNode> numericNodes;
    private final Map<String, TensorType> inputs;
    private final Set<String> dimensions = new HashSet<>();

    private TextPartition(OnnxGraph ordered, Set<String> textInputs, Function<OnnxGraph, GraphSource> lowering) {
        this.lowering = lowering;
        this.coder = new TextCoder(textInputs);
        this.graph = coder.encode(ordered);
        this.numericNodes = Lists.filter(graph.nodes(), node -> !coder.isForHost(node));
        this.inputs = new LinkedHashMap<>(graph.inputs());
        inputs.values().forEach(type -> type.shape().forEach(size -> dimensions.addAll(size.symbols())));
    }

    /** Tells whether a model may have text, or names for classes or columns. Most have none, and skip this stage. */
    public static boolean concerns(OnnxGraph graph, OnnxModel model) {
        return !model.textInputs().isEmpty()
                || !model.featureNames().isEmpty()
                || graph.weights().stream().anyMatch(weight -> weight.texts().isPresent())
                || Lists.any(graph.nodes(), TextPartition::concerns);
    }

    private static boolean concerns(OnnxNode node) {
        return switch (node.operator()) {
            case "Cast" ->
                node.attributes().get("to") instanceof Attribute.Integers to
                        && to.values().contains(ElementTypes.STRING);
            case "Constant" ->
                node.attributes().containsKey("value_string")
                        || node.attributes().containsKey("value_strings");
            default ->
                node.operator().startsWith(TextCoder.ML)
                        || HostNodes.OPERATORS.contains(node.operator())
                        || Lists.any(node.subgraphs(), body -> Lists.any(body.nodes(), TextPartition::concerns));
        };
    }

    /**
     * Lowers a model's graph, whose nodes are in order.
     *
     * @param lowering lowers a graph of numbers, which may have nodes that its outputs do not need
     */
    public static GraphSource lower(OnnxGraph graph, OnnxModel model, Function<OnnxGraph, GraphSource> lowering) {
        return new TextPartition(graph, model.textInputs(), lowering).assemble(model.featureNames());
    }

    private GraphSource assemble(List<String> featureNames) {
        List<OnnxNode> hostNodes = Lists.filter(graph.nodes(), coder::isForHost);
        ModelLimits.require(hostNodes.size(), ModelLimits.HOST_STEPS, "operators that read text");
        List<HostStep> steps = Lists.map(hostNodes, this::step);
        Map<String, String> textInputs = new HashMap<>();
        for (String name : graph.inputs().keySet()) {
            if (coder.isText(name)) {
                textInputs.put(name, coder.missingValue(name));
            }
        }
        Map<String, NdArray> classLabels = new HashMap<>();
        graph.outputs().forEach(name -> coder.classLabels(name).ifPresent(labels -> classLabels.put(name, labels)));
        return new HostedGraph(
                computing(graph.outputs()),
                steps,
                coder.lexicon().vocabulary(),
                textInputs,
                new HashSet<>(Lists.filter(graph.outputs(), coder::isText)),
                classLabels,
                columnNames(featureNames),
                !textInputs.isEmpty()
                        || Lists.any(graph.nodes(), node -> node.operator().startsWith(TextCoder.ML)));
    }

    /** The names are those of the one matrix that has as many columns. */
    private Map<String, List<String>> columnNames(List<String> featureNames) {
        List<String> fitting = graph.inputs().entrySet().stream()
                .filter(input -> input.getValue().rank() == 2
                        && input.getValue().shape().get(1).is(featureNames.size()))
                .map(Map.Entry::getKey)
                .filter(name -> !graph.initialisers().containsKey(name))
                .toList();
        return fitting.size() == 1 ? Map.of(fitting.get(0), featureNames) : Map.of();
    }

    private GraphSource computing(List<String> values) {
        return lowering.apply(
                new OnnxGraph(new LinkedHashMap<>(inputs), List.of(), graph.initialisers(), numericNodes, values));
    }

    private HostStep step(OnnxNode node) {
        boolean atHand = Lists.all(
                node.inputs(),
                name -> inputs.containsKey(name) && !graph.initialisers().containsKey(name));
        Optional<GraphSource> preparation = atHand ? Optional.empty() : Optional.of(computing(node.inputs()));
        HostNodes.Translation translation;
        try {
            Map<String, TensorType> types =
                    preparation.map(TextPartition::outputTypes).orElse(inputs);
            List<TensorType> operands = Lists.map(node.inputs(), name -> Objects.requireNonNull(types.get(name)));
            translation =
                    new HostNodes(new NodeDraft(node), operands, this::newDimension).translate(givesDocuments(node));
        } catch (InvalidInputException e) {
            throw Refusals.locate(node.toString(), e);
        }
        List<String> results = new ArrayList<>();
        for (TensorType type : translation.results()) {
            String wanted =
                    results.size() < node.outputs().size() ? node.outputs().get(results.size()) : "";
            String name = wanted.isEmpty() ? "unused result " + inputs.size() : wanted;
            inputs.put(name, new TensorType(type.dtype(), Lists.map(type.shape(), this::declarable)));
            results.add(name);
        }
        HostStep step = new HostStep(
                node.toString(), translation.operation(), translation.settings(), preparation, node.inputs(), results);
        // A pattern that is not covered is refused now, as an operator would be.
        HostOperation.of(step);
        return step;
    }

    private static Map<String, TensorType> outputTypes(GraphSource source) {
        if (source instanceof IrGraph lowered) {
            return Signature.of(lowered).outputs();
        }
        throw new UnsupportedModelException("unsupported: an input whose rank or axes only a run decides");
    }

    private boolean givesDocuments(OnnxNode node) {
        List<OnnxNode> readers =
                Lists.filter(graph.nodes(), other -> Lists.any(other.inputs(), node.outputs()::contains));
        return !Lists.any(node.outputs(), graph.outputs()::contains)
                && Lists.all(readers, reader -> reader.operator().equals(HostNodes.TOKENIZER))
                && Lists.any(graph.nodes(), other -> other.operator().equals(HostNodes.TF_IDF));
    }

    /** An input's axis is a number or a name. */
    private Size declarable(Size length) {
        return length.isConstant()
                        || length.asSymbol().filter(dimensions::contains).isPresent()
                ? length
                : newDimension();
    }

    private Size newDimension() {
        String name = "pieces";
        for (int number = 2; !dimensions.add(name); number++) {
            name = "pieces" + number;
        }
        return Size.symbol(name);
    }
}
