package dev.weft.text.internal.tokenizer;

import dev.weft.text.internal.stage.AlignedText;
import dev.weft.text.internal.stage.TextNormaliser;
import dev.weft.text.internal.subword.SubwordVocabulary;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** All the tokens of a tokenizer: those of its model, and those that were added. */
public final class TokenTable {
    private final SubwordVocabulary vocabulary;
    private final Map<String, Integer> addedIds = new HashMap<>();

    /** The added tokens as they stand in a normalised text, which is also how they are decoded. */
    private final Map<Integer, String> spellings = new HashMap<>();

    private final Map<Integer, AddedToken> added = new LinkedHashMap<>();
    private final BitSet special = new BitSet();
    private final BitSet controls = new BitSet();
    private final AddedTokenFinder beforeNormalising = new AddedTokenFinder();
    private final AddedTokenFinder afterNormalising = new AddedTokenFinder();
    private final int size;

    /** An added token that the vocabulary lacks gets the next free id. Of two with one content, the later counts. */
    TokenTable(SubwordVocabulary vocabulary, List<AddedToken> tokens, TextNormaliser normaliser) {
        this.vocabulary = vocabulary;
        int next = vocabulary.tokens().size();
        for (AddedToken token : tokens) {
            if (!token.content().isEmpty()) {
                int known = id(token.content());
                int id = known == SubwordVocabulary.NONE ? next++ : known;
                addedIds.put(token.content(), id);
                added.put(id, token);
            }
        }
        this.size = next;
        added.forEach((id, token) -> {
            String content = token.content();
            String spelling = token.normalised()
                    ? normaliser.normalise(AlignedText.of(content)).toString()
                    : content;
            spellings.put(id, spelling);
            (token.normalised() ? afterNormalising : beforeNormalising).add(spelling, id, token);
            special.set(id, token.special());
            controls.set(id, token.special() && content.codePointCount(0, content.length()) > 1);
        });
    }

    /** Returns one more than the highest id. */
    public int size() {
        return size;
    }

    /** Returns the id of a token, or {@link SubwordVocabulary#NONE}. */
    public int id(String token) {
        Integer id = addedIds.get(token);
        return id != null ? id : vocabulary.find(token);
    }

    /** Returns a token as its file writes it, which is empty for an id that has none. */
    public String token(int id) {
        AddedToken token = added.get(id);
        if (token != null) {
            return token.content();
        }
        return id >= 0 && id < vocabulary.tokens().size() ? vocabulary.tokens().get(id) : "";
    }

    /** Returns whether a token controls the model, rather than standing for text. */
    public boolean isSpecial(int id) {
        return id >= 0 && special.get(id);
    }

    /**
     * Returns the added tokens in brackets that a chat template spells, but that are not special. Some models divide their
     * turns with such tokens, so they control the model all the same.
     */
    public List<String> markersIn(String template) {
        return added.values().stream()
                .filter(token -> !token.special())
                .map(AddedToken::content)
                .filter(content -> (content.startsWith("<") || content.startsWith("[")) && content.length() > 2)
                .filter(template::contains)
                .toList();
    }

    /** Returns a token as the decoder takes it. */
    String spelling(int id) {
        String spelling = spellings.get(id);
        return spelling != null ? spelling : token(id);
    }

    /** Returns the special tokens that plain text must not become. One of a single character has no other spelling. */
    BitSet controls() {
        return controls;
    }

    AddedTokenFinder beforeNormalising() {
        return beforeNormalising;
    }

    AddedTokenFinder afterNormalising() {
        return afterNormalising;
    }
}
