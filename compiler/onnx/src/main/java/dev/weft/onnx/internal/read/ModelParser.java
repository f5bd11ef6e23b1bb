package dev.weft.onnx.internal.read;

import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.TensorType;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.model.ModelLimits;
import dev.weft.onnx.internal.model.OnnxFunction;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxModel;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.model.Weight;
import dev.weft.onnx.internal.read.ValueInfoParser.ValueInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Parses a {@code ModelProto}. The case labels are the field numbers of the ONNX specification. */
final class ModelParser {

    private final Wire wire;
    private final TensorParser tensors;
    private final Set<String> unsupportedTypes = new TreeSet<>();
    private final Set<String> textInputs = new HashSet<>();
    private final Map<String, Long> fourBitInputs = new HashMap<>();
    private int nesting;
    private int nodeCount;

    private record NamedAttribute(String name, Attribute value) {}

    private record NamedFunction(String operator, OnnxFunction function) {}

    ModelParser(Wire wire, WeightLoader weights) {
        this.wire = wire;
        this.tensors = new TensorParser(wire, weights);
    }

    OnnxModel model() throws IOException {
        OnnxGraph graph = null;
        int opset = 0;
        List<String> featureNames = new ArrayList<>();
        Map<String, OnnxFunction> functions = new HashMap<>();
        while (wire.next()) {
            switch (wire.field()) {
                case 7 -> graph = wire.message(this::graph);
                case 8 -> opset = Math.max(opset, wire.message(this::opset));
                case 14 -> featureNames.addAll(wire.message(() -> FeatureNames.read(wire)));
                case 25 -> {
                    NamedFunction named = wire.message(this::function);
                    functions.put(named.operator(), named.function());
                }
                default -> wire.skip();
            }
        }
        if (graph == null) {
            throw wire.malformed("it ends without a graph");
        }
        return new OnnxModel(graph, opset, functions, unsupportedTypes, textInputs, featureNames, fourBitInputs);
    }

    /** Returns the version that an import asks of ONNX's own domain, or 0 if it concerns another. */
    private int opset() throws IOException {
        String domain = "";
        long version = 0;
        while (wire.next()) {
            switch (wire.field()) {
                case 1 -> domain = wire.text();
                case 2 -> version = wire.integer();
                default -> wire.skip();
            }
        }
        return isOwnDomain(domain) ? (int) Math.max(0, Math.min(version, Integer.MAX_VALUE)) : 0;
    }

    private OnnxGraph graph() throws IOException {
        boolean isMain = nesting == 0;
        ModelLimits.require(nesting++, ModelLimits.NESTING, "levels of subgraphs");
        List<OnnxNode> nodes = new ArrayList<>();
        Map<String, Weight> initialisers = new LinkedHashMap<>();
        List<ValueInfo> inputs = new ArrayList<>();
        List<String> outputs = new ArrayList<>();
        // A subgraph's values have the types of what is passed to it, whatever it declares.
        ValueInfoParser values = new ValueInfoParser(wire, isMain ? unsupportedTypes : new HashSet<>());
        while (wire.next()) {
            switch (wire.field()) {
                case 1 -> nodes.add(wire.message(this::node));
                case 5 -> {
                    Weight weight = wire.message(tensors::tensor);
                    initialisers.put(weight.name(), weight);
                }
                case 11 -> inputs.add(wire.message(values::valueInfo));
                case 12 -> outputs.add(wire.message(values::valueInfo).name());
                case 15 -> {
                    unsupportedTypes.add("sparse tensors");
                    wire.skip();
                }
                default -> wire.skip();
            }
        }
        nesting--;
        return isMain
                ? new OnnxGraph(inputTypes(inputs, initialisers.keySet()), List.of(), initialisers, nodes, outputs)
                : new OnnxGraph(Map.of(), inputs.stream().map(ValueInfo::name).toList(), initialisers, nodes, outputs);
    }

    private Map<String, TensorType> inputTypes(List<ValueInfo> inputs, Set<String> constants) {
        Set<String> dimensionNames = new HashSet<>();
        inputs.forEach(input -> dimensionNames.addAll(input.dimensionNames()));
        Map<String, TensorType> types = new LinkedHashMap<>();
        for (ValueInfo input : inputs) {
            if (constants.contains(input.name()) && !input.hasType()) {
                continue;
            }
            if (!input.hasType()) {
                if (unsupportedTypes.isEmpty()) {
                    unsupportedTypes.add("an input of unknown type or rank ('" + input.name() + "')");
                }
            } else if (types.put(input.name(), input.type(dimensionNames)) != null) {
                throw new InvalidInputException("input '" + input.name() + "' is declared twice");
            } else if (input.isText()) {
                textInputs.add(input.name());
            } else if (ElementTypes.isFourBit(input.code())) {
                fourBitInputs.put(input.name(), input.code());
            }
        }
        return types;
    }

    private OnnxNode node() throws IOException {
        ModelLimits.require(++nodeCount, ModelLimits.NODES, "nodes");
        String name = "";
        String type = "";
        String domain = "";
        String overload = "";
        List<String> inputs = new ArrayList<>();
        List<String> outputs = new ArrayList<>();
        Map<String, Attribute> attributes = new LinkedHashMap<>();
        while (wire.next()) {
            switch (wire.field()) {
                case 1 -> inputs.add(wire.text());
                case 2 -> outputs.add(wire.text());
                case 3 -> name = wire.text();
                case 4 -> type = wire.text();
                case 5 -> addAttribute(attributes);
                case 7 -> domain = wire.text();
                case 8 -> overload = wire.text();
                default -> wire.skip();
            }
        }
        return new OnnxNode(
                name, operator(domain, type, overload), 0, List.copyOf(inputs), List.copyOf(outputs), attributes);
    }

    private NamedFunction function() throws IOException {
        String name = "";
        String domain = "";
        String overload = "";
        int opset = 0;
        List<String> inputs = new ArrayList<>();
        List<String> outputs = new ArrayList<>();
        List<OnnxNode> nodes = new ArrayList<>();
        Map<String, Attribute> defaults = new HashMap<>();
        nesting++;
        while (wire.next()) {
            switch (wire.field()) {
                case 1 -> name = wire.text();
                case 4 -> inputs.add(wire.text());
                case 5 -> outputs.add(wire.text());
                case 7 -> nodes.add(wire.message(this::node));
                case 9 -> opset = Math.max(opset, wire.message(this::opset));
                case 10 -> domain = wire.text();
                case 11 -> addAttribute(defaults);
                case 13 -> overload = wire.text();
                default -> wire.skip();
            }
        }
        nesting--;
        return new NamedFunction(
                operator(domain, name, overload), new OnnxFunction(inputs, outputs, defaults, nodes, opset));
    }

    private void addAttribute(Map<String, Attribute> attributes) throws IOException {
        NamedAttribute attribute = wire.message(this::attribute);
        attributes.put(attribute.name(), attribute.value());
    }

    private NamedAttribute attribute() throws IOException {
        String name = "";
        long type = 0;
        Attribute value = null;
        AttributeValues list = new AttributeValues();
        while (wire.next()) {
            switch (wire.field()) {
                case 1 -> name = wire.text();
                case 2, 7 -> wire.floatBits(list::addFloat);
                case 3, 8 -> wire.integers(list::addInteger);
                case 4 -> value = new Attribute.Text(wire.text());
                case 5 -> value = new Attribute.Tensor(wire.message(tensors::tensor));
                case 6 -> value = new Attribute.Subgraph(wire.message(this::graph));
                case 9 -> list.readTexts(wire);
                case 20 -> type = wire.integer();
                case 21 -> {
                    String reference = wire.text();
                    value = reference.isEmpty() ? value : new Attribute.Reference(reference);
                }
                default -> wire.skip();
            }
        }
        return new NamedAttribute(name, value != null ? value : list.toAttribute(type));
    }

    private static String operator(String domain, String name, String overload) {
        return (isOwnDomain(domain) ? "" : domain + ".") + name + (overload.isEmpty() ? "" : ":" + overload);
    }

    private static boolean isOwnDomain(String domain) {
        return domain.isEmpty() || domain.equals("ai.onnx");
    }
}
