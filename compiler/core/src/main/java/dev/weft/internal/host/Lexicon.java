package dev.weft.internal.host;

import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives each text a code, counting from 0. One thread at a time may use it. */
public final class Lexicon {
    private final @Nullable Lexicon base;
    private final int firstCode;
    private final Map<String, Integer> codes = new HashMap<>();
    private final List<String> texts = new ArrayList<>();

    /** Numbers a vocabulary in order. */
    public Lexicon(List<String> vocabulary) {
        this(null, 0);
        vocabulary.forEach(this::add);
    }

    private Lexicon(@Nullable Lexicon base, int firstCode) {
        this.base = base;
        this.firstCode = firstCode;
    }

    /** Returns a lexicon that goes on from this one and only reads it, so that any number of runs can share a vocabulary. */
    Lexicon forRun() {
        return new Lexicon(this, texts.size());
    }

    public List<String> vocabulary() {
        return List.copyOf(texts);
    }

    public long code(String text) {
        Integer code = base == null ? null : base.codes.get(text);
        if (code == null) {
            code = codes.get(text);
        }
        return code == null ? add(text) : code;
    }

    String text(long code) {
        if (code < 0 || code >= firstCode + texts.size()) {
            throw new BadRequestException("the graph computed " + code + " as a text's code, but no text has it");
        }
        return base != null && code < firstCode ? base.text(code) : texts.get((int) code - firstCode);
    }

    /** Returns the codes of an array of text, in which null stands for {@code missing}. */
    public NdArray encode(NdArray array, String missing) {
        String[] elements = (String[]) array.data();
        long[] encoded = new long[elements.length];
        for (int i = 0; i < encoded.length; i++) {
            encoded[i] = code(Objects.requireNonNullElse(elements[i], missing));
        }
        return NdArray.of(encoded, array.shape());
    }

    NdArray decode(NdArray array) {
        String[] elements = new String[(int) array.size()];
        for (int i = 0; i < elements.length; i++) {
            elements[i] = text(array.getLong(i));
        }
        return NdArray.of(elements, array.shape());
    }

    private int add(String text) {
        int code = firstCode + texts.size();
        codes.put(text, code);
        texts.add(text);
        return code;
    }
}
