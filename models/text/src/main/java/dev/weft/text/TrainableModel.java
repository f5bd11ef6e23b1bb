package dev.weft.text;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;

import dev.weft.Graph;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.nn.Layer;
import dev.weft.nn.Lora;
import dev.weft.nn.Mode;
import dev.weft.nn.Parameter;
import dev.weft.shape.Dim;
import dev.weft.shape.Shape;
import dev.weft.text.internal.folder.SavedFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * A pretrained model of text as a layer. Its parameters and its inputs have the names that transformers gives them, and
 * a batch is padded to one length. Every parameter is trained until {@link #freeze} or {@link Lora} says
 * otherwise.
 */
public abstract sealed class TrainableModel extends Layer permits TrainableEncoder, TrainableDecoder {
    /** The input with the tokens, as integers [batch, sequence]. */
    public static final String INPUT_IDS = "input_ids";

    /** The optional input that is 1 at each token, and 0 at padding. */
    public static final String ATTENTION_MASK = "attention_mask";

    /** BERT's optional input that tells the second text of a pair from the first. */
    public static final String TOKEN_TYPE_IDS = "token_type_ids";

    private final Tokenizer tokenizer;
    private final int maxTokens;
    private final List<String> inputNames;
    private final SavedFolder files;
    private final Set<String> ownNames;

    TrainableModel(
            Map<String, Parameter> parameters,
            Tokenizer tokenizer,
            int maxTokens,
            List<String> inputNames,
            SavedFolder files) {
        this.tokenizer = tokenizer;
        this.maxTokens = maxTokens;
        this.inputNames = inputNames;
        this.files = files;
        parameters.forEach(this::parameter);
        this.ownNames = names();
        unfreeze(name -> true);
    }

    /** Declares the model's inputs in a graph, with the dynamic dimensions {@code batch} and {@code sequence}. */
    public final Map<String, Tensor> inputs(Graph graph) {
        return inputs(graph, Dim.dynamic("batch"), Dim.dynamic("sequence"));
    }

    /** Declares the model's inputs in a graph, as {@code i64} of these dimensions. */
    public final Map<String, Tensor> inputs(Graph graph, Dim<?> batch, Dim<?> sequence) {
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        inputNames.forEach(name -> inputs.put(name, graph.input(name, I64, Shape.of(batch, sequence))));
        return inputs;
    }

    /** Records the model's result. In training it applies the dropout that {@code config.json} states, and an adapter's. */
    public final Tensor forward(Map<String, Tensor> inputs, Mode mode) {
        Tensor ids = inputs.get(INPUT_IDS);
        if (ids == null || !inputNames.containsAll(inputs.keySet())) {
            throw new InvalidInputException("forward: the model takes " + INPUT_IDS + ", and at most " + inputNames
                    + ", but was given " + new TreeSet<>(inputs.keySet()));
        }
        inputs.forEach((name, input) -> {
            if (input.rank() != 2 || !input.shape().equals(ids.shape())) {
                throw new InvalidInputException("forward: the inputs must all be [batch, sequence], but " + INPUT_IDS
                        + " is " + ids + " and " + name + " is " + input);
            }
        });
        return Lora.recordIn(mode, () -> record(ids, inputs, mode));
    }

    /** Returns the arrays for {@link #inputs(Graph)}, in a map that takes more. Texts are cut at {@link #maxTokens()}. */
    public final Map<String, NdArray> batch(List<String> texts) {
        return pad(texts.stream().map(text -> encode(text, maxTokens)).toList());
    }

    /** Returns the arrays for texts that are cut or padded to exactly this length. */
    public final Map<String, NdArray> batch(List<String> texts, int length) {
        return pad(texts.stream().map(text -> encode(text, length)).toList(), length);
    }

    /** Returns the tokens of a text, cut at a length. */
    public Encoding encode(String text, int length) {
        if (length > maxTokens) {
            throw new InvalidInputException("this model takes at most " + maxTokens + " tokens, not " + length);
        }
        return tokenizer.truncatedTo(length).encode(text);
    }

    /** Returns the arrays for texts or pairs that are tokenized already, padded at their ends to the longest. */
    public final Map<String, NdArray> pad(List<Encoding> texts) {
        return pad(texts, texts.stream().mapToInt(Encoding::size).max().orElse(0));
    }

    /** Returns the model's tokenizer, which cuts nothing. */
    public final Tokenizer tokenizer() {
        return tokenizer;
    }

    /** Returns the most tokens that a text may have. */
    public final int maxTokens() {
        return maxTokens;
    }

    /**
     * Writes the model as a folder of the Hugging Face hub, with its tokenizer and its present weights in f32. Weft and
     * transformers load it like any other.
     */
    public final void save(Path folder) throws IOException {
        if (!names().equals(ownNames)) {
            throw new InvalidInputException(
                    "save: the model has a LoRA adapter. Merge it first, or save the adapter alone.");
        }
        Map<String, NdArray> weights = new LinkedHashMap<>(unusedWeights());
        weights.putAll(snapshot());
        weights.replaceAll((name, value) -> value.cast(F32));
        files.write(folder, weights);
    }

    abstract Tensor record(Tensor ids, Map<String, Tensor> inputs, Mode mode);

    /** Returns the weights that transformers' class has beyond the parameters. */
    Map<String, NdArray> unusedWeights() {
        return Map.of();
    }

    private Map<String, NdArray> pad(List<Encoding> texts, int length) {
        if (texts.isEmpty() || length == 0) {
            throw new InvalidInputException("a batch needs at least one text that has a token");
        }
        long[] ids = new long[Math.multiplyExact(texts.size(), length)];
        long[] mask = new long[ids.length];
        long[] types = new long[ids.length];
        Arrays.fill(ids, tokenizer.specialId("pad").orElse(0));
        for (int row = 0; row < texts.size(); row++) {
            Encoding text = texts.get(row);
            int[] typeIds = text.typeIds();
            for (int i = 0, at = row * length; i < text.size(); i++, at++) {
                ids[at] = text.id(i);
                mask[at] = 1;
                types[at] = typeIds[i];
            }
        }
        Map<String, long[]> all = Map.of(INPUT_IDS, ids, ATTENTION_MASK, mask, TOKEN_TYPE_IDS, types);
        Map<String, NdArray> arrays = new LinkedHashMap<>();
        inputNames.forEach(
                name -> arrays.put(name, NdArray.of(Objects.requireNonNull(all.get(name)), texts.size(), length)));
        return arrays;
    }
}
