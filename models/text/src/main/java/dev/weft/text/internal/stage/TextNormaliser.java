package dev.weft.text.internal.stage;

/** The stage that rewrites a text before it is split. */
@FunctionalInterface
public interface TextNormaliser {
    /** The normaliser that changes nothing. */
    TextNormaliser NONE = text -> text;

    /** Returns the rewritten text, which may be the given one. That is never changed. */
    AlignedText normalise(AlignedText text);

    /** Returns the normaliser that runs this one and then another. */
    default TextNormaliser then(TextNormaliser next) {
        return text -> next.normalise(normalise(text));
    }
}
