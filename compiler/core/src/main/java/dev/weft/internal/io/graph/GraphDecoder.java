package dev.weft.internal.io.graph;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.Combiner;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.Fn;
import dev.weft.internal.graph.GraphBuilder;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IndexRule;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Kind;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.RoutineKind;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TemplateRecipe;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.io.HeapBudget;
import dev.weft.internal.io.JsonValue;
import dev.weft.internal.io.Limits;
import dev.weft.internal.io.Text;
import dev.weft.internal.origin.Origin;
import dev.weft.internal.size.Guard;
import dev.weft.internal.size.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Records a graph again from its JSON. Every node goes through the builder, so the file's word counts for nothing. */
final class GraphDecoder {
    private final Map<String, Op.Constant> weights;

    private final GraphBuilder builder = new GraphBuilder();
    private final List<StateVariable> states = new ArrayList<>();
    private final List<Node> nodes = new ArrayList<>();

    GraphDecoder(Map<String, Op.Constant> weights) {
        this.weights = weights;
    }

    IrGraph decode(JsonValue document, BiFunction<String, NdArray, StateVariable> newState) {
        states.addAll(document.get("states")
                .list(json -> newState.apply(json.get("name").asString(), takeState(json))));
        IrGraph graph = graph(document);
        SizeScopes.check(graph);
        return document.has("fallback") ? withFallback(graph, document.get("fallback")) : graph;
    }

    /** A body has no states, so any that its nodes name are refused. */
    private IrGraph graph(JsonValue document) {
        document.get("guards").list(GraphDecoder::guard).forEach(builder.guards()::require);
        List<JsonValue> listed = document.get("nodes").list(Function.identity());
        Limits.checkNodes(listed.size());
        listed.forEach(this::addNode);
        document.get("checks").list(this::check).forEach(builder::addCheck);
        Map<String, Node> outputs = new LinkedHashMap<>();
        document.get("outputs").members().forEach((name, id) -> outputs.put(name, node(id)));
        return builder.build(outputs, assignments(document.get("assignments")));
    }

    /** Without the module that reads its fallback, the graph still serves the runs that pass its guards. */
    private IrGraph withFallback(IrGraph graph, JsonValue json) {
        Map<String, Object> description = new LinkedHashMap<>();
        json.get("template").members().forEach((key, member) -> description.put(key, member.value()));
        Map<String, Op.Constant> tensors = new HashMap<>();
        json.get("tensors").members().forEach((name, key) -> tensors.put(name, stored(key.asString())));
        String format = json.get("format").asString();
        String wayOut = " If the model allows these sizes, put weft-" + format + " on the class path.";
        return new TemplateRecipe(format, description, tensors)
                .restoreIfReadable()
                .map(graph::withFallback)
                .orElseGet(() -> graph.withGuards(graph.guards().stream()
                        .map(guard ->
                                new Guard(guard.left(), guard.relation(), guard.right(), guard.context() + wayOut))
                        .toList()));
    }

    private Op.Constant stored(String key) {
        Op.Constant array = weights.get(key);
        if (array == null) {
            throw new InvalidInputException("the weights have no array named " + Text.quote(key));
        }
        return array;
    }

    private void addNode(JsonValue json) {
        try {
            if (json.get("id").asLong() != nodes.size()) {
                throw new InvalidInputException("ids must count from 0");
            }
            Node node = builder.add(
                    op(json), json.has("operands") ? json.get("operands").list(this::node) : List.of());
            SizeJson.checkShape(node.shape());
            nodes.add(node);
        } catch (InvalidInputException e) {
            throw new InvalidInputException("node " + nodes.size() + ": " + e.getMessage(), e);
        }
    }

    private Op op(JsonValue json) {
        return switch (json.get("op").asEnum(Kind.class)) {
            case INPUT -> new Op.Input(json.get("name").asString(), type(json));
            case CONSTANT -> array(json);
            case STATE -> new Op.State(state(json));
            case SIZE -> new Op.SizeValue(size(json, "size"));
            case IOTA -> new Op.Iota(size(json, "length"));
            case RANDOM -> new Op.Random(json.get("stream").asInt(), shape(json));
            case MAP -> new Op.Apply(json.get("fn").asEnum(Fn.class));
            case CAST ->
                new Op.Cast(
                        dtype(json),
                        json.has("may_round_to") ? json.get("may_round_to").asEnum(DType.class) : null);
            case BITCAST -> new Op.Bitcast(dtype(json));
            case STOP_GRADIENT -> new Op.StopGradient();
            case BARRIER -> new Op.Barrier();
            case RESHAPE -> new Op.Reshape(shape(json));
            case PERMUTE -> new Op.Permute(axes(json));
            case EXPAND -> new Op.Expand(shape(json));
            case SLICE ->
                new Op.Slice(axis(json), size(json, "start"), json.get("step").asLong(), size(json, "length"));
            case PAD -> new Op.Pad(axis(json), size(json, "before"), size(json, "after"));
            case WINDOW ->
                new Op.Window(
                        axis(json),
                        size(json, "size"),
                        json.get("stride").asLong(),
                        json.get("dilation").asLong());
            case CONCAT -> new Op.Concat(axis(json));
            case REDUCE -> new Op.Reduce(combiner(json), axes(json));
            case SCAN -> new Op.Scan(combiner(json), axis(json));
            case CONTRACT ->
                new Op.Contract(
                        dtype(json),
                        json.has("recomputed") && json.get("recomputed").asBoolean());
            case CONVOLVE ->
                new Op.Convolve(
                        json.get("axes").list(GraphDecoder::convolutionAxis),
                        json.get("groups").asInt(),
                        json.has("term_by_term") && json.get("term_by_term").asBoolean());
            case ATTENTION ->
                new Op.Attention(
                        json.get("scale").asDouble(),
                        json.get("causal").asBoolean(),
                        json.get("zero_masked_rows").asBoolean());
            case ROUTINE -> new Op.Routine(json.get("routine").asEnum(RoutineKind.class), sizes(json, "options"));
            case READ_SIZES -> new Control.ReadSizes(sizeNames(json));
            case IF -> {
                List<IrGraph> bodies = bodies(json, 2);
                yield new Control.If(bodies.get(0), bodies.get(1), resultTypes(json), sizeNames(json));
            }
            case WHILE ->
                new Control.While(
                        bodies(json, 1).get(0),
                        json.get("carried").asInt(),
                        json.get("sliced").asInt(),
                        size(json, "limit"),
                        json.has("counter") ? json.get("counter").asString() : null,
                        resultTypes(json),
                        sizeNames(json));
            case RESULT -> new Op.Result(json.get("position").asInt());
            case GATHER -> new Op.Gather(axis(json));
            case SCATTER -> new Op.Scatter(axis(json), combiner(json));
        };
    }

    private List<IrGraph> bodies(JsonValue json, int count) {
        List<IrGraph> bodies = json.get("bodies").list(body -> new GraphDecoder(weights).graph(body));
        if (bodies.size() != count) {
            throw new InvalidInputException("has " + bodies.size() + " bodies in place of " + count);
        }
        return bodies;
    }

    private static List<String> sizeNames(JsonValue json) {
        return json.get("sizes").list(JsonValue::asString);
    }

    private static List<TensorType> resultTypes(JsonValue json) {
        return json.get("results").list(GraphDecoder::type);
    }

    private static TensorType type(JsonValue json) {
        return new TensorType(dtype(json), shape(json));
    }

    /** A variable copies its value. Letting each original go keeps the extra memory to one array at a time. */
    private NdArray takeState(JsonValue json) {
        NdArray value = array(json).value();
        if (json.has("weights")) {
            weights.remove(json.get("weights").asString());
        }
        HeapBudget.require(
                HeapBudget.bytes(value.dtype(), value.shape()),
                "state " + Text.quote(json.get("name").asString()));
        return value;
    }

    private Op.Constant array(JsonValue json) {
        DType dtype = dtype(json);
        long[] shape = json.get("shape").asLongs();
        if (!json.has("weights")) {
            JsonValue value = json.get("value");
            return new Op.Constant(
                    (dtype.isFloat() ? NdArray.scalar(dtype, value.asDouble()) : NdArray.scalar(dtype, value.asLong()))
                            .reshape(shape));
        }
        String key = json.get("weights").asString();
        Op.Constant stored = weights.get(key);
        if (stored == null
                || stored.type().dtype() != dtype
                || !Arrays.equals(stored.type().evaluate(name -> 0), shape)) {
            throw new InvalidInputException(
                    "the weights have no " + dtype + Arrays.toString(shape) + " array named " + Text.quote(key));
        }
        return stored;
    }

    private Map<StateVariable, Node> assignments(JsonValue listed) {
        Map<StateVariable, Node> assignments = new LinkedHashMap<>();
        for (JsonValue json : listed.list(Function.identity())) {
            StateVariable variable = state(json);
            Node value = node(json.get("value"));
            if (!value.type().equals(variable.type()) || assignments.put(variable, value) != null) {
                throw new InvalidInputException("state " + Text.quote(variable.name())
                        + " must be assigned at most once, a " + variable.type());
            }
        }
        return assignments;
    }

    private IndexCheck check(JsonValue json) {
        Node indices = node(json.get("indices"));
        if (!indices.dtype().isInteger()) {
            throw new InvalidInputException("checked indices must be integers, not " + indices.dtype());
        }
        Size bound = size(json, "bound");
        IndexRule rule = new IndexRule(
                json.get("operation").asString(),
                !json.has("from_end") || json.get("from_end").asBoolean(),
                json.has("faults") ? json.get("faults").list(JsonValue::asString) : List.of(),
                Origin.UNKNOWN);
        return new IndexCheck(indices, bound, rule);
    }

    private static Guard guard(JsonValue json) {
        return new Guard(
                size(json, "left"),
                json.get("relation").asEnum(Guard.Relation.class),
                size(json, "right"),
                json.get("context").asString());
    }

    private static ConvolutionAxis convolutionAxis(JsonValue json) {
        return new ConvolutionAxis(
                json.get("stride").asLong(),
                size(json, "before"),
                size(json, "after"),
                json.get("dilation").asLong(),
                json.get("input_dilation").asLong());
    }

    private Node node(JsonValue id) {
        return element(nodes, id, "earlier node");
    }

    private StateVariable state(JsonValue json) {
        return element(states, json.get("state"), "state");
    }

    private static <T> T element(List<T> elements, JsonValue index, String what) {
        if (index.asLong() < 0 || index.asLong() >= elements.size()) {
            throw new InvalidInputException(index.label() + " is " + index.asLong() + ", which is no " + what);
        }
        return elements.get(index.asInt());
    }

    private static DType dtype(JsonValue json) {
        return json.get("dtype").asEnum(DType.class);
    }

    private static Combiner combiner(JsonValue json) {
        return json.get("combiner").asEnum(Combiner.class);
    }

    private static int axis(JsonValue json) {
        return json.get("axis").asInt();
    }

    private static List<Integer> axes(JsonValue json) {
        return json.get("axes").list(JsonValue::asInt);
    }

    private static Size size(JsonValue json, String key) {
        return SizeJson.decode(json.get(key));
    }

    private static Map<String, Size> sizes(JsonValue json, String key) {
        Map<String, Size> sizes = new HashMap<>();
        json.get(key).members().forEach((name, size) -> sizes.put(name, SizeJson.decode(size)));
        return sizes;
    }

    private static List<Size> shape(JsonValue json) {
        return SizeJson.decodeShape(json.get("shape"));
    }
}
