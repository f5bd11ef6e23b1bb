package dev.weft.text.internal.tokenizer;

import dev.weft.text.internal.schema.TokenBytes;
import dev.weft.text.internal.stage.AlignedText;
import dev.weft.text.internal.stage.Detokenizer;
import dev.weft.text.internal.stage.PreTokenizer;
import dev.weft.text.internal.stage.TextNormaliser;
import dev.weft.text.internal.subword.SubwordModel;
import dev.weft.text.internal.subword.SubwordVocabulary;
import dev.weft.text.internal.subword.WordCache;
import dev.weft.text.internal.subword.WordTokens;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A whole tokenizer: added tokens, normaliser, pre-tokenizer and model on the way in, and a decoder on the way out. */
public final class TokenPipeline {
    private final TokenTable table;
    private final TextNormaliser normaliser;
    private final PreTokenizer preTokenizer;
    private final SubwordModel model;
    private final WordCache cache;
    private final TokenTemplate template;
    private final OffsetTrimming trimming;
    private final Detokenizer decoder;
    private final TokenizerSettings settings;
    private @Nullable TokenBytes tokenBytes;

    TokenPipeline(TokenizerParts parts, TokenizerSettings settings) {
        this.table = new TokenTable(parts.model.vocabulary(), parts.added, parts.normaliser);
        this.normaliser = parts.normaliser;
        this.preTokenizer = parts.preTokenizer;
        this.model = parts.model;
        this.cache = new WordCache(parts.model);
        this.template = parts.template;
        this.trimming = parts.trimming;
        this.decoder = parts.decoder;
        this.settings = settings;
    }

    /** Returns the tokens by id and by name. */
    public TokenTable table() {
        return table;
    }

    /** Returns the special tokens that go around a text. */
    public TokenTemplate template() {
        return template;
    }

    /** Returns what the files say about the tokenizer's use. */
    public TokenizerSettings settings() {
        return settings;
    }

    /**
     * Returns the tokens of a text, without the template's.
     *
     * @param plain the indices of the characters that must not become part of a special token
     */
    public TokenRun tokenize(String text, BitSet plain) {
        return new TextPass(text, plain, table.controls()).run();
    }

    /** Returns the tokens of a prompt, whose plain characters must not become these further tokens either. */
    public TokenRun tokenize(String text, BitSet plain, Collection<String> markers) {
        BitSet banned = (BitSet) table.controls().clone();
        markers.forEach(marker -> banned.set(table.id(marker)));
        return new TextPass(text, plain, banned).run();
    }

    /** Returns the text of ids. Those that have no token give none, as a model may have more outputs than tokens. */
    public String decode(int[] ids, boolean withSpecial) {
        List<String> tokens = new ArrayList<>(ids.length);
        for (int id : ids) {
            if (shows(id, withSpecial)) {
                tokens.add(table.spelling(id));
            }
        }
        return String.join("", decoder.decode(tokens));
    }

    boolean shows(int id, boolean withSpecial) {
        return (withSpecial || !table.isSpecial(id)) && !table.token(id).isEmpty();
    }

    /** Returns the index that masks for schemas are made from. The first call builds it. */
    public synchronized TokenBytes tokenBytes() {
        if (tokenBytes == null) {
            byte[][] spellings = new byte[table.size()][];
            Arrays.setAll(spellings, id -> Objects.requireNonNullElse(bytes(id), new byte[0]));
            tokenBytes = new TokenBytes(spellings);
        }
        return tokenBytes;
    }

    /** Returns the bytes that a token adds to a text that has begun, or null if it is special or no token at all. */
    byte @Nullable [] bytes(int id) {
        if (!shows(id, false)) {
            return null;
        }
        String token = table.spelling(id);
        byte[] raw = decoder.rawBytes(token);
        if (raw != null) {
            return raw;
        }
        // Decoders treat the first token differently, so another goes before it.
        String text = String.join("", decoder.decode(List.of("\0", token)));
        return text.substring(text.indexOf('\0') + 1).getBytes(StandardCharsets.UTF_8);
    }

    /** The work on one text. */
    private final class TextPass implements PreTokenizer.WordSink {
        private final String text;
        private final BitSet plain;
        private final BitSet banned;
        private final TokenRun tokens;
        private final PreTokenizer.WordSink splitter = preTokenizer.into(this);
        private int words;

        TextPass(String text, BitSet plain, BitSet banned) {
            this.text = text;
            this.plain = plain;
            this.banned = banned;
            this.tokens = new TokenRun(text.length() / 4 + 4);
        }

        TokenRun run() {
            AlignedText whole = AlignedText.of(text);
            table.beforeNormalising().divide(whole, plain, banned, (id, from, to) -> {
                if (id == SubwordVocabulary.NONE) {
                    addNormalised(normaliser.normalise(whole.slice(from, to)));
                } else {
                    addWhole(id, whole, from, to);
                }
            });
            return tokens;
        }

        private void addNormalised(AlignedText part) {
            table.afterNormalising().divide(part, plain, banned, (id, from, to) -> {
                if (id == SubwordVocabulary.NONE) {
                    splitter.add(part, from, to);
                } else {
                    addWhole(id, part, from, to);
                }
            });
        }

        private void addWhole(int id, AlignedText part, int from, int to) {
            tokens.add(id, 0, part.start(from), part.end(to - 1), words++, 0);
            if (trimming != OffsetTrimming.NONE) {
                trimming.trimLast(tokens, part.slice(from, to).toString(), text);
            }
        }

        @Override
        public void add(AlignedText part, int from, int to) {
            WordTokens found = cache.tokenize(part.codePoints(), from, to);
            // Some vocabularies hold their special tokens as ordinary pieces too.
            if (!plain.isEmpty() && found.hasAny(banned) && AddedTokenFinder.touches(part, from, to, plain)) {
                found = model.tokenize(Arrays.copyOfRange(part.codePoints(), from, to), banned);
            }
            for (int i = 0; i < found.size(); i++) {
                tokens.add(
                        found.id(i), 0, part.start(from + found.start(i)), part.end(from + found.end(i) - 1), words, 0);
                if (trimming != OffsetTrimming.NONE) {
                    trimming.trimLast(tokens, model.vocabulary().tokens().get(found.id(i)), text);
                }
            }
            words++;
        }
    }
}
