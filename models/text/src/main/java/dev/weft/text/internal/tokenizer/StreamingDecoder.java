package dev.weft.text.internal.tokenizer;

import dev.weft.text.internal.unicode.Utf8Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Decodes ids as they come. A decoder's result depends on the tokens before, so each step decodes the latest tokens with
 * and without the new ones, and gives the difference.
 */
public final class StreamingDecoder {
    private final TokenPipeline pipeline;
    private final List<Integer> window = new ArrayList<>();

    /** How many ids of the window have had their text given out. */
    private int given;

    /** The bytes of the character that the latest tokens have started. */
    private byte[] unfinished = {};

    /** Starts a text. */
    public StreamingDecoder(TokenPipeline pipeline) {
        this.pipeline = pipeline;
    }

    /** Returns the text that an id completes. */
    public String add(int id) {
        byte[] bytes = pipeline.bytes(id);
        if (bytes == null) {
            return "";
        }
        window.add(id);
        unfinished = Utf8Bytes.unfinished(ByteBuffer.allocate(unfinished.length + bytes.length)
                .put(unfinished)
                .put(bytes)
                .array());
        return unfinished.length > 0 ? "" : flush();
    }

    /** Returns the text of all ids that are held back. */
    public String flush() {
        unfinished = new byte[0];
        if (given == window.size()) {
            return "";
        }
        String before = decode(0, given);
        String after = decode(0, window.size());
        // A broken byte spoils the whole run of bytes before it, but what was given out cannot be taken back.
        String text = after.startsWith(before) ? after.substring(before.length()) : decode(given, window.size());
        window.subList(0, given).clear();
        given = window.size();
        return text;
    }

    private String decode(int from, int to) {
        return pipeline.decode(
                window.subList(from, to).stream().mapToInt(Integer::intValue).toArray(), false);
    }
}
