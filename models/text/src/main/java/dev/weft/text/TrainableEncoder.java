package dev.weft.text;

import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.error.InvalidInputException;
import dev.weft.nn.Initializer;
import dev.weft.nn.Mode;
import dev.weft.text.internal.encoder.ClassifierKind;
import dev.weft.text.internal.encoder.LabelNames;
import dev.weft.text.internal.encoder.PaddedEncoder;
import dev.weft.text.internal.encoder.PaddedEncoder.ClassifierHead;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.folder.SavedFolder;
import dev.weft.text.internal.sentence.EncoderSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A pretrained encoder to fine-tune, from a folder or by its name in the local cache of the Hugging Face hub.
 *
 * <pre>{@code
 * TrainableEncoder model = TrainableEncoder.forTexts(folder, List.of("bad", "good"), Initializer.seeded(0));
 * Tensor logits = model.forward(model.inputs(graph), Mode.TRAINING);
 * }</pre>
 */
public final class TrainableEncoder extends TrainableModel {
    private final PaddedEncoder encoder;
    private final boolean lowerCase;

    private TrainableEncoder(ModelFolder folder, PaddedEncoder encoder, EncoderSettings settings, SavedFolder files)
            throws IOException {
        super(
                encoder.parameters(),
                EncoderModel.loadTokenizer(folder),
                EncoderModel.maxTokens(folder, settings, OptionalInt.of(encoder.positions())),
                encoder.readsTokenTypes()
                        ? List.of(INPUT_IDS, ATTENTION_MASK, TOKEN_TYPE_IDS)
                        : List.of(INPUT_IDS, ATTENTION_MASK),
                files);
        this.encoder = encoder;
        this.lowerCase = settings.lowerCase();
    }

    /**
     * Loads an encoder without a head, which gives the last states [batch, sequence, width]. The modules of
     * sentence-transformers are saved again as they were, so a tuned embedder is an {@link Embedder}.
     */
    public static TrainableEncoder pretrained(Path model) throws IOException {
        return open(model, null, List.of());
    }

    /** As {@link #pretrained(Path)}. */
    public static TrainableEncoder pretrained(String model) throws IOException {
        return pretrained(Path.of(model));
    }

    /**
     * Loads an encoder with a head that gives logits [batch, labels]. What the model lacks of such a head, or has for
     * another number of labels, is drawn anew.
     */
    public static TrainableEncoder forTexts(Path model, List<String> labels, Initializer initializer)
            throws IOException {
        return open(model, new ClassifierHead(ClassifierKind.TEXTS, labels.size(), initializer), labels);
    }

    /** As {@link #forTexts(Path, List, Initializer)}. */
    public static TrainableEncoder forTexts(String model, List<String> labels, Initializer initializer)
            throws IOException {
        return forTexts(Path.of(model), labels, initializer);
    }

    /** As {@link #forTexts}, with a head that gives logits [batch, sequence, labels]. */
    public static TrainableEncoder forTokens(Path model, List<String> labels, Initializer initializer)
            throws IOException {
        return open(model, new ClassifierHead(ClassifierKind.TOKENS, labels.size(), initializer), labels);
    }

    /** As {@link #forTokens(Path, List, Initializer)}. */
    public static TrainableEncoder forTokens(String model, List<String> labels, Initializer initializer)
            throws IOException {
        return forTokens(Path.of(model), labels, initializer);
    }

    private static TrainableEncoder open(Path model, @Nullable ClassifierHead head, List<String> labels)
            throws IOException {
        if (head != null && (labels.isEmpty() || Set.copyOf(labels).size() < labels.size())) {
            throw new InvalidInputException("a classifier needs labels that all differ, not " + labels);
        }
        ModelFolder folder = ModelFolder.open(model);
        Config original = folder.config();
        PaddedEncoder encoder = new PaddedEncoder(folder, head);
        String className = encoder.className(original);
        boolean sameClass = original.get("architectures").elements().stream()
                .anyMatch(name -> name.asString().equals(className));
        Map<String, Object> config = original.toMap();
        config.put("architectures", List.of(className));
        if (head != null && !(sameClass && LabelNames.of(original).equals(labels))) {
            LabelNames.put(labels, config);
        }
        // A new head makes another kind of model, to which sentence-transformers' settings do not apply.
        boolean keepsSettings = head == null || sameClass;
        EncoderSettings settings = keepsSettings ? EncoderSettings.read(folder) : EncoderSettings.NONE;
        return new TrainableEncoder(folder, encoder, settings, new SavedFolder(folder, config, keepsSettings));
    }

    @Override
    public Encoding encode(String text, int length) {
        return super.encode(lowerCase ? text.toLowerCase(Locale.ROOT) : text, length);
    }

    @Override
    Tensor record(Tensor ids, Map<String, Tensor> inputs, Mode mode) {
        return encoder.record(
                ids,
                inputs.getOrDefault(TOKEN_TYPE_IDS, ids.zerosLike()),
                inputs.getOrDefault(ATTENTION_MASK, ids.onesLike()),
                mode);
    }

    @Override
    Map<String, NdArray> unusedWeights() {
        Map<String, NdArray> values = new LinkedHashMap<>();
        encoder.unusedWeights().forEach((name, weight) -> values.put(name, weight.value()));
        return values;
    }
}
