package dev.weft.internal.io.graph;

import dev.weft.array.NdArray;
import dev.weft.internal.graph.GraphSource;
import dev.weft.internal.graph.HostStep;
import dev.weft.internal.graph.HostedGraph;
import dev.weft.internal.graph.Op;
import dev.weft.internal.io.JsonValue;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** The section of a {@code .weft} file that holds what a {@link HostedGraph} has beside its numeric graph. */
final class HostJson {
    private HostJson() {}

    /** Describes a graph, and adds the weights of its steps' graphs to the others. */
    static Map<String, Object> encode(
            HostedGraph graph,
            Map<String, Op.Constant> weights,
            BiFunction<GraphSource, Members, Map<String, Op.Constant>> describe) {
        Members labels = new Members();
        graph.classLabels()
                .forEach((output, array) -> labels.put(
                        output,
                        array.isText()
                                ? List.of(array.toStringArray())
                                : Arrays.stream(array.toLongArray()).boxed().toList()));
        Function<GraphSource, Object> nested = source -> {
            Members document = new Members();
            Members keys = new Members();
            describe.apply(source, document).forEach((name, tensor) -> {
                String key = "host." + weights.size();
                weights.put(key, tensor);
                keys.put(name, key);
            });
            return document.put("tensors", keys.toMap()).toMap();
        };
        return new Members()
                .put("tabular", graph.tabular())
                .put("text_inputs", graph.textInputs())
                .put("text_outputs", List.copyOf(graph.textOutputs()))
                .put("class_labels", labels.toMap())
                .put("column_names", graph.columnNames())
                .put("vocabulary", graph.vocabulary())
                .put(
                        "steps",
                        graph.steps().stream().map(step -> encode(step, nested)).toList())
                .toMap();
    }

    private static Object encode(HostStep step, Function<GraphSource, Object> nested) {
        Members json = new Members()
                .put("origin", step.origin())
                .put("op", step.operation())
                .put("operands", step.operands())
                .put("results", step.results())
                .put("settings", step.settings());
        step.preparation().ifPresent(source -> json.put("preparation", nested.apply(source)));
        return json.toMap();
    }

    static HostedGraph decode(
            JsonValue json,
            GraphSource numeric,
            Map<String, Op.Constant> weights,
            BiFunction<JsonValue, Map<String, Op.Constant>, GraphSource> restore) {
        Function<JsonValue, GraphSource> nested = document -> {
            Map<String, Op.Constant> own = new HashMap<>();
            document.get("tensors").members().forEach((name, key) -> own.put(name, weights.get(key.asString())));
            return restore.apply(document, own);
        };
        return new HostedGraph(
                numeric,
                json.get("steps").list(step -> step(step, nested)),
                json.get("vocabulary").list(JsonValue::asString),
                members(json.get("text_inputs"), JsonValue::asString),
                new HashSet<>(json.get("text_outputs").list(JsonValue::asString)),
                members(json.get("class_labels"), HostJson::labels),
                members(json.get("column_names"), names -> names.list(JsonValue::asString)),
                json.get("tabular").asBoolean());
    }

    private static HostStep step(JsonValue json, Function<JsonValue, GraphSource> nested) {
        return new HostStep(
                json.get("origin").asString(),
                json.get("op").asEnum(HostStep.Operation.class),
                members(json.get("settings"), JsonValue::value),
                json.has("preparation") ? Optional.of(nested.apply(json.get("preparation"))) : Optional.empty(),
                json.get("operands").list(JsonValue::asString),
                json.get("results").list(JsonValue::asString));
    }

    private static NdArray labels(JsonValue json) {
        List<Object> labels = json.list(JsonValue::value);
        return labels.stream().anyMatch(String.class::isInstance)
                ? NdArray.of(json.list(JsonValue::asString).toArray(String[]::new), labels.size())
                : NdArray.of(json.asLongs(), labels.size());
    }

    private static <T> Map<String, T> members(JsonValue json, Function<JsonValue, T> decoder) {
        Map<String, T> members = new LinkedHashMap<>();
        json.members().forEach((name, member) -> members.put(name, decoder.apply(member)));
        return members;
    }
}
