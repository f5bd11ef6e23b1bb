package dev.weft.text.internal.decoder;

import dev.weft.text.internal.folder.Config;

/**
 * The sizes of a decoder.
 *
 * @param hidden the width inside a feed-forward network
 * @param context the most tokens that the model was made for
 */
public record DecoderSizes(
        int layers, int width, int hidden, int heads, int keyHeads, int headWidth, int vocabulary, int context) {
    /** Far beyond any real model. These sizes are used before the weights have confirmed them. */
    private static final int MAX_LAYERS_OR_HEAD_WIDTH = 1 << 12;

    /** Returns these sizes if they can be those of a model, and otherwise refuses the file that gave them. */
    DecoderSizes checked(Config file) {
        if (layers > MAX_LAYERS_OR_HEAD_WIDTH || headWidth > MAX_LAYERS_OR_HEAD_WIDTH || headWidth < 1) {
            throw file.invalid("has " + layers + " layers with heads " + headWidth + " wide. Both must be from 1 to "
                    + MAX_LAYERS_OR_HEAD_WIDTH + ".");
        }
        if (heads % keyHeads != 0) {
            throw file.invalid("has " + heads + " heads, which cannot share " + keyHeads + " heads of keys evenly");
        }
        return this;
    }

    long queryWidth() {
        return (long) heads * headWidth;
    }

    long keyWidth() {
        return (long) keyHeads * headWidth;
    }
}
