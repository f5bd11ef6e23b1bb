package dev.weft.text.internal.encoder;

/** The names of the encoders' axes. */
final class EncoderAxes {
    private EncoderAxes() {}

    /** The tokens of all the texts of a batch, end to end. */
    interface Token {}

    interface Text {}

    /** The width of a token's state. */
    interface Hidden {}

    /** The width inside a feed-forward block. */
    interface Inner {}

    interface Head {}

    interface HeadWidth {}

    interface Label {}
}
