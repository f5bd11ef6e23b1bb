package dev.weft.text;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A text with a label for each of its tokens.
 *
 * @param text the text
 * @param tags one for each token that the model read, without the special ones that it added
 * @param tokens what the model read, and what it did not
 */
public record TaggedText(String text, List<Tag> tags, TokenCount tokens) {
    private static final String OUTSIDE = "O";

    /**
     * One token's label.
     *
     * @param start the index in the text of its first char
     * @param end the index after its last char
     * @param word the number of the word that it is a piece of
     * @param classification its label and scores
     */
    public record Tag(int start, int end, int word, Classification classification) {}

    /**
     * Neighbouring words with one label, such as a name.
     *
     * @param label the label without its prefix, such as {@code PER} for {@code B-PER} and {@code I-PER}
     * @param text the words
     * @param start the index in the text of its first char
     * @param end the index after its last char
     * @param score the mean score of its words
     */
    public record Entity(String label, String text, int start, int end, float score) {}

    /**
     * Joins the tokens into entities. A word has the label of its first token, which is the one that models are trained
     * on. An entity goes on while its words have one kind of label, until one starts with {@code B-} or {@code S-}, or has
     * ended it with {@code E-}. Words labelled {@code O} belong to none.
     */
    public List<Entity> entities() {
        List<Entity> entities = new ArrayList<>();
        List<Tag> words = words();
        for (int first = 0, end = 1; first < words.size(); first = end++) {
            while (end < words.size() && continues(label(words.get(end - 1)), label(words.get(end)))) {
                end++;
            }
            if (!label(words.get(first)).equals(OUTSIDE)) {
                entities.add(entity(words.subList(first, end)));
            }
        }
        return List.copyOf(entities);
    }

    /** Returns the first tag of each word, stretched over the whole word. */
    private List<Tag> words() {
        Map<Integer, Tag> words = new LinkedHashMap<>();
        for (Tag tag : tags) {
            words.merge(
                    tag.word, tag, (first, next) -> new Tag(first.start, next.end, first.word, first.classification));
        }
        return List.copyOf(words.values());
    }

    private Entity entity(List<Tag> words) {
        int start = words.get(0).start;
        int end = words.get(words.size() - 1).end;
        // Some vocabularies count the space before a word as a part of it.
        while (start < end - 1 && Character.isWhitespace(text.charAt(start))) {
            start++;
        }
        double score =
                words.stream().mapToDouble(word -> word.classification.score()).sum() / words.size();
        return new Entity(kind(label(words.get(0))), text.substring(start, end), start, end, (float) score);
    }

    private static boolean continues(String before, String label) {
        return kind(before).equals(kind(label)) && !hasPrefix(before, "ES") && !hasPrefix(label, "BS");
    }

    private static String kind(String label) {
        return hasPrefix(label, "BIES") ? label.substring(2) : label;
    }

    private static boolean hasPrefix(String label, String letters) {
        return label.startsWith("-", 1) && letters.indexOf(label.charAt(0)) >= 0;
    }

    private static String label(Tag tag) {
        return tag.classification.label();
    }
}
