package dev.weft.text.internal.stage;

import dev.weft.error.InvalidInputException;
import dev.weft.text.internal.unicode.Graphemes;
import dev.weft.text.internal.unicode.Utf8Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * SentencePiece's compiled normaliser: a double-array trie from bytes to replacements. It is applied as Hugging Face
 * applies it, which tries a short grapheme whole, and otherwise each of its characters.
 */
public final class PrecompiledMap implements TextNormaliser {
    private static final int MAX_GRAPHEME_BYTES = 5;
    private static final int LABEL = 0x800000FF;
    private static final int HAS_VALUE = 0x100;

    private final int[] trie;

    /** The replacements in UTF-8, each ended by a zero. */
    private final byte[] replacements;

    /** Reads the map: the trie's size in bytes, the trie, and the replacements. */
    public PrecompiledMap(byte[] map) {
        ByteBuffer bytes = ByteBuffer.wrap(map).order(ByteOrder.LITTLE_ENDIAN);
        int trieBytes = map.length < Integer.BYTES ? 0 : bytes.getInt();
        if (trieBytes < Integer.BYTES || trieBytes > bytes.remaining()) {
            throw damaged();
        }
        trie = new int[trieBytes / Integer.BYTES];
        bytes.asIntBuffer().get(trie);
        replacements = Arrays.copyOfRange(map, Integer.BYTES * (1 + trie.length), map.length);
    }

    @Override
    public AlignedText normalise(AlignedText text) {
        int[] codePoints = text.codePoints();
        TextEdits edits = new TextEdits(text.length());
        for (int start = 0; start < text.length(); ) {
            int end = Graphemes.end(codePoints, start, text.length());
            if (end - start == 1 || !isShort(codePoints, start, end) || !replace(codePoints, start, end, edits)) {
                for (int i = start; i < end; i++) {
                    if (!replace(codePoints, i, i + 1, edits)) {
                        edits.add(codePoints[i], 1);
                    }
                }
            }
            start = end;
        }
        return edits.applyTo(text);
    }

    private static boolean isShort(int[] text, int start, int end) {
        int bytes = 0;
        for (int i = start; i < end; i++) {
            bytes += Utf8Bytes.length(text[i]);
        }
        return bytes <= MAX_GRAPHEME_BYTES;
    }

    /** Adds the replacement for a range, if the map has one. */
    private boolean replace(int[] text, int start, int end, TextEdits edits) {
        int first = shortestMatch(text, start, end);
        if (first < 0) {
            return false;
        }
        int last = first;
        while (last < replacements.length && replacements[last] != 0) {
            last++;
        }
        if (first > replacements.length) {
            throw damaged();
        }
        String replacement = new String(replacements, first, last - first, StandardCharsets.UTF_8);
        int unused = end - start;
        for (int at = 0; at < replacement.length(); at = replacement.offsetByCodePoints(at, 1)) {
            int used = Math.min(unused, 1);
            edits.add(replacement.codePointAt(at), used);
            unused -= used;
        }
        int latest = edits.length() - 1;
        if (latest >= 0) {
            edits.set(latest, edits.codePoint(latest), edits.used(latest) + unused);
        }
        return true;
    }

    /** Returns where the replacement of the shortest known prefix of a range starts, or -1. */
    private int shortestMatch(int[] text, int start, int end) {
        int node = childOffset(trie[0]);
        for (int i = start; i < end; i++) {
            for (int index = 0; index < Utf8Bytes.length(text[i]); index++) {
                int label = Utf8Bytes.byteOf(text[i], index);
                int unit = unit(node ^ label);
                if (label == 0 || (unit & LABEL) != label) {
                    return -1;
                }
                node ^= label ^ childOffset(unit);
                if ((unit & HAS_VALUE) != 0) {
                    return unit(node) & Integer.MAX_VALUE;
                }
            }
        }
        return -1;
    }

    private int unit(int node) {
        if (node >= trie.length) {
            throw damaged();
        }
        return trie[node];
    }

    /** The offset has 22 bits, and a flag that says whether it counts in steps of 256. */
    private static int childOffset(int unit) {
        return unit >>> 10 << ((unit & 0x200) == 0 ? 0 : 8);
    }

    private static InvalidInputException damaged() {
        return new InvalidInputException("the tokenizer's precompiled_charsmap is damaged; download the file again");
    }
}
