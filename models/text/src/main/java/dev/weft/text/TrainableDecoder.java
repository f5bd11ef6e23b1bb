package dev.weft.text;

import static dev.weft.array.DType.F32;
import static dev.weft.array.DType.I64;

import dev.weft.Losses;
import dev.weft.Tensor;
import dev.weft.Tensor0;
import dev.weft.array.BlockFormat;
import dev.weft.error.UnsupportedModelException;
import dev.weft.nn.Mode;
import dev.weft.text.internal.decoder.PaddedDecoder;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.folder.SavedFolder;
import dev.weft.text.internal.gguf.GgufFile;
import dev.weft.text.internal.tokenizer.TokenizerFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A pretrained language model to fine-tune, from a folder or by its name in the local cache of the Hugging Face hub.
 * {@link #forward} gives logits [batch, sequence, vocabulary].
 */
public final class TrainableDecoder extends TrainableModel {
    private static final long IGNORED = -100;

    private final PaddedDecoder decoder;

    private TrainableDecoder(ModelFolder folder, PaddedDecoder decoder) throws IOException {
        super(
                decoder.parameters(),
                new Tokenizer(TokenizerFiles.read(folder)),
                decoder.sizes().context(),
                List.of(INPUT_IDS, ATTENTION_MASK),
                new SavedFolder(folder, folder.config().toMap(), false));
        this.decoder = decoder;
    }

    /** Loads a model. Its weights stay as narrow as they are stored for as long as they are frozen. */
    public static TrainableDecoder pretrained(Path model) throws IOException {
        return open(model, null);
    }

    /** As {@link #pretrained(Path)}. */
    public static TrainableDecoder pretrained(String model) throws IOException {
        return pretrained(Path.of(model));
    }

    /** Loads a model for {@link dev.weft.nn.Lora}, and quantises its matrices as they are read. */
    public static TrainableDecoder pretrained(Path model, BlockFormat format) throws IOException {
        return open(model, format);
    }

    private static TrainableDecoder open(Path model, @Nullable BlockFormat format) throws IOException {
        if (GgufFile.isNamed(model)) {
            throw new UnsupportedModelException(
                    model + " is a GGUF file, whose weights have other names and orders than"
                            + " adapters and transformers use. Train the model's own folder, which can be quantised as it loads.");
        }
        ModelFolder folder = ModelFolder.open(model);
        return new TrainableDecoder(folder, new PaddedDecoder(folder, format));
    }

    /** Records the mean cross-entropy of predicting each token from those before it. Padding does not count. */
    public Tensor0 loss(Map<String, Tensor> inputs, Mode mode) {
        Tensor logits = forward(inputs, mode);
        Tensor ids = Objects.requireNonNull(inputs.get(INPUT_IDS)).cast(I64);
        Tensor mask = inputs.getOrDefault(ATTENTION_MASK, ids.onesLike());
        return shiftedLoss(logits, mask.cast(F32).ne(0).choose(ids, IGNORED));
    }

    /** As {@link #loss(Map, Mode)}, with labels as transformers takes them: the tokens, with -100 for any that do not count. */
    public Tensor0 loss(Map<String, Tensor> inputs, Tensor labels, Mode mode) {
        return shiftedLoss(forward(inputs, mode), labels.cast(I64));
    }

    @Override
    Tensor record(Tensor ids, Map<String, Tensor> inputs, Mode mode) {
        return decoder.logits(ids, inputs.get(ATTENTION_MASK), mode);
    }

    /** The labels move, and not the logits, which are far larger. */
    private static Tensor0 shiftedLoss(Tensor logits, Tensor labels) {
        return Losses.crossEntropy(logits, labels.pad(1, 0, 1, IGNORED).slice(1, 1, Long.MAX_VALUE));
    }
}
