package dev.weft.internal.io.graph;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.Control;
import dev.weft.internal.graph.ConvolutionAxis;
import dev.weft.internal.graph.IndexCheck;
import dev.weft.internal.graph.IndexRule;
import dev.weft.internal.graph.IrGraph;
import dev.weft.internal.graph.Node;
import dev.weft.internal.graph.Op;
import dev.weft.internal.graph.StateVariable;
import dev.weft.internal.graph.TemplateRecipe;
import dev.weft.internal.io.Limits;
import dev.weft.internal.size.Guard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Describes a graph as JSON values, and collects the arrays that those refer to. */
final class GraphEncoder {
    private final Map<String, Op.Constant> weights;

    /** The key of each array that has been written, which a body and the graph around it may share. */
    private final Map<Op, String> keys;

    /** Tells the keys of this graph's constants from those of other bodies. */
    private final String path;

    private final Map<Node, Integer> ids = new HashMap<>();
    private final Map<StateVariable, Integer> states = new LinkedHashMap<>();

    private GraphEncoder(Map<String, Op.Constant> weights, Map<Op, String> keys, String path) {
        this.weights = weights;
        this.keys = keys;
        this.path = path;
    }

    /** Adds the graph's sections to the document, and returns its weights. */
    static Map<String, Op.Constant> encode(IrGraph graph, Members document) {
        GraphEncoder encoder = new GraphEncoder(new LinkedHashMap<>(), new HashMap<>(), "");
        encoder.addSections(graph, document);
        return encoder.weights;
    }

    private void addSections(IrGraph graph, Members document) {
        List<Node> nodes = graph.nodes();
        Limits.checkNodes(nodes.size());
        List<Object> encoded = new ArrayList<>();
        for (Node node : nodes) {
            ids.put(node, ids.size());
            encoded.add(node(node));
        }
        Members outputs = new Members();
        graph.outputs().forEach((name, node) -> outputs.put(name, id(node)));
        List<Object> assignments = new ArrayList<>();
        graph.assignments()
                .forEach((variable, node) -> assignments.add(new Members()
                        .put("state", state(variable))
                        .put("value", id(node))
                        .toMap()));
        Map<StateVariable, NdArray> values = StateVariable.snapshotAll(states.keySet());
        document.put(
                        "states",
                        states.keySet().stream()
                                .map(state -> stateWithValue(state, Objects.requireNonNull(values.get(state))))
                                .toList())
                .put("guards", graph.guards().stream().map(GraphEncoder::guard).toList())
                .put("nodes", encoded)
                .put("checks", graph.checks().stream().map(this::check).toList())
                .put("assignments", assignments)
                .put("outputs", outputs.toMap());
        if (graph.fallback().orElse(null) instanceof TemplateRecipe.Source template) {
            document.put("fallback", fallback(template.recipe()));
        }
    }

    /** The recipe's tensors are mostly the graph's own constants, which the file holds once. */
    private Object fallback(TemplateRecipe recipe) {
        Map<Op, String> stored = new HashMap<>(keys);
        stored.values().retainAll(weights.keySet());
        Members tensors = new Members();
        recipe.tensors().forEach((name, tensor) -> {
            String key = stored.computeIfAbsent(tensor, unseen -> "fallback." + name);
            weights.putIfAbsent(key, tensor);
            tensors.put(name, key);
        });
        return new Members()
                .put("format", recipe.format())
                .put("tensors", tensors.toMap())
                .put("template", recipe.description())
                .toMap();
    }

    private Object node(Node node) {
        // A file that could not be read back is refused now.
        SizeJson.checkShape(node.shape());
        Members json = new Members().put("id", id(node)).put("op", node.kind());
        Members described = attributes(node, json);
        if (!node.operands().isEmpty()) {
            described.put("operands", node.operands().stream().map(this::id).toList());
        }
        return described.toMap();
    }

    private Members attributes(Node node, Members json) {
        return switch (node.kind()) {
            case INPUT ->
                json.put("name", node.op(Op.Input.class).name())
                        .put("dtype", node.dtype())
                        .putShape(node.shape());
            case CONSTANT -> array(node.op(Op.Constant.class), keyOf(node), json);
            case STATE -> json.put("state", state(node.op(Op.State.class).variable()));
            case SIZE -> json.put("size", node.op(Op.SizeValue.class).size());
            case IOTA -> json.put("length", node.op(Op.Iota.class).length());
            case RANDOM -> json.put("stream", node.op(Op.Random.class).stream()).putShape(node.shape());
            case MAP -> json.put("fn", node.op(Op.Apply.class).fn());
            case CAST -> {
                json.put("dtype", node.dtype());
                DType half = node.op(Op.Cast.class).mayRoundTo();
                yield half == null ? json : json.put("may_round_to", half);
            }
            case BITCAST -> json.put("dtype", node.dtype());
            case CONTRACT -> {
                json.put("dtype", node.dtype());
                yield node.op(Op.Contract.class).recomputed() ? json.put("recomputed", true) : json;
            }
            case STOP_GRADIENT, BARRIER -> json;
            case RESHAPE, EXPAND -> json.putShape(node.shape());
            case PERMUTE -> json.put("axes", node.op(Op.Permute.class).axes());
            case SLICE -> {
                Op.Slice op = node.op(Op.Slice.class);
                yield json.put("axis", op.axis())
                        .put("start", op.start())
                        .put("step", op.step())
                        .put("length", op.length());
            }
            case PAD -> {
                Op.Pad op = node.op(Op.Pad.class);
                yield json.put("axis", op.axis()).put("before", op.before()).put("after", op.after());
            }
            case WINDOW -> {
                Op.Window op = node.op(Op.Window.class);
                yield json.put("axis", op.axis())
                        .put("size", op.size())
                        .put("stride", op.stride())
                        .put("dilation", op.dilation());
            }
            case CONCAT -> json.put("axis", node.op(Op.Concat.class).axis());
            case REDUCE -> {
                Op.Reduce op = node.op(Op.Reduce.class);
                yield json.put("combiner", op.combiner()).put("axes", op.axes());
            }
            case SCAN -> {
                Op.Scan op = node.op(Op.Scan.class);
                yield json.put("combiner", op.combiner()).put("axis", op.axis());
            }
            case CONVOLVE -> {
                Op.Convolve op = node.op(Op.Convolve.class);
                if (op.termByTerm()) {
                    json.put("term_by_term", true);
                }
                yield json.put(
                                "axes",
                                op.axes().stream()
                                        .map(GraphEncoder::convolutionAxis)
                                        .toList())
                        .put("groups", op.groups());
            }
            case ATTENTION -> {
                Op.Attention op = node.op(Op.Attention.class);
                yield json.put("scale", op.scale())
                        .put("causal", op.causal())
                        .put("zero_masked_rows", op.zeroMaskedRows());
            }
            case ROUTINE -> {
                Op.Routine op = node.op(Op.Routine.class);
                yield json.put("routine", op.routine()).putSizes("options", op.options());
            }
            case READ_SIZES, IF, WHILE -> control(node, json);
            case RESULT -> json.put("position", node.op(Op.Result.class).position());
            case GATHER -> json.put("axis", node.op(Op.Gather.class).axis());
            case SCATTER -> {
                Op.Scatter op = node.op(Op.Scatter.class);
                yield json.put("combiner", op.combiner()).put("axis", op.axis());
            }
        };
    }

    private Members control(Node node, Members json) {
        Control op = node.op(Control.class);
        json.put("sizes", op.sizes());
        if (op instanceof Control.While loop) {
            json.put("carried", loop.carried()).put("sliced", loop.sliced()).put("limit", loop.limit());
            Optional.ofNullable(loop.counter()).ifPresent(name -> json.put("counter", name));
        }
        List<Object> bodies = new ArrayList<>();
        for (IrGraph body : op.bodies()) {
            Members described = new Members();
            new GraphEncoder(weights, keys, path + id(node) + "." + bodies.size() + ".").addSections(body, described);
            bodies.add(described.toMap());
        }
        List<Object> types = Lists.map(
                op.types(),
                type -> new Members()
                        .put("dtype", type.dtype())
                        .putShape(type.shape())
                        .toMap());
        return bodies.isEmpty() ? json : json.put("results", types).put("bodies", bodies);
    }

    /** Writes a scalar in place where a JSON number holds it exactly, and anything else among the weights. */
    private Members array(Op.Constant tensor, String key, Members json) {
        DType dtype = tensor.type().dtype();
        json.put("dtype", dtype).putShape(tensor.type().shape());
        if (tensor.type().rank() > 0
                || dtype.isComplex()
                || Double.isNaN(tensor.value().getDouble(0))) {
            weights.put(key, tensor);
            return json.put("weights", key);
        }
        NdArray array = tensor.value();
        if (dtype.isFloat()) {
            return json.put("value", readable(array));
        }
        return json.put("value", array.getLong(0));
    }

    /** Prefers 0.1 to 0.10000000149011612, if reading it as a double and rounding gives the same element. */
    private static double readable(NdArray scalar) {
        double exact = scalar.getDouble(0);
        double brief = Double.parseDouble(NumberOutput.toString((float) exact, true));
        return NdArray.scalar(scalar.dtype(), brief).equals(scalar) ? brief : exact;
    }

    private Object stateWithValue(StateVariable variable, NdArray value) {
        String key = "state." + state(variable) + "." + variable.name();
        return array(new Op.Constant(value), key, new Members().put("name", variable.name()))
                .toMap();
    }

    private Object check(IndexCheck check) {
        IndexRule rule = check.rule();
        Members json = new Members()
                .put("indices", id(check.indices()))
                .put("bound", check.bound())
                .put("operation", rule.operation());
        if (!rule.faults().isEmpty()) {
            json.put("faults", rule.faults());
        }
        return (rule.fromEnd() ? json : json.put("from_end", false)).toMap();
    }

    private static Object guard(Guard guard) {
        return new Members()
                .put("left", guard.left())
                .put("relation", guard.relation())
                .put("right", guard.right())
                .put("context", guard.context())
                .toMap();
    }

    private static Object convolutionAxis(ConvolutionAxis axis) {
        return new Members()
                .put("stride", axis.stride())
                .put("before", axis.padBefore())
                .put("after", axis.padAfter())
                .put("dilation", axis.dilation())
                .put("input_dilation", axis.inputDilation())
                .toMap();
    }

    private String keyOf(Node constant) {
        return keys.computeIfAbsent(constant.op(), any -> "constant." + path + id(constant));
    }

    private int id(Node node) {
        return Objects.requireNonNull(ids.get(node));
    }

    private int state(StateVariable variable) {
        return states.computeIfAbsent(variable, key -> states.size());
    }
}
