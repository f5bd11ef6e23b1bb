package dev.weft.pattern;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** RE2's classes. Those of one letter and POSIX's are ASCII's, and properties are the JDK's. */
final class Re2Dialect implements RegexDialect {
    private static final Map<String, String> POSIX_RANGES = Map.ofEntries(
            Map.entry("alnum", "09AZaz"),
            Map.entry("alpha", "AZaz"),
            Map.entry("ascii", "\0\177"),
            Map.entry("blank", "\t\t  "),
            Map.entry("cntrl", "\0\037\177\177"),
            Map.entry("digit", "09"),
            Map.entry("graph", "!~"),
            Map.entry("lower", "az"),
            Map.entry("print", " ~"),
            Map.entry("punct", "!/:@[`{~"),
            Map.entry("space", "\t\r  "),
            Map.entry("upper", "AZ"),
            Map.entry("word", "09AZaz__"),
            Map.entry("xdigit", "09AFaf"));

    /** The general categories, by the numbers that {@link Character#getType} gives. RE2 names no unassigned one. */
    private static final String[] CATEGORIES =
            "- Lu Ll Lt Lm Lo Mn Me Mc Nd Nl No Zs Zl Zp Cc Cf - Co Cs Pd Ps Pe Pc Po Sm Sc Sk So Pi Pf".split(" ");

    /** Returns a class such as {@code alpha}, or null if there is none of this name. */
    static @Nullable CodePointSet posixClass(String name) {
        String ranges = POSIX_RANGES.get(name);
        return ranges == null ? null : CodePointSet.ofRanges(ranges);
    }

    @Override
    public RegexSyntax syntax() {
        return RegexSyntax.RE2;
    }

    @Override
    public CodePointSet spaces() {
        return CodePointSet.of("\t\n\f\r ");
    }

    @Override
    public CodePointSet digits() {
        return CodePointSet.range('0', '9');
    }

    @Override
    public CodePointSet wordCharacters(boolean inBrackets) {
        return CodePointSet.ofRanges("09AZaz__");
    }

    @Override
    public @Nullable CodePointSet property(String name) {
        if (name.equals("Any")) {
            return CodePointSet.ALL;
        }
        int categories = IntStream.range(0, CATEGORIES.length)
                .filter(type -> name.matches("[A-Z][a-z]?") && CATEGORIES[type].startsWith(name))
                .map(type -> 1 << type)
                .sum();
        if (categories != 0) {
            return CodePointSet.where(codePoint -> (categories >> Character.getType(codePoint) & 1) != 0);
        }
        // One spelling for each script, since each that a pattern uses costs a walk over all of Unicode.
        return Arrays.stream(Character.UnicodeScript.values())
                .filter(script -> script.name().equalsIgnoreCase(name) && name.matches("[A-Z][a-z]*(_[A-Z][a-z]*)*"))
                .findFirst()
                .map(script -> CodePointSet.where(codePoint -> Character.UnicodeScript.of(codePoint) == script))
                .orElse(null);
    }
}
