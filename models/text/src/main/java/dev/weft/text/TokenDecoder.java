package dev.weft.text;

import dev.weft.text.internal.tokenizer.StreamingDecoder;
import dev.weft.text.internal.tokenizer.TokenPipeline;

/** Turns ids into text one at a time, as a model generates them, and leaves out special tokens. For one thread. */
public final class TokenDecoder {
    private final StreamingDecoder stream;

    TokenDecoder(TokenPipeline pipeline) {
        stream = new StreamingDecoder(pipeline);
    }

    /** Returns the text that an id adds. That is whole characters, so it is empty while one is still unfinished. */
    public String add(int id) {
        return stream.add(id);
    }

    /** Returns what is still held back after the last id, with U+FFFD for an unfinished character. */
    public String finish() {
        return stream.flush();
    }
}
