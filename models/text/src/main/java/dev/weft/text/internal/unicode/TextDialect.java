package dev.weft.text.internal.unicode;

import dev.weft.pattern.CodePointSet;
import dev.weft.pattern.RegexDialect;
import org.jspecify.annotations.Nullable;

/** Tokenizer files have the first. JSON schemas have the second, whose digits and word characters are ASCII's. */
public enum TextDialect implements RegexDialect {
    ONIGURUMA,
    ECMASCRIPT;

    @Override
    public RegexSyntax syntax() {
        return this == ONIGURUMA ? RegexSyntax.ONIGURUMA : RegexSyntax.ECMASCRIPT;
    }

    @Override
    public CodePointSet spaces() {
        return this == ONIGURUMA
                ? UnicodeTables.SPACE
                : UnicodeTables.set("Zs").union(CodePointSet.of("\t\n\013\f\r\u2028\u2029\uFEFF"));
    }

    @Override
    public CodePointSet digits() {
        return this == ONIGURUMA ? UnicodeTables.set("Nd") : CodePointSet.range('0', '9');
    }

    /** Outside brackets, Oniguruma also takes the superscripts and fractions of Latin-1 for parts of a word. */
    @Override
    public CodePointSet wordCharacters(boolean inBrackets) {
        if (this == ECMASCRIPT) {
            return CodePointSet.ofRanges("azAZ09__");
        }
        CodePointSet word = UnicodeTables.set("pattern-word");
        return inBrackets ? word : word.union(UnicodeTables.set("No").intersection(CodePointSet.range(0, 0xFF)));
    }

    @Override
    public @Nullable CodePointSet property(String name) {
        return UnicodeTables.property(name);
    }
}
