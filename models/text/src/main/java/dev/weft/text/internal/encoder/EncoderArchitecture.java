package dev.weft.text.internal.encoder;

import dev.weft.Tensor2;
import dev.weft.error.UnsupportedModelException;
import dev.weft.shape.Dim;
import dev.weft.text.internal.encoder.EncoderAxes.Hidden;
import dev.weft.text.internal.encoder.EncoderAxes.Label;
import dev.weft.text.internal.encoder.EncoderAxes.Text;
import dev.weft.text.internal.encoder.EncoderAxes.Token;
import dev.weft.text.internal.folder.Config;
import java.util.OptionalInt;

/** A family of encoders, with the sizes of one model. It records that model into a graph. */
interface EncoderArchitecture {
    String USE_ONNX =
            "Such a model runs from its ONNX file, onnx/model.onnx: download that if it is published, or export"
                    + " it with: optimum-cli export onnx";

    /** Reads a model's config.json, and throws {@link UnsupportedModelException} for what no class here computes. */
    static EncoderArchitecture of(Config config) {
        Config type = config.get("model_type");
        EncoderArchitecture architecture = switch (type.asString()) {
            case "bert" -> new Bert(config, BertLayout.BERT);
            case "roberta", "xlm-roberta", "camembert" -> new Bert(config, BertLayout.ROBERTA);
            case "mpnet" -> new Bert(config, BertLayout.MPNET);
            case "distilbert" -> new Bert(config, BertLayout.DISTILBERT);
            case "modernbert" -> new ModernBert(config);
            default ->
                throw type.unsupported("Its encoders are bert, roberta, xlm-roberta, camembert, mpnet,"
                        + " distilbert and modernbert. " + USE_ONNX);
        };
        // Such a model brings its own code, whatever type it claims.
        Config code = config.get("auto_map").get("AutoModel");
        if (code.isPresent()) {
            throw code.unsupported(USE_ONNX);
        }
        return architecture;
    }

    /** Returns what precedes the names of the encoder's weights in a model that has a head. */
    String prefix();

    /** Returns the most tokens that a text may have. */
    int positions();

    /** Returns the id of the padding token, if positions count from beyond it and leave it out. */
    default OptionalInt padding() {
        return OptionalInt.empty();
    }

    default boolean readsTokenTypes() {
        return false;
    }

    /** Records the last layer's states, of the wanted tokens alone. */
    <R> Tensor2<R, Hidden> states(WeightScope encoder, EncoderBatch texts, WantedRows<R> wanted);

    /** Records the head that classifies each text. */
    Tensor2<Text, Label> textLogits(WeightScope model, WeightScope encoder, EncoderBatch texts, Dim<Label> labels);

    /** Records the head that classifies each token. */
    Tensor2<Token, Label> tokenLogits(WeightScope model, WeightScope encoder, EncoderBatch texts, Dim<Label> labels);
}
