package dev.weft.text;

import dev.weft.Device;
import dev.weft.error.InvalidInputException;
import dev.weft.text.internal.encoder.ClassifierKind;
import dev.weft.text.internal.encoder.EncoderOutput;
import dev.weft.text.internal.encoder.LabelNames;
import dev.weft.text.internal.encoder.ScoreFunction;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.sentence.SentenceSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Scores how well texts answer a query, with a pretrained cross-encoder, which reads each text together with the query.
 *
 * <pre>{@code
 * Reranker reranker = Reranker.load("cross-encoder/ms-marco-MiniLM-L6-v2");
 * String best = reranker.rank("Where do cats sleep?", passages).get(0).text();
 * }</pre>
 *
 * <p>The scores are those of sentence-transformers: logits or their sigmoids, as the model specifies. A pair that is too
 * long loses tokens from its longer text. A reranker is immutable and thread-safe.
 */
public final class Reranker implements AutoCloseable {
    /**
     * A text with its score.
     *
     * @param index its place among the texts that were given
     * @param text the text
     * @param score the higher, the better it answers the query
     * @param tokens what the model read of the query and the text, and what it did not
     */
    public record Result(int index, String text, float score, TokenCount tokens) {}

    private final EncoderModel model;
    private final ScoreFunction function;
    private final String prompt;

    private Reranker(EncoderModel model, ScoreFunction function, String prompt) {
        this.model = model;
        this.function = function;
        this.prompt = prompt;
    }

    /** Loads a model for the CPU, from a folder or by its name in the local cache of the Hugging Face hub. */
    public static Reranker load(String model) throws IOException {
        return load(Path.of(model));
    }

    /** Loads a model for the CPU, from a folder or by its name in the local cache of the Hugging Face hub. */
    public static Reranker load(Path model) throws IOException {
        return load(model, Device.cpu());
    }

    /**
     * Loads a model for a device. A missing or damaged file, or a model that Weft cannot run, throws an {@link
     * InvalidInputException} that names it and the way out.
     */
    public static Reranker load(Path model, Device device) throws IOException {
        ModelFolder folder = ModelFolder.open(model);
        Config config = folder.config();
        List<String> labels = LabelNames.of(config);
        if (ClassifierKind.of(config) != ClassifierKind.TEXTS || labels.size() != 1) {
            throw new InvalidInputException(folder + " has the labels " + labels
                    + ", but a reranker gives one score to a pair. Use it as a TextClassifier.");
        }
        SentenceSettings settings = SentenceSettings.read(folder);
        ScoreFunction function = ScoreFunction.ofReranker(settings.activation()
                .orElse(config.get("sentence_transformers")
                        .get("activation_fn")
                        .or(config.get("sbert_ce_default_activation_function"))));
        return new Reranker(
                EncoderModel.load(folder, EncoderOutput.TEXT_LOGITS, device), function, settings.defaultPrompt());
    }

    /** Returns the score of each text, in their order. */
    public float[] score(String query, List<String> texts) {
        float[] scores = new float[texts.size()];
        scoreWithCounts(query, texts).forEach(result -> scores[result.index()] = result.score());
        return scores;
    }

    /** Returns the texts with their scores, the best first. Those with equal scores keep their order. */
    public List<Result> rank(String query, List<String> texts) {
        return scoreWithCounts(query, texts).stream()
                .sorted(Comparator.comparingDouble(Result::score).reversed())
                .toList();
    }

    /** Returns the texts in their order, each with its score and its count of tokens, which tells whether it was cut. */
    public List<Result> scoreWithCounts(String query, List<String> texts) {
        String first = prompt + Objects.requireNonNull(query, "query");
        List<String> indexed = new ArrayList<>(texts);
        return model.run(
                indexed,
                text -> model.encode(first, text),
                (places, encodings, logits) -> IntStream.range(0, logits.length)
                        .mapToObj(i -> new Result(
                                places.get(i),
                                indexed.get(places.get(i)),
                                function.apply(logits[i])[0],
                                TokenCount.of(encodings.get(i))))
                        .toList());
    }

    /** Returns a reranker that cuts pairs at another length, which the model's positions must cover. */
    public Reranker withMaxTokens(int count) {
        return new Reranker(model.withMaxTokens(count), function, prompt);
    }

    /** Returns the length at which a query and a text together are cut, in tokens. */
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

    /** Frees a GPU's memory, and ends all rerankers that share this model. On the CPU there is no need to call it. */
    @Override
    public void close() {
        model.close();
    }
}
