package dev.weft.text.internal.encoder;

import static dev.weft.text.internal.encoder.BertLayout.BERT;
import static dev.weft.text.internal.encoder.BertLayout.DISTILBERT;
import static dev.weft.text.internal.encoder.BertLayout.MPNET;
import static dev.weft.text.internal.encoder.BertLayout.ROBERTA;

import dev.weft.Tensor1;
import dev.weft.Tensor2;
import dev.weft.shape.Dim;
import dev.weft.text.internal.encoder.EncoderAxes.Hidden;
import dev.weft.text.internal.encoder.EncoderAxes.Inner;
import dev.weft.text.internal.encoder.EncoderAxes.Label;
import dev.weft.text.internal.encoder.EncoderAxes.Text;
import dev.weft.text.internal.encoder.EncoderAxes.Token;
import dev.weft.text.internal.folder.Config;
import java.util.OptionalInt;

/**
 * BERT, and the encoders that share its layer: attention and a feed-forward block, each added to its input and then
 * normalised.
 *
 * <ul>
 *   <li>RoBERTa and XLM-R count positions from beyond the padding token's, and have one type of token.
 *   <li>MPNet counts so too, has no types, and biases attention by the distance between tokens.
 *   <li>DistilBERT has no types.
 * </ul>
 */
final class Bert implements EncoderArchitecture {
    private static final int MPNET_PADDING = 1;
    private static final double USUAL_DROPOUT = 0.1;
    private static final double DISTILBERT_HEAD_DROPOUT = 0.2;

    private final BertLayout layout;
    private final AttentionHeads heads;
    private final Dim<Hidden> hidden;
    private final Dim<Inner> inner;
    private final NamedActivation activation;
    private final double epsilon;
    private final double dropout;
    private final double attentionDropout;
    private final Config headDropout;
    private final int layers;
    private final int words;
    private final int types;
    private final int positionRows;
    private final int distanceRows;

    /** The id of the padding token, where positions depend on it. */
    private final OptionalInt padding;

    Bert(Config config, BertLayout layout) {
        Config positionType = config.get("position_embedding_type");
        if (!positionType.asString("absolute").equals("absolute")) {
            throw positionType.unsupported(USE_ONNX);
        }
        if (config.get("is_decoder").asBoolean(false)) {
            throw config.get("is_decoder").unsupported(USE_ONNX);
        }
        this.layout = layout;
        this.heads = AttentionHeads.of(config.get(layout.keys.hidden()), config.get(layout.keys.heads()));
        this.hidden = heads.hidden();
        this.inner = Dim.of(config.get(layout.keys.inner()).asCount());
        this.activation = NamedActivation.of(config.get(layout.keys.activation()), NamedActivation.GELU);
        this.epsilon =
                layout == DISTILBERT ? 1e-12 : config.get("layer_norm_eps").asDouble(1e-12);
        this.dropout = config.get(layout.keys.dropout()).asDouble(USUAL_DROPOUT);
        this.attentionDropout = config.get(layout.keys.attentionDropout()).asDouble(USUAL_DROPOUT);
        this.headDropout = config.get(layout == DISTILBERT ? "seq_classif_dropout" : "classifier_dropout");
        this.layers = config.get(layout.keys.layers()).asCount();
        this.words = config.get("vocab_size").asCount();
        this.types = layout == BERT || layout == ROBERTA
                ? config.get("type_vocab_size").asCount(2)
                : 0;
        this.positionRows = config.get("max_position_embeddings").asCount(512);
        this.distanceRows = config.get("relative_attention_num_buckets").asCount(DistanceBias.BUCKETS);
        this.padding = switch (layout) {
            case ROBERTA -> OptionalInt.of(config.get("pad_token_id").asInt(1));
            case MPNET -> OptionalInt.of(MPNET_PADDING);
            case BERT, DISTILBERT -> OptionalInt.empty();
        };
    }

    @Override
    public String prefix() {
        return layout.prefix;
    }

    @Override
    public int positions() {
        return positionRows - (padding.orElse(-1) + 1);
    }

    @Override
    public OptionalInt padding() {
        return padding;
    }

    @Override
    public boolean readsTokenTypes() {
        return layout == BERT;
    }

    @Override
    public <R> Tensor2<R, Hidden> states(WeightScope encoder, EncoderBatch texts, WantedRows<R> wanted) {
        Tensor2<Token, Hidden> x = embed(encoder.at("embeddings"), texts);
        for (int index = 0; index < layers - 1; index++) {
            x = layer(encoder, index, x, texts, texts.everyToken());
        }
        return layer(encoder, layers - 1, x, texts, wanted);
    }

    @Override
    public Tensor2<Text, Label> textLogits(
            WeightScope model, WeightScope encoder, EncoderBatch texts, Dim<Label> labels) {
        BertLayout.TextHead head = layout.head;
        Tensor2<Text, Hidden> first = states(encoder, texts, texts.firstOfEachText());
        double share = headDropout.asDouble(layout == DISTILBERT ? DISTILBERT_HEAD_DROPOUT : dropout);
        if (layout == ROBERTA || layout == MPNET) {
            first = texts.dropout(first, share);
        }
        // BERT's own pooler is a part of its encoder.
        Tensor2<Text, Hidden> pooled =
                (layout == BERT ? encoder : model).at(head.first()).linear(first, hidden);
        return model.at(head.second()).linear(texts.dropout(head.activation().apply(pooled), share), labels);
    }

    @Override
    public Tensor2<Token, Label> tokenLogits(
            WeightScope model, WeightScope encoder, EncoderBatch texts, Dim<Label> labels) {
        double share = layout == DISTILBERT ? dropout : headDropout.asDouble(dropout);
        return model.at("classifier").linear(texts.dropout(states(encoder, texts, texts.everyToken()), share), labels);
    }

    private Tensor2<Token, Hidden> embed(WeightScope tables, EncoderBatch texts) {
        Tensor2<Token, Hidden> sum = tables.at("word_embeddings").lookUp(texts.ids(), words, hidden);
        if (types > 0) {
            Tensor1<Token> type = layout == BERT ? texts.types() : texts.types().zerosLike();
            sum = sum.add(tables.at("token_type_embeddings").lookUp(type, types, hidden));
        }
        sum = sum.add(tables.at("position_embeddings").lookUp(texts.positions(), positionRows, hidden));
        return texts.dropout(tables.at("LayerNorm").layerNorm(sum, epsilon, true), dropout);
    }

    private <R> Tensor2<R, Hidden> layer(
            WeightScope encoder, int index, Tensor2<Token, Hidden> x, EncoderBatch texts, WantedRows<R> wanted) {
        BertLayout.Block names = layout.block;
        WeightScope layer = encoder.at(names.list() + "." + index);
        WeightScope table = encoder.at("encoder.relative_attention_bias");
        EncoderBatch.Sight sight = new EncoderBatch.Sight(
                OptionalInt.empty(),
                layout == MPNET ? places -> DistanceBias.of(table, distanceRows, heads.count(), places) : null,
                attentionDropout);
        Tensor2<R, Hidden> rows = wanted.of(x);
        var queries = heads.split(layer.at(names.query()).linear(rows, hidden));
        var keys = heads.split(layer.at(names.key()).linear(x, hidden));
        var values = heads.split(layer.at(names.value()).linear(x, hidden));
        var mixed =
                layer.at(names.mix()).linear(heads.merge(texts.attend(queries, keys, values, wanted, sight)), hidden);
        mixed = texts.dropout(mixed, layout == DISTILBERT ? 0 : dropout);
        var attended = layer.at(names.attentionNorm()).layerNorm(mixed.add(rows), epsilon, true);

        var widened = activation.apply(layer.at(names.widen()).linear(attended, inner));
        var narrowed = texts.dropout(layer.at(names.narrow()).linear(widened, hidden), dropout);
        return layer.at(names.outputNorm()).layerNorm(narrowed.add(attended), epsilon, true);
    }
}
