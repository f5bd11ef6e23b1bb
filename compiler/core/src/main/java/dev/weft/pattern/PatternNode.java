package dev.weft.pattern;

import java.util.List;

/** A parsed regular expression. */
public sealed interface PatternNode {
    /** The upper bound of a repetition that has none. */
    int UNBOUNDED = Integer.MAX_VALUE;

    /** One code point of a set. */
    record OneOf(CodePointSet set) implements PatternNode {}

    /** Each part in turn. */
    record Series(List<PatternNode> parts) implements PatternNode {}

    /** The first option that lets the whole match. */
    record Either(List<PatternNode> options) implements PatternNode {}

    /** A body, as often or as seldom as possible. */
    record Repeated(PatternNode body, int least, int most, boolean greedy) implements PatternNode {}

    /** Consumes nothing, and requires that the body does or does not match from here. */
    record Ahead(PatternNode body, boolean wanted) implements PatternNode {}

    /** Consumes nothing, and requires that the code point before is, or is not, in a set. */
    record Behind(CodePointSet set, boolean wanted) implements PatternNode {}

    /**
     * Parses a pattern, or refuses what is not covered. The start of the text is a {@link Behind} and its end an {@link
     * Ahead} that both refuse {@link CodePointSet#ALL}.
     */
    static PatternNode parse(String regex, RegexDialect dialect) {
        return PatternParser.parse(new PatternSource(regex, dialect));
    }

    /** Returns these parts in turn. */
    static PatternNode series(PatternNode... parts) {
        return new Series(List.of(parts));
    }

    /** Returns a choice among these. */
    static PatternNode either(PatternNode... options) {
        return new Either(List.of(options));
    }

    /** Returns whether this can match without consuming anything. */
    default boolean canBeEmpty() {
        if (this instanceof Series series) {
            return series.parts().stream().allMatch(PatternNode::canBeEmpty);
        }
        if (this instanceof Either either) {
            return either.options().stream().anyMatch(PatternNode::canBeEmpty);
        }
        if (this instanceof Repeated repeated) {
            return repeated.least() == 0 || repeated.body().canBeEmpty();
        }
        return !(this instanceof OneOf);
    }
}
