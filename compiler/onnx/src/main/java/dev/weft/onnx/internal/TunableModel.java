package dev.weft.onnx.internal;

import dev.weft.Graph;
import dev.weft.SharedConstant;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.TensorType;
import dev.weft.nn.LowRankUpdate;
import dev.weft.nn.Parameter;
import dev.weft.onnx.internal.WeightProducts.Product;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.model.Weight;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * A model whose weights are parameters. It is lowered anew for each graph that records it: a weight that is trained or
 * has changed becomes an input, and the others stay initialisers, on which the lowering folds and recognises as ever.
 */
public final class TunableModel {
    private static final String DEQUANTISE = "DequantizeLinear";
    private static final String TRAINING = "#training";

    /** For some operators, the first operand from which on they take settings or statistics. */
    private static final Map<String, Integer> NOT_LEARNED =
            Map.of("BatchNormalization", 3, "Resize", 1, "Upsample", 1, DEQUANTISE, 0, "QuantizeLinear", 1);

    /** A value of the model, and the parameter that stands for it. */
    private record Slot(String value, SharedConstant original, Parameter parameter, List<Product> products) {}

    private final OnnxGraph graph;
    private final WeightProducts products;
    private final List<Slot> slots = new ArrayList<>();
    private final Map<String, Parameter> parameters = new LinkedHashMap<>();
    private final Set<String> learned = new HashSet<>();
    private final Set<String> modules = new HashSet<>();

    TunableModel(OnnxGraph graph) {
        this.graph = graph;
        this.products = new WeightProducts(graph);
        Set<String> codes = addQuantisedMatrices();
        graph.initialisers().forEach((name, weight) -> {
            TensorType type = weight.constant().type();
            if (type.dtype().isFloat() && !codes.contains(name)) {
                Parameter parameter = add(name, SharedConstant.of(weight.constant()), false);
                if (isSetting(name)) {
                    parameter.asSetting();
                } else if (!type.count().is(1) && weight.constant().data().blocks() == null) {
                    learned.add(name);
                }
            }
        });
    }

    public Map<String, Parameter> parameters() {
        return parameters;
    }

    /** Returns the names of the parameters that look like the work of an optimiser. */
    public Set<String> learned() {
        return learned;
    }

    public Map<String, TensorType> inputTypes() {
        return ModelInputs.required(graph);
    }

    public Map<String, Tensor> record(Map<String, Tensor> inputs) {
        if (inputs.isEmpty() || !inputs.keySet().equals(inputTypes().keySet())) {
            throw new InvalidInputException("forward: the model takes the inputs "
                    + inputTypes().keySet() + ", but was given " + new TreeSet<>(inputs.keySet()));
        }
        Graph target = inputs.values().iterator().next().graph();
        Map<String, Tensor> weights = new LinkedHashMap<>();
        IdentityHashMap<OnnxNode, List<OnnxNode>> wrapped = new IdentityHashMap<>();
        for (Slot slot : slots) {
            if (!slot.parameter().isFrozenAt(slot.original())) {
                weights.put(
                        slot.value(),
                        slot.parameter().stored(target).cast(slot.original().dtype()));
            }
            slot.parameter()
                    .update()
                    .ifPresent(update -> slot.products()
                            .forEach(product ->
                                    wrapped.put(product.node(), wrap(product.node(), update, target, weights))));
        }
        Map<String, TensorType> types = new LinkedHashMap<>(inputTypes());
        weights.forEach((name, weight) ->
                types.put(name, new TensorType(weight.dtype(), weight.shape().sizes())));
        Map<String, Weight> initialisers = new LinkedHashMap<>(graph.initialisers());
        initialisers.keySet().removeAll(weights.keySet());
        initialisers.put(TRAINING, new Weight(TRAINING, NdArray.scalar(true)));
        List<OnnxNode> nodes = graph.nodes().stream()
                .filter(node -> node.outputs().stream().noneMatch(weights::containsKey))
                .flatMap(node -> wrapped.getOrDefault(node, List.of(node)).stream())
                .toList();
        weights.putAll(inputs);
        return call(target, graph.withInterface(types, graph.outputs()).withBody(initialisers, nodes), weights);
    }

    private static Map<String, Tensor> call(Graph target, OnnxGraph body, Map<String, Tensor> arguments) {
        return target.call(Graph.of(OnnxTemplate.fallback(body)), arguments);
    }

    /** Returns the product, then the nodes that add the update to its result, and puts their factors among the weights. */
    private static List<OnnxNode> wrap(OnnxNode node, LowRankUpdate update, Graph target, Map<String, Tensor> weights) {
        String result = node.outputs().get(0);
        double alpha = node.attributes().get("alpha") instanceof Attribute.Floats floats ? floats.array()[0] : 1;
        weights.put(
                result + "#down",
                update.down().read(target).mul(update.scale() * alpha).transpose());
        weights.put(result + "#up", update.up().read(target).transpose());
        List<OnnxNode> nodes = new ArrayList<>();
        nodes.add(new OnnxNode(
                node.name(),
                node.operator(),
                node.opset(),
                node.inputs(),
                List.of(result + "#base"),
                node.attributes()));
        String input = result + "#wide";
        nodes.add(step(node, input, "CastLike", node.input(0), result + "#down"));
        if (update.presentDropout() > 0) {
            weights.put(result + "#share", target.constant(NdArray.scalar(update.presentDropout())));
            nodes.add(step(node, result + "#kept", "Dropout", input, result + "#share", TRAINING));
            input = result + "#kept";
        }
        nodes.add(step(node, result + "#narrow", "MatMul", input, result + "#down"));
        nodes.add(step(node, result + "#product", "MatMul", result + "#narrow", result + "#up"));
        nodes.add(step(node, result + "#update", "CastLike", result + "#product", result + "#base"));
        nodes.add(step(node, result, "Add", result + "#base", result + "#update"));
        return nodes;
    }

    private static OnnxNode step(OnnxNode product, String result, String operator, String... inputs) {
        int firstWithCastLike = 15;
        return new OnnxNode(product.name(), operator, firstWithCastLike, List.of(inputs), List.of(result), Map.of());
    }

    /** Adds the matrices that are decoded from initialisers, as their values, and returns all that they are made from. */
    private Set<String> addQuantisedMatrices() {
        Set<String> fixed = new HashSet<>(graph.initialisers().keySet());
        Set<String> sources = new HashSet<>();
        for (OnnxNode node : graph.nodes()) {
            if (node.inputs().isEmpty()
                    || !node.subgraphs().isEmpty()
                    || !node.inputs().stream().allMatch(name -> name.isEmpty() || fixed.contains(name))) {
                continue;
            }
            fixed.addAll(node.outputs());
            String value = node.outputs().get(0);
            if (node.operator().equals(DEQUANTISE) && !products.of(value).isEmpty()) {
                OnnxGraph decoding = NodeOrder.arrange(graph.withInterface(Map.of(), List.of(value)));
                sources.addAll(decoding.initialisers().keySet());
                add(
                        value,
                        SharedConstant.computed(target -> call(target, decoding, Map.of())
                                .values()
                                .iterator()
                                .next()),
                        true);
            }
        }
        return sources;
    }

    private Parameter add(String value, SharedConstant original, boolean decoded) {
        Parameter parameter = Parameter.pretrained(original);
        List<Product> uses = original.shape().length == 2 ? products.of(value) : List.of();
        String name = value;
        if (!uses.isEmpty()) {
            String guess = products.moduleOf(value, uses.get(0));
            String module = modules.add(guess) ? guess : value;
            parameter.asMatrix(uses.get(0).rowPerInput() ? Parameter.Layout.IN_OUT : Parameter.Layout.OUT_IN, module);
            name = decoded && !graph.initialisers().containsKey(module + ".weight") ? module + ".weight" : value;
        }
        slots.add(new Slot(value, original, parameter, uses));
        parameters.put(name, parameter);
        return parameter;
    }

    private boolean isSetting(String name) {
        return products.readersOf(name).stream()
                .anyMatch(node -> node.operator().contains("QLinear")
                        || node.inputs().indexOf(name) >= NOT_LEARNED.getOrDefault(node.operator(), Integer.MAX_VALUE));
    }
}
