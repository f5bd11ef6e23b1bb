package dev.weft.text;

import dev.weft.Device;
import dev.weft.error.InvalidInputException;
import dev.weft.text.internal.encoder.ClassifierKind;
import dev.weft.text.internal.encoder.LabelNames;
import dev.weft.text.internal.encoder.ScoreFunction;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Labels texts, pairs of texts or tokens, with a pretrained model as it is published.
 *
 * <pre>{@code
 * TextClassifier.load("distilbert/distilbert-base-uncased-finetuned-sst-2-english").classify("A fine film.").label();
 * TextClassifier.load("dslim/bert-base-NER").tag("Ada Lovelace lived in London.").entities();
 * }</pre>
 *
 * <p>A model does one of the two, and {@link #tagsTokens()} says which. A classifier is immutable and thread-safe.
 */
public final class TextClassifier implements AutoCloseable {
    /**
     * The label of a text or a pair.
     *
     * @param classification the label, with the scores of all labels
     * @param tokens what the model read, and what it did not
     */
    public record Result(Classification classification, TokenCount tokens) {
        /** Returns the label with the highest score. */
        public String label() {
            return classification.label();
        }

        /** Returns that label's score. */
        public float score() {
            return classification.score();
        }
    }

    private final EncoderModel model;
    private final ClassifierKind kind;
    private final List<String> labels;
    private final ScoreFunction function;

    private TextClassifier(EncoderModel model, ClassifierKind kind, List<String> labels, ScoreFunction function) {
        this.model = model;
        this.kind = kind;
        this.labels = labels;
        this.function = function;
    }

    /** Loads a model for the CPU, from a folder or by its name in the local cache of the Hugging Face hub. */
    public static TextClassifier load(String model) throws IOException {
        return load(Path.of(model));
    }

    /** Loads a model for the CPU, from a folder or by its name in the local cache of the Hugging Face hub. */
    public static TextClassifier load(Path model) throws IOException {
        return load(model, Device.cpu());
    }

    /**
     * Loads a model for a device. A missing or damaged file, or a model that Weft cannot run, throws an {@link
     * InvalidInputException} that names it and the way out.
     */
    public static TextClassifier load(Path model, Device device) throws IOException {
        ModelFolder folder = ModelFolder.open(model);
        Config config = folder.config();
        ClassifierKind kind = ClassifierKind.of(config);
        List<String> labels = LabelNames.of(config);
        ScoreFunction function = kind == ClassifierKind.TOKENS
                ? ScoreFunction.SOFTMAX
                : ScoreFunction.ofClassifier(config, labels.size());
        return new TextClassifier(EncoderModel.load(folder, kind.output(), device), kind, labels, function);
    }

    /** Labels one text. */
    public Result classify(String text) {
        return classify(Collections.singletonList(text)).get(0);
    }

    /** Labels each text. One call with many texts is faster than many calls. */
    public List<Result> classify(List<String> texts) {
        return classify(texts, model::encode);
    }

    /** Labels a pair of texts, such as a premise and a hypothesis. */
    public Result classify(String first, String second) {
        return classifyPairs(List.of(Map.entry(first, second))).get(0);
    }

    /** Labels each pair of texts. */
    public List<Result> classifyPairs(List<Map.Entry<String, String>> pairs) {
        return classify(pairs, pair -> model.encode(pair.getKey(), pair.getValue()));
    }

    /** Labels the tokens of one text. */
    public TaggedText tag(String text) {
        return tag(Collections.singletonList(text)).get(0);
    }

    /** Labels the tokens of each text. */
    public List<TaggedText> tag(List<String> texts) {
        if (!tagsTokens()) {
            throw new InvalidInputException("tag: this model labels whole texts, not tokens. Use classify.");
        }
        List<String> indexed = new ArrayList<>(texts);
        return model.run(
                indexed,
                model::encode,
                (places, encodings, logits) -> IntStream.range(0, logits.length)
                        .mapToObj(i -> tagged(indexed.get(places.get(i)), encodings.get(i), logits[i]))
                        .toList());
    }

    /** Tells whether the model labels tokens, for {@link #tag(String)}, or whole texts, for {@link #classify(String)}. */
    public boolean tagsTokens() {
        return kind == ClassifierKind.TOKENS;
    }

    /** Returns the labels, in the order of the scores. */
    public List<String> labels() {
        return labels;
    }

    /** Returns a classifier that cuts texts at another length, which the model's positions must cover. */
    public TextClassifier withMaxTokens(int count) {
        return new TextClassifier(model.withMaxTokens(count), kind, labels, function);
    }

    /** Returns the length at which texts are cut, in tokens. */
    public int maxTokens() {
        return model.maxTokens();
    }

    /** Returns the model's tokenizer, which cuts nothing. */
    public Tokenizer tokenizer() {
        return model.tokenizer();
    }

    /** Brings the model to its final speed, which takes some seconds. Without this it gets there as it is used. */
    public void warmUp() {
        model.warmUp();
    }

    /** Frees a GPU's memory, and ends all classifiers that share this model. On the CPU there is no need to call it. */
    @Override
    public void close() {
        model.close();
    }

    private <T> List<Result> classify(List<T> inputs, Function<T, Encoding> encode) {
        if (tagsTokens()) {
            throw new InvalidInputException("classify: this model labels tokens, not whole texts. Use tag.");
        }
        return model.run(
                inputs,
                encode,
                (places, encodings, logits) -> IntStream.range(0, logits.length)
                        .mapToObj(i -> new Result(
                                Classification.of(logits[i], function, labels), TokenCount.of(encodings.get(i))))
                        .toList());
    }

    private TaggedText tagged(String text, Encoding encoding, float[] logits) {
        List<TaggedText.Tag> tags = new ArrayList<>();
        for (int token = 0; token < encoding.size(); token++) {
            if (encoding.sequence(token) >= 0) {
                float[] row = Arrays.copyOfRange(logits, token * labels.size(), (token + 1) * labels.size());
                tags.add(new TaggedText.Tag(
                        encoding.start(token),
                        encoding.end(token),
                        encoding.word(token),
                        Classification.of(row, function, labels)));
            }
        }
        return new TaggedText(text, List.copyOf(tags), TokenCount.of(encoding));
    }
}
