package dev.weft.onnx.internal.text;

import dev.weft.array.DType;
import dev.weft.error.InvalidInputException;
import dev.weft.internal.graph.HostStep;
import dev.weft.internal.graph.TensorType;
import dev.weft.internal.size.Size;
import dev.weft.onnx.internal.model.Attribute;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.model.ModelLimits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Translates one node that must run on the host into an operation, its settings and the types of its results. */
final class HostNodes {
    static final String TOKENIZER = "com.microsoft.Tokenizer";
    static final String TF_IDF = "TfIdfVectorizer";

    /** A cast from or to text is another. */
    static final Set<String> OPERATORS =
            Set.of("StringConcat", "StringNormalizer", "StringSplit", "RegexFullMatch", TF_IDF, TOKENIZER);

    private final NodeDraft node;
    private final List<TensorType> operands;
    private final List<Size> shape;
    private final Supplier<Size> unknownLength;

    record Translation(HostStep.Operation operation, Map<String, Object> settings, List<TensorType> results) {
        Translation(HostStep.Operation operation, Map<String, Object> settings, DType type, List<Size> shape) {
            this(operation, settings, List.of(new TensorType(type, shape)));
        }
    }

    HostNodes(NodeDraft node, List<TensorType> operands, Supplier<Size> unknownLength) {
        NodeDraft.require(!operands.isEmpty(), "input 0 is missing");
        this.node = node;
        this.operands = operands;
        this.shape = operands.get(0).shape();
        this.unknownLength = unknownLength;
    }

    /** @param givesDocuments whether each text that the node gives becomes a row of counts */
    Translation translate(boolean givesDocuments) {
        return switch (node.original().operator()) {
            case "StringConcat" -> new Translation(HostStep.Operation.JOIN, Map.of(), DType.I64, broadcast());
            case "RegexFullMatch" ->
                new Translation(
                        HostStep.Operation.MATCH, Map.of("pattern", node.text("pattern", "")), DType.BOOL, shape);
            case "StringNormalizer" -> normaliser(givesDocuments);
            case "StringSplit" ->
                new Translation(
                        HostStep.Operation.SPLIT,
                        Map.of("delimiter", node.text("delimiter", ""), "most_cuts", node.integer("maxsplit", -1)),
                        List.of(new TensorType(DType.I64, withPieces()), new TensorType(DType.I64, shape)));
            case TOKENIZER -> tokeniser();
            case TF_IDF -> counter();
            default -> cast();
        };
    }

    private List<Size> broadcast() {
        List<Size> other = operands.get(operands.size() - 1).shape();
        List<Size> common = new ArrayList<>();
        for (int back = Math.max(shape.size(), other.size()); back > 0; back--) {
            Size left = back <= shape.size() ? shape.get(shape.size() - back) : Size.ONE;
            Size right = back <= other.size() ? other.get(other.size() - back) : Size.ONE;
            common.add(left.is(1) ? right : right.is(1) || left.equals(right) ? left : unknownLength.get());
        }
        return common;
    }

    /** scikit-learn keeps the row of a document that is one stop word, though its export says to drop it. */
    private Translation normaliser(boolean givesDocuments) {
        List<String> stopWords = node.texts("stopwords");
        boolean keepsPlaces = givesDocuments || stopWords.isEmpty();
        return new Translation(
                HostStep.Operation.NORMALISE,
                Map.of(
                        "case",
                        node.text("case_change_action", "NONE"),
                        "case_sensitive",
                        node.integer("is_case_sensitive", 0) != 0,
                        "stop_words",
                        stopWords,
                        "locale",
                        node.text("locale", ""),
                        "keeps_places",
                        keepsPlaces),
                DType.I64,
                keepsPlaces ? shape : withLast(unknownLength.get()));
    }

    private Translation tokeniser() {
        List<String> separators = node.texts("separators");
        String token = node.text("tokenexp", "");
        NodeDraft.require(separators.isEmpty() != token.isEmpty(), "it needs either 'separators' or 'tokenexp'");
        boolean byCharacter = separators.equals(List.of("")) || token.equals(".");
        boolean separating = !separators.isEmpty() && !byCharacter;
        return new Translation(
                HostStep.Operation.TOKENISE,
                Map.of(
                        "patterns",
                        separating ? separators : List.of(byCharacter ? "[\\s\\S]" : token),
                        "separating",
                        separating,
                        "shortest",
                        node.integer("mincharnum", 1),
                        "marked",
                        node.integer("mark", 0) != 0,
                        "padding",
                        node.text("pad_value", "")),
                DType.I64,
                withPieces());
    }

    private Translation counter() {
        NodeDraft.require(operands.get(0).dtype().isInteger(), "its input must be text or integers");
        long[] columns = node.longs("ngram_indexes");
        long lastColumn = Arrays.stream(columns).max().orElse(-1);
        ModelLimits.require(lastColumn, ModelLimits.NGRAM_COLUMNS, "columns");
        int width = (int) Math.max(-1, lastColumn) + 1;
        String mode = node.text("mode", "");
        NodeDraft.require(Set.of("TF", "IDF", "TFIDF").contains(mode), "attribute 'mode' cannot be '" + mode + "'");
        List<Float> given = node.get("weights", Attribute.Floats.class)
                .map(Attribute.Floats::values)
                .orElse(List.of());
        NodeDraft.require(given.isEmpty() || given.size() >= width, "it has fewer weights than columns");
        List<Double> weights = given.isEmpty() || mode.equals("TF")
                ? Collections.nCopies(width, 1.0)
                : given.stream().limit(width).map(Float::doubleValue).toList();
        return new Translation(
                HostStep.Operation.COUNT_NGRAMS,
                Map.of(
                        "ngrams", ngrams(columns),
                        "most_skipped", node.integer("max_skip_count", 0),
                        "binary", mode.equals("IDF"),
                        "weights", weights),
                DType.F32,
                withLast(Size.of(width)));
    }

    /** The pool has the items of all n-grams, the shortest first. Each entry here is a column, and then an n-gram. */
    private List<List<Long>> ngrams(long[] columns) {
        long[] pool = node.longs("pool_int64s");
        long[] starts = node.longs("ngram_counts");
        long shortest = node.integer("min_gram_length", 1);
        long longest = node.integer("max_gram_length", starts.length);
        List<List<Long>> entries = new ArrayList<>();
        int number = 0;
        for (int length = 1; length <= starts.length; length++) {
            long from = starts[length - 1];
            long to = length < starts.length ? starts[length] : pool.length;
            if (from < 0 || from > to || to > pool.length || (to - from) % length != 0) {
                throw new InvalidInputException("'ngram_counts' does not fit the pool of " + pool.length + " items");
            }
            for (int at = (int) from; at < to; at += length, number++) {
                NodeDraft.require(number < columns.length, "'ngram_indexes' has fewer entries than there are n-grams");
                if (length >= shortest && length <= longest) {
                    entries.add(LongStream.concat(LongStream.of(columns[number]), Arrays.stream(pool, at, at + length))
                            .boxed()
                            .toList());
                }
            }
        }
        return entries;
    }

    private Translation cast() {
        long to = node.integer("to", 0);
        if (to == ElementTypes.STRING) {
            return new Translation(HostStep.Operation.FORMAT, Map.of(), DType.I64, shape);
        }
        DType type = ElementTypes.of(to);
        NodeDraft.require(!type.isComplex(), "text cannot be cast to " + type);
        return new Translation(HostStep.Operation.PARSE, Map.of("dtype", type.toString()), type, shape);
    }

    private List<Size> withPieces() {
        List<Size> wider = new ArrayList<>(shape);
        wider.add(unknownLength.get());
        return wider;
    }

    private List<Size> withLast(Size length) {
        NodeDraft.require(!shape.isEmpty(), "its input needs rank 1 or more");
        List<Size> changed = new ArrayList<>(shape);
        changed.set(shape.size() - 1, length);
        return changed;
    }
}
