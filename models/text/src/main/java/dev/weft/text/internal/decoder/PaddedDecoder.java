package dev.weft.text.internal.decoder;

import dev.weft.AttentionOptions;
import dev.weft.Graph;
import dev.weft.SharedConstant;
import dev.weft.Tensor;
import dev.weft.array.BlockFormat;
import dev.weft.array.DType;
import dev.weft.nn.Mode;
import dev.weft.nn.Parameter;
import dev.weft.shape.Dim;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A folder's decoder that records itself, with no cache, on whole texts of one length into any number of graphs. */
public final class PaddedDecoder {
    private static final String HEAD = "output.weight";

    /** A parameter as its file lays it out, and what the model adds to it. */
    private record Part(Parameter parameter, boolean transposed, float offset) {
        Tensor read(Graph graph) {
            Tensor value = parameter.read(graph);
            return transposed ? value.transpose() : offset == 0 ? value : value.add(offset);
        }
    }

    private record Dropouts(double embedded, double attention, double branch) {}

    private final DecoderConfig config;
    private final Dropouts dropouts;
    /** The token whose embedding learns nothing from being looked up, as in transformers, or -1. */
    private final int padding;
    /** By the names that {@link DecoderGraph} has. */
    private final Map<String, Part> parts = new HashMap<>();

    private final Map<String, Parameter> parameters = new LinkedHashMap<>();

    /** Reads the weights, and quantises the matrices if there is a format. */
    public PaddedDecoder(ModelFolder folder, @Nullable BlockFormat format) throws IOException {
        StoredDecoder stored = StoredDecoder.of(folder);
        Config settings = folder.config();
        if (settings.get("text_config").isPresent()) {
            throw settings.get("text_config").unsupported("To train, take a model that has text alone.");
        }
        this.config = stored.config();
        this.padding = config.family() == Family.GPT2
                ? -1
                : settings.get("pad_token_id").asInt(config.family() == Family.GEMMA3 ? 0 : -1);
        this.dropouts = config.family() == Family.GPT2
                ? new Dropouts(
                        settings.get("embd_pdrop").asDouble(0.1),
                        settings.get("attn_pdrop").asDouble(0.1),
                        settings.get("resid_pdrop").asDouble(0.1))
                : new Dropouts(0, settings.get("attention_dropout").asDouble(0), 0);
        for (Map.Entry<String, StoredWeight> entry : stored.weights().entrySet()) {
            String name = entry.getKey();
            HubWeight weight = (HubWeight) entry.getValue();
            Parameter parameter = Parameter.pretrained(
                    value(weight, format == null ? weight : QuantisedOnLoad.of(name, weight, format)));
            if (name.startsWith("blk.") && weight.shape().size() == 2) {
                parameter.asMatrix(weight.transposed() ? Parameter.Layout.IN_OUT : Parameter.Layout.OUT_IN);
            }
            parts.put(name, new Part(parameter, weight.transposed(), weight.offset()));
            parameters.put(nameInClass(name, weight.name()), parameter);
        }
    }

    /** Returns the parameters under the names that transformers' class has for them. */
    public Map<String, Parameter> parameters() {
        return parameters;
    }

    public DecoderSizes sizes() {
        return config.sizes();
    }

    /** Maps tokens [texts, length] to logits [texts, length, vocabulary]. A mask is 0 at the tokens that none may see. */
    public Tensor logits(Tensor ids, @Nullable Tensor mask, Mode mode) {
        Map<String, Tensor> weights = new HashMap<>();
        parts.forEach((name, part) -> weights.put(name, part.read(ids.graph())));
        Pass pass = new Pass(ids, mask, mode == Mode.TRAINING ? dropouts : new Dropouts(0, 0, 0));
        return DecoderGraph.logits(config, weights, pass)
                .reshape(pass.texts, pass.length, Dim.of(config.sizes().vocabulary()));
    }

    private static SharedConstant value(HubWeight weight, StoredWeight loaded) throws IOException {
        if (loaded instanceof StoredWeight.Blocks blocks) {
            SharedConstant rows = SharedConstant.of(blocks.read());
            return weight.transposed()
                    ? SharedConstant.computed(graph -> rows.in(graph).transpose())
                    : rows;
        }
        return weight.files().constant(weight.name(), weight.files().shape(weight.name()));
    }

    /** Files lack the prefix if they were saved from the decoder without its head, and may hold a tied table as the head. */
    private String nameInClass(String name, String stored) {
        boolean gpt2 = config.family() == Family.GPT2;
        String own = name.equals("token_embd.weight")
                ? (gpt2 ? "wte" : "embed_tokens") + ".weight"
                : stored.replaceFirst("^((model|language_model|transformer)\\.)*", "");
        return name.equals(HEAD) ? own : (gpt2 ? "transformer." : "model.") + own;
    }

    private final class Pass implements DecoderPass {
        private final Tensor tokens;
        private final @Nullable Tensor mask;
        private final Dropouts shares;
        private final Dim<?> texts;
        private final Dim<?> length;

        Pass(Tensor tokens, @Nullable Tensor mask, Dropouts shares) {
            this.tokens = tokens;
            this.mask = mask;
            this.shares = shares;
            this.texts = tokens.shape().dim(0);
            this.length = tokens.shape().dim(1);
        }

        @Override
        public Tensor ids() {
            return tokens.flatten();
        }

        @Override
        public Tensor positions() {
            return tokens.graph()
                    .arange(length)
                    .untyped()
                    .broadcastTo(texts, length)
                    .flatten();
        }

        @Override
        public Tensor rotation(Rotary rotary) {
            return rotary.factors(positions());
        }

        @Override
        public Tensor project(String module, Tensor x, Tensor weight) {
            return Objects.requireNonNull(parts.get(module + ".weight"))
                    .parameter()
                    .project(x);
        }

        @Override
        public Tensor attend(int layer, Tensor queries, Tensor keys, Tensor values, AttentionOptions options) {
            AttentionOptions causal = options.causal().dropout(shares.attention());
            if (mask != null) {
                causal = causal.mask(mask.cast(DType.F32).ne(0).unsqueeze(1).unsqueeze(1));
            }
            return byText(queries)
                    .attention(byText(keys), byText(values), causal)
                    .transpose(0, 1)
                    .flatten(1, 2);
        }

        @Override
        public Tensor wanted(Tensor rows) {
            return rows;
        }

        @Override
        public Tensor endEmbedding(Tensor x) {
            Tensor rows = padding < 0 ? x : ids().eq(padding).unsqueeze(1).choose(x.stopGradient(), x);
            return rows.dropout(shares.embedded());
        }

        @Override
        public Tensor dropBranch(Tensor x) {
            return x.dropout(shares.branch());
        }

        private Tensor byText(Tensor heads) {
            return heads.reshape(
                            heads.shape().dim(0), texts, length, heads.shape().dim(2))
                    .transpose(0, 1);
        }
    }
}
