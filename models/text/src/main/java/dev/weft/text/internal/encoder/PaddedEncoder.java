package dev.weft.text.internal.encoder;

import static dev.weft.array.DType.I64;

import dev.weft.Graph;
import dev.weft.SharedConstant;
import dev.weft.Tensor;
import dev.weft.array.NdArray;
import dev.weft.nn.Initializer;
import dev.weft.nn.Mode;
import dev.weft.nn.Parameter;
import dev.weft.shape.Dim;
import dev.weft.text.internal.folder.Config;
import dev.weft.text.internal.folder.ModelFolder;
import dev.weft.text.internal.folder.ModelWeights;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** An encoder, with or without a head, that records itself on padded texts into any number of graphs. */
public final class PaddedEncoder {
    private static final String POOLER = "pooler.dense.";

    /** A head, whose weights are drawn wherever the file has none of their shape. */
    public record ClassifierHead(ClassifierKind kind, int labels, Initializer initializer) {}

    private final EncoderArchitecture architecture;
    private final @Nullable ClassifierHead head;
    private final EncoderParameters source;
    private final Map<String, Parameter> parameters;
    private final Map<String, SharedConstant> unused = new LinkedHashMap<>();

    public PaddedEncoder(ModelFolder folder, @Nullable ClassifierHead head) throws IOException {
        Config config = folder.config();
        this.architecture = EncoderArchitecture.of(config);
        this.head = head;
        ModelWeights weights = folder.weights();
        this.source = new EncoderParameters(
                maker(weights, config.get("initializer_range").asDouble(0.02)));
        Tensor sample = new Graph().input("sample", I64, 1, 1);
        record(sample, sample, sample, Mode.EVALUATION);
        this.parameters = source.complete();
        if (head == null) {
            for (String name : new String[] {POOLER + "weight", POOLER + "bias"}) {
                EncoderParameters.storedName(weights, architecture.prefix(), name)
                        .ifPresent(stored -> unused.put(name, weights.constant(stored, weights.shape(stored))));
            }
        }
    }

    public Map<String, Parameter> parameters() {
        return parameters;
    }

    /** Returns the weights that transformers' class has and that nothing here reads: a bare encoder's pooler. */
    public Map<String, SharedConstant> unusedWeights() {
        return unused;
    }

    /** Returns the name of transformers' class for this model, such as {@code BertForSequenceClassification}. */
    public String className(Config config) {
        String type = config.get("model_type").asString();
        String family = switch (type) {
            case "xlm-roberta" -> "XLMRoberta";
            case "mpnet" -> "MPNet";
            case "distilbert" -> "DistilBert";
            case "modernbert" -> "ModernBert";
            default -> type.substring(0, 1).toUpperCase(Locale.ROOT) + type.substring(1);
        };
        return family + (head == null ? "Model" : head.kind().suffix());
    }

    /** Returns the most tokens that a text may have. */
    public int positions() {
        return architecture.positions();
    }

    public boolean readsTokenTypes() {
        return architecture.readsTokenTypes();
    }

    /** Records the logits, or without a head the last states. The three tensors are [texts, length]. */
    public Tensor record(Tensor ids, Tensor types, Tensor mask, Mode mode) {
        PaddedTexts texts = new PaddedTexts(ids, types, mask, architecture.padding(), mode);
        WeightScope model = new WeightScope(ids.graph(), source, "");
        if (head == null) {
            return texts.byText(architecture.states(model, texts, texts.everyToken()));
        }
        WeightScope encoder = model.at(architecture.prefix());
        return head.kind() == ClassifierKind.TEXTS
                ? architecture
                        .textLogits(model, encoder, texts, Dim.of(head.labels()))
                        .untyped()
                : texts.byText(architecture.tokenLogits(model, encoder, texts, Dim.of(head.labels())));
    }

    private BiFunction<String, long[], Parameter> maker(ModelWeights weights, double deviation) {
        String prefix = architecture.prefix();
        return (name, shape) -> {
            Optional<String> stored = EncoderParameters.storedName(weights, prefix, name);
            boolean mayBeNew = !name.startsWith(prefix + ".") || name.contains(POOLER);
            if (head == null
                    || !mayBeNew
                    || stored.filter(found -> Arrays.equals(weights.shape(found), shape))
                            .isPresent()) {
                return EncoderParameters.pretrained(weights, prefix, name, shape);
            }
            Initializer draw = head.initializer();
            NdArray initial = shape.length == 2
                    ? draw.normal(deviation, shape)
                    : name.endsWith("bias") ? draw.zeros(shape) : draw.ones(shape);
            return Parameter.of(initial).asNewHead();
        };
    }
}
