package dev.weft.text.internal.encoder;

import dev.weft.text.internal.folder.Config;

/** What a model's head classifies. */
public enum ClassifierKind {
    TEXTS("ForSequenceClassification", EncoderOutput.TEXT_LOGITS),
    TOKENS("ForTokenClassification", EncoderOutput.TOKEN_LOGITS);

    private final String suffix;
    private final EncoderOutput output;

    ClassifierKind(String suffix, EncoderOutput output) {
        this.suffix = suffix;
        this.output = output;
    }

    /** Reads it from the class that config.json says the model was saved from. */
    public static ClassifierKind of(Config config) {
        Config classes = config.get("architectures");
        for (Config name : classes.elements()) {
            for (ClassifierKind kind : values()) {
                if (name.asString().endsWith(kind.suffix)) {
                    return kind;
                }
            }
        }
        throw classes.invalid(
                "is " + classes.elements().stream().map(Config::asString).toList()
                        + ", so the model has no head that scores or classifies. Use it as an embedder, or take one whose class"
                        + " ends in " + TEXTS.suffix + " or " + TOKENS.suffix + ".");
    }

    String suffix() {
        return suffix;
    }

    public EncoderOutput output() {
        return output;
    }
}
