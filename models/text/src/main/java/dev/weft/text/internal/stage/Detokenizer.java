package dev.weft.text.internal.stage;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stage that turns tokens back into text, which tokenizer files call a decoder. */
@FunctionalInterface
public interface Detokenizer {
    /** Returns the pieces of text that tokens stand for. */
    List<String> decode(List<String> tokens);

    /** Returns the bytes of a token that stands for bytes, which need not be whole characters; otherwise null. */
    default byte @Nullable [] rawBytes(String token) {
        return null;
    }

    /** Returns the decoder that gives the pieces of this one to another. */
    default Detokenizer then(Detokenizer next) {
        Detokenizer first = this;
        return new Detokenizer() {
            @Override
            public List<String> decode(List<String> tokens) {
                return next.decode(first.decode(tokens));
            }

            @Override
            public byte @Nullable [] rawBytes(String token) {
                byte[] bytes = first.rawBytes(token);
                return bytes != null ? bytes : next.rawBytes(token);
            }
        };
    }
}
