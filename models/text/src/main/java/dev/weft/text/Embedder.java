package dev.weft.text;

import dev.weft.Device;
import dev.weft.error.InvalidInputException;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.sentence.SentenceHead;
import dev.weft.text.internal.sentence.SentenceModules;
import dev.weft.text.internal.sentence.SentenceSettings;
import dev.weft.text.internal.sentence.VectorStep;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * Turns texts into vectors, with a pretrained model as it is published.
 *
 * <pre>{@code
 * Embedder embedder = Embedder.load("sentence-transformers/all-MiniLM-L6-v2");
 * float[][] vectors = embedder.embed(List.of("A cat sleeps.", "Tax law"));
 * }</pre>
 *
 * <p>The vectors are those of sentence-transformers, with the model's own pooling, dense layers, prompts and length. An
 * embedder is immutable and thread-safe. The methods that return another one are cheap, as it shares the model.
 */
public final class Embedder implements AutoCloseable {
    /**
     * A text's vector, and how much of the text it stands for.
     *
     * @param vector the embedding
     * @param tokens what the model read, and what it did not
     */
    public record Result(float[] vector, TokenCount tokens) {}

    private final EncoderModel model;
    private final SentenceHead head;
    private final SentenceSettings settings;
    private final String prompt;
    private final int dimension;
    private final boolean normalised;

    private Embedder(
            EncoderModel model,
            SentenceHead head,
            SentenceSettings settings,
            String prompt,
            int dimension,
            boolean normalised) {
        this.model = model;
        this.head = head;
        this.settings = settings;
        this.prompt = prompt;
        this.dimension = dimension;
        this.normalised = normalised;
    }

    /** Loads a model for the CPU, from a folder or by its name in the local cache of the Hugging Face hub. */
    public static Embedder load(String model) throws IOException {
        return load(Path.of(model));
    }

    /** Loads a model for the CPU, from a folder or by its name in the local cache of the Hugging Face hub. */
    public static Embedder load(Path model) throws IOException {
        return load(model, Device.cpu());
    }

    /**
     * Loads a model for a device. A missing or damaged file, or a model that Weft cannot run, throws an {@link
     * InvalidInputException} that names it and the way out.
     */
    public static Embedder load(Path model, Device device) throws IOException {
        ModelFolder folder = ModelFolder.open(model);
        SentenceModules modules = SentenceModules.read(folder);
        SentenceSettings settings = SentenceSettings.read(folder);
        EncoderModel encoder = EncoderModel.load(modules.encoderFolder(), modules.encoderOutput(), device);
        try {
            SentenceHead head = modules.compile(encoder.width(), device);
            int dimension = Math.min(head.width(), settings.dimension().orElse(Integer.MAX_VALUE));
            return new Embedder(encoder, head, settings, settings.defaultPrompt(), dimension, false);
        } catch (IOException | RuntimeException e) {
            encoder.close();
            throw e;
        }
    }

    /** Returns the vector of one text. */
    public float[] embed(String text) {
        return embed(Collections.singletonList(text))[0];
    }

    /** Returns a vector for each text. One call with many texts is faster than many calls. */
    public float[][] embed(List<String> texts) {
        return embedWithCounts(texts).stream().map(Result::vector).toArray(float[][]::new);
    }

    /** Returns for each text its vector and its count of tokens, which tells whether it was cut. */
    public List<Result> embedWithCounts(List<String> texts) {
        int promptTokens = promptTokens();
        return model.run(texts, text -> model.encode(prompt + text), (places, encodings, states) -> {
            float[][] vectors = head.embed(states, promptTokens);
            Arrays.setAll(vectors, i -> Arrays.copyOf(vectors[i], dimension));
            if (normalised) {
                VectorStep.normalise(vectors);
            }
            return IntStream.range(0, vectors.length)
                    .mapToObj(i -> new Result(vectors[i], TokenCount.of(encodings.get(i))))
                    .toList();
        });
    }

    /** Returns the cosine of the angle between two vectors, or 0 if either is all zeros. */
    public static double similarity(float[] a, float[] b) {
        if (a.length != b.length) {
            throw new InvalidInputException("similarity: the vectors have " + a.length + " and " + b.length
                    + " values. Embed both texts with the same model.");
        }
        double lengths = Math.sqrt(dot(a, a) * dot(b, b));
        return lengths == 0 ? 0 : dot(a, b) / lengths;
    }

    /** Returns an embedder that starts each text with the model's prompt for queries, if it has one. */
    public Embedder forQueries() {
        return withPrompt(settings.queryPrompt());
    }

    /** Returns an embedder that starts each text with the model's prompt for what is searched, if it has one. */
    public Embedder forDocuments() {
        return withPrompt(settings.documentPrompt());
    }

    /** Returns an embedder that starts each text with this one, such as {@code "query: "}, in place of any other. */
    public Embedder withPrompt(String text) {
        return new Embedder(model, head, settings, Objects.requireNonNull(text), dimension, normalised);
    }

    /** Returns an embedder with these prompts for queries and documents, for a model whose files leave them out. */
    public Embedder withPrompts(String query, String document) {
        return new Embedder(model, head, settings.withPrompts(query, document), prompt, dimension, normalised);
    }

    /** Returns an embedder that cuts texts at another length, which the model's positions must cover. */
    public Embedder withMaxTokens(int count) {
        return new Embedder(model.withMaxTokens(count), head, settings, prompt, dimension, normalised);
    }

    /** Returns an embedder that keeps only the first values of each vector, for a model that was trained for that. */
    public Embedder withDimension(int count) {
        if (count < 1 || count > head.width()) {
            throw new InvalidInputException(
                    "withDimension: this model gives from 1 to " + head.width() + " values, not " + count);
        }
        return new Embedder(model, head, settings, prompt, count, normalised);
    }

    /** Returns an embedder whose vectors have length one, whether or not the model's own do. */
    public Embedder normalised() {
        return new Embedder(model, head, settings, prompt, dimension, true);
    }

    /** Returns the model's name in the hub, or else its folder. */
    public String name() {
        return settings.name();
    }

    /** Returns the length of the vectors. */
    public int dimension() {
        return dimension;
    }

    /** Returns the length at which texts are cut, in tokens. */
    public int maxTokens() {
        return model.maxTokens();
    }

    /** Returns what this embedder puts before each text. */
    public String prompt() {
        return prompt;
    }

    /** Returns the prompts that come with the model, by name. */
    public Map<String, String> prompts() {
        return settings.prompts();
    }

    /** Returns the model's tokenizer. It cuts nothing, so it can count the tokens of any text. */
    public Tokenizer tokenizer() {
        return model.tokenizer();
    }

    /** Brings the model to its final speed, which takes some seconds. Without this it gets there as it is used. */
    public void warmUp() {
        model.warmUp();
    }

    /** Frees a GPU's memory, and ends all embedders that share this model. On the CPU there is no need to call it. */
    @Override
    public void close() {
        head.close();
        model.close();
    }

    /** Counts the tokens that a text starts with because of the prompt. The token that ends a text is not among them. */
    private int promptTokens() {
        if (prompt.isEmpty()) {
            return 0;
        }
        int[] ids = model.encode(prompt).ids();
        return ids.length > 0 && tokenizer().isSpecial(ids[ids.length - 1]) ? ids.length - 1 : ids.length;
    }

    private static double dot(float[] a, float[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += (double) a[i] * b[i];
        }
        return sum;
    }
}
