package dev.weft.text.internal.sentence;

import dev.weft.Device;
import dev.weft.text.internal.encoder.EncoderOutput;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A folder's modules.json: an encoder, a pooling, and what follows. A folder without that file has, as in
 * sentence-transformers, its encoder and the mean.
 */
public final class SentenceModules {
    private static final String LIST = "modules.json";
    private static final String POOLED = "sentence_embedding";

    /** One entry of the list, whose subfolder is empty or ends in a slash. */
    private record Entry(Config type, String subfolder) {
        static Entry of(Config entry) {
            String path = entry.get("path").asString("");
            return new Entry(entry.get("type"), path.isEmpty() ? "" : path + "/");
        }

        /** Returns the class without its package, which differs between releases of sentence-transformers. */
        String kind() {
            String name = type.asString();
            return name.startsWith("sentence_transformers.") ? name.substring(name.lastIndexOf('.') + 1) : name;
        }
    }

    private final ModelFolder folder;
    private final List<Entry> entries;
    private final List<PoolingMode> modes;
    private final boolean poolsPrompt;

    private SentenceModules(ModelFolder folder, List<Entry> entries, List<PoolingMode> modes, boolean poolsPrompt) {
        this.folder = folder;
        this.entries = entries;
        this.modes = modes;
        this.poolsPrompt = poolsPrompt;
    }

    public static SentenceModules read(ModelFolder folder) throws IOException {
        // With the other files of sentence-transformers there, a mean would be a guess at what the list said.
        boolean expected = folder.has("1_Pooling/config.json") || folder.has("sentence_bert_config.json");
        if (!expected && folder.optionalConfig(LIST).isEmpty()) {
            return new SentenceModules(folder, List.of(), List.of(PoolingMode.MEAN), true);
        }
        Config list = folder.config(LIST);
        List<Entry> entries = list.elements().stream().map(Entry::of).toList();
        List<String> start = List.of("Transformer", "Pooling");
        for (int index = 0; index < start.size(); index++) {
            if (index == entries.size()) {
                throw list.invalid("lists no " + start.get(index) + ", so the model gives no embeddings");
            }
            if (!entries.get(index).kind().equals(start.get(index))) {
                throw entries.get(index).type().unsupported("A model must start with " + start + ".");
            }
        }
        Config pooling = folder.config(entries.get(1).subfolder() + "config.json");
        return new SentenceModules(
                folder,
                entries,
                PoolingMode.of(pooling),
                pooling.get("include_prompt").asBoolean(true));
    }

    /** Returns the folder of the encoder and its tokenizer. */
    public ModelFolder encoderFolder() {
        return entries.isEmpty() ? folder : folder.subfolder(entries.get(0).subfolder());
    }

    /** Returns the least that the pooling needs of the encoder. */
    public EncoderOutput encoderOutput() {
        if (entries.isEmpty()) {
            return EncoderOutput.ANY_STATES;
        }
        return poolsPrompt && modes.equals(List.of(PoolingMode.FIRST))
                ? EncoderOutput.FIRST_STATE
                : EncoderOutput.TOKEN_STATES;
    }

    /** Compiles the pooling and all that follows it, for token states of this width. */
    public SentenceHead compile(int stateWidth, Device device) throws IOException {
        List<VectorStep> steps = new ArrayList<>();
        int width = stateWidth * modes.size();
        for (Entry entry : entries.subList(Math.min(2, entries.size()), entries.size())) {
            String place = entry.subfolder();
            Optional<Config> settings = folder.optionalConfig(place + "config.json");
            settings.ifPresent(SentenceModules::requirePooledInput);
            switch (entry.kind()) {
                case "Normalize" -> steps.add(VectorStep::normalise);
                case "LayerNorm" -> steps.add(LearnedStep.layerNorm(folder.weights(place), width, device));
                case "Dense" -> {
                    LearnedStep dense = LearnedStep.dense(
                            folder.config(place + "config.json"), folder.weights(place), width, device);
                    steps.add(dense);
                    width = dense.width();
                }
                case "Dropout" -> {}
                default ->
                    throw entry.type().unsupported("After the pooling it has Dense, LayerNorm, Dropout and Normalize.");
            }
        }
        return new SentenceHead(modes, poolsPrompt, stateWidth, steps, width);
    }

    private static void requirePooledInput(Config module) {
        for (String key : List.of("module_input_name", "module_output_name")) {
            if (!module.get(key).asString(POOLED).equals(POOLED)) {
                throw module.get(key).unsupported("Modules after the pooling must work on " + POOLED + ".");
            }
        }
    }
}
