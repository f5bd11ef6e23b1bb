package dev.weft.onnx.internal.export;

import dev.weft.array.DType;
import dev.weft.internal.array.NdArrays;
import dev.weft.internal.collect.Lists;
import dev.weft.internal.graph.HostStep;
import dev.weft.internal.io.JsonValue;
import dev.weft.onnx.internal.model.ElementTypes;
import dev.weft.onnx.internal.write.Edge;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Text, and the steps that Weft runs on the host. The graph works on codes, as in Weft: a text's code is its place in a lexicon,
 * which starts as the vocabulary and grows by Unique. An edge of text has the type of its codes.
 */
final class TextForms {
    private final Translator t;
    private final OnnxEmitter e;
    private Edge lexicon;

    TextForms(Translator translator, List<String> vocabulary) {
        this.t = translator;
        this.e = translator.e;
        // An attribute cannot be an empty list.
        lexicon = emit("Constant", Map.of("value_strings", texts(vocabulary.isEmpty() ? List.of("") : vocabulary)));
    }

    Edge encode(Edge texts) {
        Edge all = e.concat(List.of(lexicon, e.applyTo(texts, "Reshape", e.longs(-1))), 0);
        List<Edge> unique = e.emitAll("Unique", Map.of("sorted", 0), List.of(all), Collections.nCopies(3, DType.I64));
        Edge codes = e.applyTo(unique.get(2), "Slice", emit("Shape", Map.of(), lexicon), e.longs(Long.MAX_VALUE));
        lexicon = unique.get(0);
        return e.applyTo(codes, "Reshape", Map.of("allowzero", 1), emit("Shape", Map.of(), texts));
    }

    Edge decode(Edge codes) {
        return e.applyTo(lexicon, "Gather", codes);
    }

    /** Returns the results of a step. Text comes and goes as codes. */
    List<Edge> step(HostStep step, List<Edge> operands) {
        JsonValue settings = new JsonValue(step.settings(), step.origin());
        Edge x = operands.get(0);
        return switch (step.operation()) {
            case JOIN -> List.of(encode(emit("StringConcat", Map.of(), decode(x), decode(operands.get(1)))));
            case MATCH ->
                List.of(e.emit(
                        "RegexFullMatch",
                        Map.of("pattern", settings.get("pattern").asString()),
                        DType.BOOL,
                        decode(x)));
            case NORMALISE -> List.of(encode(normalise(step, settings, decode(x))));
            case SPLIT -> split(settings, decode(x));
            case TOKENISE -> List.of(encode(tokenise(settings, decode(x))));
            case COUNT_NGRAMS -> List.of(count(settings, e.cast(x, DType.I64)));
            case PARSE -> {
                DType type = settings.get("dtype").asEnum(DType.class);
                yield List.of(e.emit("Cast", Map.of("to", ElementTypes.codeOf(type)), type, decode(x)));
            }
            case FORMAT -> List.of(encode(emit("Cast", Map.of("to", ElementTypes.STRING), x)));
        };
    }

    private Edge normalise(HostStep step, JsonValue settings, Edge texts) {
        List<String> stopWords = settings.get("stop_words").list(JsonValue::asString);
        Map<String, Object> attributes = new HashMap<>();
        attributes.put("case_change_action", settings.get("case").asString());
        attributes.put("is_case_sensitive", settings.get("case_sensitive").asBoolean() ? 1 : 0);
        if (!stopWords.isEmpty()) {
            if (settings.get("keeps_places").asBoolean()) {
                return t.refuse("stop words that keep their places (" + step.origin() + ")", DType.I64);
            }
            attributes.put("stopwords", texts(stopWords));
        }
        String locale = settings.has("locale") ? settings.get("locale").asString() : "";
        if (!locale.isEmpty()) {
            attributes.put("locale", locale);
        }
        // The operator takes one row, and refuses a matrix that is not known to have only one.
        Edge row = emit("StringNormalizer", attributes, e.applyTo(texts, "Reshape", e.longs(-1)));
        Edge leading = emit("Shape", Map.of("end", -1), texts);
        return e.applyTo(row, "Reshape", e.concat(List.of(leading, e.longs(-1)), 0));
    }

    private List<Edge> split(JsonValue settings, Edge texts) {
        Map<String, Object> attributes =
                new HashMap<>(Map.of("delimiter", settings.get("delimiter").asString()));
        if (settings.get("most_cuts").asLong() >= 0) {
            attributes.put("maxsplit", settings.get("most_cuts").asLong());
        }
        List<Edge> results = e.emitAll("StringSplit", attributes, List.of(texts), List.of(DType.I64, DType.I64));
        return List.of(encode(results.get(0)), results.get(1));
    }

    private Edge tokenise(JsonValue settings, Edge texts) {
        List<String> patterns = settings.get("patterns").list(JsonValue::asString);
        Map<String, Object> attributes = new HashMap<>();
        attributes.put("mark", settings.get("marked").asBoolean() ? 1 : 0);
        attributes.put("mincharnum", settings.get("shortest").asLong());
        attributes.put("pad_value", settings.get("padding").asString());
        attributes.putAll(
                settings.get("separating").asBoolean()
                        ? Map.of("separators", texts(patterns))
                        : Map.of("tokenexp", patterns.get(0)));
        return emit("com.microsoft.Tokenizer", attributes, texts);
    }

    /** Each entry is a column, and then an n-gram. The operator's result ends at the last column that has one. */
    private Edge count(JsonValue settings, Edge items) {
        List<long[]> entries = new ArrayList<>(settings.get("ngrams").list(JsonValue::asLongs));
        double[] weights = settings.get("weights").list(JsonValue::asDouble).stream()
                .mapToDouble(weight -> weight)
                .toArray();
        if (entries.isEmpty()) {
            return t.refuse("a count of no n-grams", DType.F32);
        }
        entries.sort(Comparator.comparingInt(entry -> entry.length));
        List<Long> pool = new ArrayList<>();
        List<Integer> starts = new ArrayList<>();
        for (long[] entry : entries) {
            starts.addAll(Collections.nCopies(entry.length - 1 - starts.size(), pool.size()));
            Arrays.stream(entry).skip(1).forEach(pool::add);
        }
        List<Long> columns = Lists.map(entries, entry -> entry[0]);
        Map<String, Object> attributes = Map.of(
                "mode",
                settings.get("binary").asBoolean() ? "IDF" : "TF",
                "min_gram_length",
                1,
                "max_gram_length",
                starts.size(),
                "max_skip_count",
                settings.get("most_skipped").asLong(),
                "ngram_counts",
                starts,
                "ngram_indexes",
                columns,
                "pool_int64s",
                pool);
        Edge counts = e.emit("TfIdfVectorizer", attributes, DType.F32, items);
        Edge missing = e.longs(0, weights.length - 1 - Collections.max(columns));
        Edge padded = e.applyTo(counts, "Pad", missing, Edge.ABSENT, e.longs(-1));
        return e.apply("Mul", padded, e.constant(NdArrays.ofDoubles(DType.F32, weights, weights.length)));
    }

    private Edge emit(String operator, Map<String, Object> attributes, Edge... inputs) {
        return e.emit(operator, attributes, DType.I64, inputs);
    }

    private static String[] texts(List<String> texts) {
        return texts.toArray(String[]::new);
    }
}
