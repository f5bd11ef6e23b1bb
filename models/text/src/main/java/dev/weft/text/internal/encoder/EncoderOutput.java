package dev.weft.text.internal.encoder;

/** What a network gives for each text. */
public enum EncoderOutput {
    /** The last layer's state of each token. */
    TOKEN_STATES,
    /** The same, or only its first row, which is all that the caller reads. */
    FIRST_STATE,
    /** The token states or, from an ONNX file that pools for itself, the one row that it makes of them. */
    ANY_STATES,
    /** One row of logits. */
    TEXT_LOGITS,
    /** A row of logits for each token. */
    TOKEN_LOGITS
}
