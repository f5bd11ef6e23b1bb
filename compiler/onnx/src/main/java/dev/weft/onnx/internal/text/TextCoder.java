package dev.weft.onnx.internal.text;

import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.error.UnsupportedModelException;
import dev.weft.internal.graph.Op;
import dev.weft.internal.host.Lexicon;
import dev.weft.internal.io.Refusals;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.model.OnnxGraph;
import dev.weft.onnx.internal.model.OnnxNode;
import dev.weft.onnx.internal.model.Weight;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Rewrites a graph so that each text is an {@code i64} code. Operators that move, compare or look up texts then need no
 * version of their own. It follows which values are text, and refuses the operators that would take codes for numbers.
 */
final class TextCoder {
    static final String ML = "ai.onnx.ml.";

    private static final String IDENTITY = "Identity";
    private static final String LABEL_ENCODER = ML + "LabelEncoder";
    private static final String NO_LABEL = "_Unused";

    /** How exporters spell the category of missing values: as the data had it, or as Python prints it. */
    private static final List<String> MISSING_SPELLINGS = List.of("", "nan", "None", "<NA>");

    /** The empty text has the code 0, with which operators pad. */
    private final Lexicon lexicon = new Lexicon(List.of(""));

    /** The values that are text, each with the inputs from which it may have texts. */
    private final Map<String, Set<String>> origins = new HashMap<>();

    private final Map<String, Set<String>> spellingsByInput = new HashMap<>();
    private final Map<String, NdArray> classLabels = new HashMap<>();

    TextCoder(Set<String> textInputs) {
        textInputs.forEach(name -> origins.put(name, Set.of(name)));
    }

    Lexicon lexicon() {
        return lexicon;
    }

    boolean isText(String value) {
        return origins.containsKey(value);
    }

    Optional<NdArray> classLabels(String value) {
        return Optional.ofNullable(classLabels.get(value));
    }

    /** Returns the category that an input's encoders have for missing values, or else the empty text. */
    String missingValue(String input) {
        return MISSING_SPELLINGS.stream()
                .filter(spellingsByInput.getOrDefault(input, Set.of())::contains)
                .findFirst()
                .orElse("");
    }

    /** Tells whether a node that has been through this coder must run on the host. */
    boolean isForHost(OnnxNode node) {
        return HostNodes.OPERATORS.contains(node.operator())
                || (node.operator().equals("Cast")
                        && (node.inputs().stream().anyMatch(this::isText)
                                || node.outputs().stream().anyMatch(this::isText)));
    }

    /** Rewrites a graph whose nodes are in order. */
    OnnxGraph encode(OnnxGraph graph) {
        graph.initialisers()
                .forEach((name, weight) -> define(name, encode(weight) ? Optional.of(Set.of(name)) : Optional.empty()));
        List<OnnxNode> nodes = new ArrayList<>();
        for (OnnxNode node : graph.nodes()) {
            try {
                nodes.add(rewrite(new NodeDraft(node)));
            } catch (InvalidInputException e) {
                throw Refusals.locate(node.toString(), e);
            }
        }
        return graph.withBody(graph.initialisers(), nodes);
    }

    /** Gives a tensor of text its codes as its value, and tells whether it is one. */
    private boolean encode(Weight weight) {
        weight.texts().ifPresent(texts -> weight.load(new Op.Constant(lexicon.encode(texts, ""))));
        return weight.texts().isPresent();
    }

    private OnnxNode rewrite(NodeDraft node) {
        String operator = node.original().operator();
        List<String> outputs = node.original().outputs();
        outputs.forEach(origins::remove);
        switch (operator) {
            case "If", "Loop", "Scan" -> controlFlow(node);
            case "Constant" -> constant(node);
            case "Cast" -> {
                boolean toText = node.integer("to", 0) == ElementTypes.STRING;
                if (toText && isText(node.input(0))) {
                    node.remove("to");
                    return rewrite(new NodeDraft(node.finish(IDENTITY)));
                }
                givesText(node, toText);
            }
            case "Equal" -> move(node, List.of(0, 1), false);
            case "Shape", "Size" -> move(node, List.of(0), false);
            case ML + "ZipMap" -> {
                return zipMap(node);
            }
            case LABEL_ENCODER, ML + "CategoryMapper" -> {
                labelEncoder(node);
                return node.finish(LABEL_ENCODER);
            }
            case ML + "OneHotEncoder" -> lookUp(node, encodeList(node, "cats_strings", "cats_int64s"));
            case ML + "LinearClassifier", ML + "SVMClassifier" -> classifier(node, "classlabels_ints");
            case ML + "TreeEnsembleClassifier" -> classifier(node, "classlabels_int64s");
            case "TfIdfVectorizer" ->
                requireKeysLike(
                        node, !encodeList(node, "pool_strings", "pool_int64s").isEmpty());
            default -> {
                if (HostNodes.OPERATORS.contains(operator)) {
                    NodeDraft.require(
                            node.original().inputs().stream().allMatch(this::isText), "its inputs must be text");
                    givesText(node, !operator.equals("RegexFullMatch"));
                } else {
                    move(node, movedOperands(node), true);
                }
            }
        }
        return node.finish(operator);
    }

    /** Returns the operands whose elements an operator only moves to its outputs. */
    private static List<Integer> movedOperands(NodeDraft node) {
        return switch (node.original().operator()) {
            case IDENTITY,
                    "Reshape",
                    "Flatten",
                    "Squeeze",
                    "Unsqueeze",
                    "Transpose",
                    "Expand",
                    "Tile",
                    "Slice",
                    "Split" -> List.of(0);
            case "Gather", "GatherElements", "GatherND", "Compress", "ReverseSequence", ML + "ArrayFeatureExtractor" ->
                List.of(0);
            case "SplitToSequence", "SequenceAt", "ConcatFromSequence" -> List.of(0);
            case "Concat", "SequenceConstruct" ->
                IntStream.range(0, node.original().inputs().size()).boxed().toList();
            case "Where" -> List.of(1, 2);
            case "OneHot" -> List.of(2);
            case "Pad" -> List.of(0, 2);
            case "ScatterElements", "ScatterND" ->
                node.text("reduction", "none").equals("none") ? List.of(0, 2) : List.of();
            default -> List.of();
        };
    }

    /** Checks that only these operands are text, and all of them if any is. */
    private void move(NodeDraft node, List<Integer> operands, boolean toOutputs) {
        List<String> inputs = node.original().inputs();
        if (node.original().operator().equals(IDENTITY)) {
            classLabels(node.input(0))
                    .ifPresent(labels -> node.original().outputs().forEach(name -> classLabels.put(name, labels)));
        }
        if (inputs.stream().noneMatch(this::isText)) {
            return;
        }
        Set<String> sources = new HashSet<>();
        for (int position = 0; position < inputs.size(); position++) {
            String name = inputs.get(position);
            if (isText(name) && !operands.contains(position)) {
                throw new UnsupportedModelException("unsupported: text as input " + position + " ('" + name + "')");
            }
            NodeDraft.require(
                    name.isEmpty() || isText(name) || !operands.contains(position), "its inputs mix text and numbers");
            sources.addAll(origins.getOrDefault(name, Set.of()));
        }
        if (toOutputs) {
            node.original().outputs().forEach(name -> define(name, Optional.of(sources)));
        }
    }

    private void controlFlow(NodeDraft node) {
        OnnxNode original = node.original();
        // A loop's body gives its condition before the loop's outputs.
        int firstResult = original.operator().equals("Loop") ? 1 : 0;
        List<Boolean> firstKinds = null;
        for (Map.Entry<String, Attribute> attribute : original.attributes().entrySet()) {
            if (attribute.getValue() instanceof Attribute.Subgraph subgraph) {
                OnnxGraph body = encodeBody(subgraph.graph(), node);
                node.put(attribute.getKey(), new Attribute.Subgraph(body));
                List<String> results = body.outputs().stream().skip(firstResult).toList();
                List<Boolean> kinds = results.stream().map(this::isText).toList();
                NodeDraft.require(
                        firstKinds == null || firstKinds.equals(kinds) || firstKinds.size() != kinds.size(),
                        "one branch gives text where the other gives numbers");
                firstKinds = kinds;
                for (int i = 0; i < Math.min(results.size(), original.outputs().size()); i++) {
                    define(original.outputs().get(i), Optional.ofNullable(origins.get(results.get(i))));
                }
            }
        }
    }

    private OnnxGraph encodeBody(OnnxGraph body, NodeDraft caller) {
        // Early scans have a leading operand that no parameter takes.
        int skipped = Math.max(
                0, caller.original().inputs().size() - body.parameters().size());
        for (int i = 0; i < body.parameters().size(); i++) {
            define(body.parameters().get(i), Optional.ofNullable(origins.get(caller.input(skipped + i))));
        }
        OnnxGraph encoded = encode(body);
        for (OnnxNode node : encoded.nodes()) {
            if (isForHost(node)) {
                throw new UnsupportedModelException(
                        "unsupported: " + node + " inside a branch or a loop", List.of(node.operator()), null);
            }
        }
        return encoded;
    }

    private void constant(NodeDraft node) {
        if (node.has("value_string")) {
            node.put("value_int", codes(List.of(node.text("value_string", ""))));
        } else if (node.has("value_strings")) {
            node.put("value_ints", codes(node.texts("value_strings")));
        }
        boolean textTensor = node.get("value", Attribute.Tensor.class)
                .filter(value -> encode(value.weight()))
                .isPresent();
        givesText(node, textTensor || node.has("value_string") || node.has("value_strings"));
        node.remove("value_string");
        node.remove("value_strings");
    }

    /** A list of maps from label to score is the matrix of scores, and the labels go with it. */
    private OnnxNode zipMap(NodeDraft node) {
        move(node, List.of(), false);
        List<String> texts = node.texts("classlabels_strings");
        long[] numbers = node.longs("classlabels_int64s");
        NdArray labels = texts.isEmpty()
                ? NdArray.of(numbers, numbers.length)
                : NdArray.of(texts.toArray(String[]::new), texts.size());
        node.original().outputs().forEach(name -> classLabels.put(name, labels));
        return node.finish(IDENTITY).withAttributes(Map.of());
    }

    private void classifier(NodeDraft node, String numericLabels) {
        move(node, List.of(), false);
        givesText(node, !encodeList(node, "classlabels_strings", numericLabels).isEmpty());
    }

    private void labelEncoder(NodeDraft node) {
        if (node.has("classes_strings") || node.has("cats_strings")) {
            giveDirection(node);
        }
        List<String> keys = new ArrayList<>(encodeList(node, "keys_strings", "keys_int64s"));
        keys.addAll(encodeTensor(node, "keys_tensor"));
        lookUp(node, keys);
        boolean toText = !encodeList(node, "values_strings", "values_int64s").isEmpty()
                || !encodeTensor(node, "values_tensor").isEmpty();
        if (toText && encodeTensor(node, "default_tensor").isEmpty()) {
            node.put("default_int64", codes(List.of(node.text("default_string", NO_LABEL))));
        }
        node.remove("default_string");
        givesText(node, toText);
    }

    /** CategoryMapper and the first LabelEncoder map either way between texts and numbers, as their input's type says. */
    private void giveDirection(NodeDraft node) {
        List<String> texts = node.texts(node.has("cats_strings") ? "cats_strings" : "classes_strings");
        long[] numbers = node.has("cats_strings")
                ? node.longs("cats_int64s")
                : LongStream.range(0, texts.size()).toArray();
        List.of("cats_strings", "cats_int64s", "classes_strings").forEach(node::remove);
        boolean fromText = isText(node.input(0));
        node.put(fromText ? "keys_strings" : "values_strings", new Attribute.Texts(texts));
        node.put(fromText ? "values_int64s" : "keys_int64s", new Attribute.Integers(numbers));
    }

    /** Notes that an encoder seeks its operand among these texts. There are none if its keys are numbers. */
    private void lookUp(NodeDraft node, List<String> keys) {
        requireKeysLike(node, !keys.isEmpty());
        for (String input : origins.getOrDefault(node.input(0), Set.of())) {
            MISSING_SPELLINGS.stream()
                    .filter(keys::contains)
                    .forEach(spellingsByInput.computeIfAbsent(input, any -> new HashSet<>())::add);
        }
    }

    private void requireKeysLike(NodeDraft node, boolean textKeys) {
        NodeDraft.require(
                isText(node.input(0)) == textKeys,
                textKeys
                        ? "it looks up text, but its input holds numbers"
                        : "it looks up numbers, but its input is text");
    }

    /** Replaces a list of texts by their codes under another name, and returns the texts. */
    private List<String> encodeList(NodeDraft node, String name, String numericName) {
        List<String> texts = node.texts(name);
        node.remove(name);
        if (!texts.isEmpty()) {
            node.put(numericName, codes(texts));
        }
        return texts;
    }

    /** Returns the texts of a tensor among the attributes, which from then on holds their codes. */
    private List<String> encodeTensor(NodeDraft node, String name) {
        return node.get(name, Attribute.Tensor.class)
                .map(Attribute.Tensor::weight)
                .filter(this::encode)
                .flatMap(Weight::texts)
                .map(texts -> List.of(texts.toStringArray()))
                .orElse(List.of());
    }

    private Attribute codes(List<String> texts) {
        return new Attribute.Integers(texts.stream().mapToLong(lexicon::code).toArray());
    }

    /** Says whether a node's first output is text, which no input hands down to it. */
    private void givesText(NodeDraft node, boolean text) {
        if (text && !node.original().outputs().isEmpty()) {
            define(node.original().outputs().get(0), Optional.of(Set.of()));
        }
    }

    private void define(String name, Optional<Set<String>> sources) {
        if (sources.isPresent() && !name.isEmpty()) {
            origins.put(name, sources.get());
        } else {
            origins.remove(name);
        }
    }
}
