package dev.weft.pattern;

import org.jspecify.annotations.Nullable;

/** The engine that a regular expression was written for: its syntax, and what its named classes hold. */
public interface RegexDialect {
    /** The notations that can be read. */
    enum RegexSyntax {
        ONIGURUMA,
        ECMASCRIPT,
        RE2
    }

    /** Returns the notation. */
    RegexSyntax syntax();

    /** Returns what {@code \s} matches. */
    CodePointSet spaces();

    /** Returns what {@code \d} matches. */
    CodePointSet digits();

    /** Returns what {@code \w} matches, within brackets or outside them. */
    CodePointSet wordCharacters(boolean inBrackets);

    /** Returns what <code>\p{name}</code> matches, or null if there is no such property. */
    @Nullable
    CodePointSet property(String name);
}
