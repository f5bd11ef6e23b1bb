package dev.weft.text.internal.decoder;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that decides a decoder's graph, whichever kind of file it came from.
 *
 * @param epsilon what a norm adds to the mean square
 * @param logitCap the bound that logits approach by a tanh, or 0 for none
 * @param tied whether the table of embeddings also gives the logits
 * @param interleaved whether the two coordinates that a rotation mixes are neighbours, and not half a head apart
 */
record DecoderConfig(
        Family family,
        DecoderSizes sizes,
        List<LayerAttention> attention,
        FeedForwardActivation activation,
        double epsilon,
        double logitCap,
        boolean tied,
        boolean interleaved) {

    /**
     * How one layer attends.
     *
     * @param window how many of the latest tokens a query sees, itself among them, or 0 for all
     */
    record LayerAttention(
            double scale, int window, @Nullable Rotary rotary) {}

    DecoderConfig untied() {
        return new DecoderConfig(family, sizes, attention, activation, epsilon, logitCap, false, interleaved);
    }

    List<Rotary> rotaries() {
        return attention.stream()
                .flatMap(layer -> Stream.ofNullable(layer.rotary))
                .distinct()
                .toList();
    }
}
