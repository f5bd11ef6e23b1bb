package dev.weft.onnx.internal.write;

import dev.weft.internal.collect.Lists;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.ElementTypes;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Turns a main graph into a {@code ModelProto}. The numbers of the fields are those of {@code onnx.proto}. */
final class ModelEncoder {
    /** A model asks for the oldest operator set that it can, as more tools read that. */
    private static final int OLDEST_OPSET = 18;

    private static final Map<String, Integer> NEWER_OPERATORS =
            Map.of("Gelu", 20, "StringConcat", 20, "StringSplit", 20, "RegexFullMatch", 20);
    private static final Map<String, Integer> OTHER_DOMAINS = Map.of("ai.onnx.ml", 3, "com.microsoft", 1);
    private static final int OPSET_OF_NIBBLES = 21;
    private static final Map<Integer, Integer> FORMAT_OF_OPSET = Map.of(18, 8, 20, 9, 21, 10);

    static final String PRODUCER = "weft";

    private static final int FLOAT = 1;
    private static final int INT = 2;
    private static final int STRING = 3;
    private static final int TENSOR = 4;
    private static final int GRAPH = 5;
    private static final int FLOATS = 6;
    private static final int INTS = 7;
    private static final int STRINGS = 8;

    private final OnnxBlock main;
    private final Set<Edge> initialisers = new LinkedHashSet<>();
    private final Map<String, Integer> opsets = new TreeMap<>(Map.of("", OLDEST_OPSET));
    private final EdgeNames names;

    /** Where an initialiser lies in a file beside the model. */
    record Place(String file, long offset) {}

    ModelEncoder(OnnxBlock main) {
        this.main = main;
        main.visit(this::note);
        names = new EdgeNames(main, initialisers);
    }

    List<StoredTensor> initialisers() {
        return initialisers.stream().map(ModelEncoder::stored).toList();
    }

    /** Returns the model, which holds the elements of each initialiser that has no other place. */
    ProtoMessage encode(Map<StoredTensor, Place> places) {
        ProtoMessage graph = graph(main, true);
        for (Edge edge : initialisers) {
            graph.message(5, tensor(stored(edge), places.get(stored(edge))).text(8, names.of(edge)));
        }
        ProtoMessage model = new ProtoMessage()
                .integer(1, Objects.requireNonNull(FORMAT_OF_OPSET.get(opsets.get(""))))
                .text(2, PRODUCER);
        opsets.forEach((domain, version) ->
                model.message(8, new ProtoMessage().text(1, domain).integer(2, version)));
        return model.message(7, graph);
    }

    private void note(OnnxStatement statement) {
        String domain = statement.domain();
        opsets.merge(
                domain,
                OTHER_DOMAINS.getOrDefault(domain, NEWER_OPERATORS.getOrDefault(statement.operator(), OLDEST_OPSET)),
                Math::max);
        for (Edge input : Lists.filter(statement.inputs(), edge -> edge.initialiser() != null)) {
            initialisers.add(input);
            if (stored(input).elementType() == ElementTypes.UINT4) {
                opsets.put("", OPSET_OF_NIBBLES);
            }
        }
    }

    private ProtoMessage graph(OnnxBlock block, boolean isMain) {
        ProtoMessage graph = new ProtoMessage();
        block.statements().forEach(statement -> graph.message(1, node(statement)));
        graph.text(2, isMain ? "main" : "body");
        block.inputs().forEach(port -> graph.message(11, valueInfo(port, isMain)));
        block.outputs().forEach(port -> graph.message(12, valueInfo(port, isMain)));
        return graph;
    }

    private ProtoMessage node(OnnxStatement statement) {
        ProtoMessage node = new ProtoMessage();
        statement.inputs().forEach(edge -> node.text(1, names.of(edge)));
        statement.outputs().forEach(edge -> node.text(2, names.of(edge)));
        String name = names.of(statement.outputs().get(0));
        node.text(3, statement.label().isEmpty() ? name : name + ": " + statement.label());
        node.text(4, statement.simpleName());
        statement.attributes().forEach((key, value) -> node.message(5, attribute(key, value)));
        return statement.domain().isEmpty() ? node : node.text(7, statement.domain());
    }

    private ProtoMessage attribute(String name, Object value) {
        ProtoMessage attribute = new ProtoMessage().text(1, name);
        if (value instanceof Float real) {
            return attribute.real(2, real).integer(20, FLOAT);
        }
        if (value instanceof Number integer) {
            return attribute.integer(3, integer.longValue()).integer(20, INT);
        }
        if (value instanceof String text) {
            return attribute.text(4, text).integer(20, STRING);
        }
        if (value instanceof StoredTensor tensor) {
            return attribute.message(5, tensor(tensor, null)).integer(20, TENSOR);
        }
        if (value instanceof OnnxBlock block) {
            return attribute.message(6, graph(block, false)).integer(20, GRAPH);
        }
        if (value instanceof float[] reals) {
            for (float real : reals) {
                attribute.real(7, real);
            }
            return attribute.integer(20, FLOATS);
        }
        if (value instanceof String[] texts) {
            Arrays.stream(texts).forEach(text -> attribute.text(9, text));
            return attribute.integer(20, STRINGS);
        }
        ((List<?>) value).forEach(integer -> attribute.integer(8, ((Number) integer).longValue()));
        return attribute.integer(20, INTS);
    }

    private static ProtoMessage tensor(StoredTensor stored, @Nullable Place place) {
        ProtoMessage tensor = new ProtoMessage();
        Arrays.stream(stored.shape()).forEach(length -> tensor.integer(1, length));
        tensor.integer(2, stored.elementType());
        if (place == null) {
            return tensor.deferred(9, stored.bytes(), stored.contents());
        }
        return tensor.message(13, entry("location", place.file()))
                .message(13, entry("offset", Long.toString(place.offset())))
                .message(13, entry("length", Long.toString(stored.bytes())))
                .integer(14, 1);
    }

    private static ProtoMessage entry(String key, String value) {
        return new ProtoMessage().text(1, key).text(2, value);
    }

    /** The sizes of a subgraph stay unnamed, since one name may mean another length in each round. */
    private ProtoMessage valueInfo(Port port, boolean namesSizes) {
        ProtoMessage shape = new ProtoMessage();
        for (Size size : port.shape()) {
            ProtoMessage dimension = new ProtoMessage();
            if (size.isConstant()) {
                dimension.integer(1, size.constant());
            } else if (namesSizes) {
                dimension.text(2, size.toString());
            }
            shape.message(1, dimension);
        }
        ProtoMessage tensor = new ProtoMessage().integer(1, port.elementType()).message(2, shape);
        return new ProtoMessage().text(1, names.of(port.edge())).message(2, new ProtoMessage().message(1, tensor));
    }

    private static StoredTensor stored(Edge initialiser) {
        return Objects.requireNonNull(initialiser.initialiser());
    }
}
