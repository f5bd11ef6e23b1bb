package dev.weft.pattern;

import dev.weft.error.UnsupportedModelException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of a regular expression as it is read, and its parts that stand for a set of code points. */
final class PatternSource {
    private static final int MAX_LENGTH = 8192;
    private static final int MAX_DEPTH = 32;
    private static final int LONG_S = 0x17F;
    private static final int KELVIN = 0x212A;

    /** A character by its number. Two digits above 7F would be a byte of UTF-8, and are left out. */
    private static final Pattern NUMBERED =
            Pattern.compile("\\\\(u\\p{XDigit}{4}|x\\{0*(10|\\p{XDigit})?\\p{XDigit}{1,4}}|x[0-7]\\p{XDigit})");

    private static final Pattern RE2_NUMBERED =
            Pattern.compile("\\\\x(\\{0*(10|\\p{XDigit})?\\p{XDigit}{1,4}}|\\p{XDigit}{2})");

    private static final Pattern POSIX_CLASS = Pattern.compile("\\[:(\\^?)([a-z]+):]");

    final boolean ecmaScript;
    final boolean re2;
    final RegexDialect dialect;

    private final String source;
    private final Map<String, CodePointSet> properties = new HashMap<>();
    private int at;
    private int depth;
    private int depthOfBrackets;

    PatternSource(String source, RegexDialect dialect) {
        this.ecmaScript = dialect.syntax() == RegexDialect.RegexSyntax.ECMASCRIPT;
        this.re2 = dialect.syntax() == RegexDialect.RegexSyntax.RE2;
        this.dialect = dialect;
        this.source = source;
        if (source.length() > MAX_LENGTH) {
            throw unsupported("more than " + MAX_LENGTH + " characters");
        }
    }

    boolean atEnd() {
        return at == source.length();
    }

    boolean sees(String expected) {
        return source.startsWith(expected, at);
    }

    boolean take(String expected) {
        boolean found = sees(expected);
        at += found ? expected.length() : 0;
        return found;
    }

    /** Takes what matches from here, and returns its groups; null if nothing does. */
    @Nullable
    Matcher take(Pattern expected) {
        Matcher matcher = expected.matcher(source).region(at, source.length());
        if (!matcher.lookingAt()) {
            return null;
        }
        at = matcher.end();
        return matcher;
    }

    int next() {
        if (atEnd()) {
            throw unsupported("an unfinished end");
        }
        int codePoint = source.codePointAt(at);
        at += Character.charCount(codePoint);
        return codePoint;
    }

    void enter() {
        if (++depth > MAX_DEPTH) {
            throw unsupported("more than " + MAX_DEPTH + " levels of nesting");
        }
    }

    void leave() {
        depth--;
    }

    UnsupportedModelException unsupported(String what) {
        String shown = source.length() > 200 ? source.substring(0, 200) + "..." : source;
        return new UnsupportedModelException("the pattern " + shown + " has " + what + ", which is not supported");
    }

    /** Reads a bracketed class, a named class or one character. */
    CodePointSet set(boolean ignoreCase) {
        CodePointSet named = namedSet(ignoreCase);
        if (named != null) {
            return named;
        }
        int character = character();
        return range(character, character, ignoreCase);
    }

    private @Nullable CodePointSet namedSet(boolean ignoreCase) {
        Matcher posix = re2 && depthOfBrackets > 0 ? take(POSIX_CLASS) : null;
        if (posix != null) {
            CodePointSet set = known(Re2Dialect.posixClass(posix.group(2)), "the class " + posix.group(), ignoreCase);
            return posix.group(1).isEmpty() ? set : set.complement();
        }
        if ((nestsBrackets() || depthOfBrackets == 0) && take("[")) {
            return bracketed(ignoreCase);
        }
        if (at + 1 >= source.length() || !sees("\\") || "sSdDwWpP".indexOf(source.charAt(at + 1)) < 0) {
            return null;
        }
        char letter = source.charAt(at + 1);
        at += 2;
        CodePointSet set = switch (Character.toLowerCase(letter)) {
            case 's' -> dialect.spaces();
            case 'd' -> dialect.digits();
            case 'w' -> dialect.wordCharacters(depthOfBrackets > 0);
            default -> property(ignoreCase);
        };
        return Character.isUpperCase(letter) ? set.complement() : set;
    }

    private CodePointSet property(boolean ignoreCase) {
        if (re2 && !sees("{")) {
            return property(Character.toString(next()), ignoreCase);
        }
        int end = source.indexOf('}', at);
        if (!take("{") || end < 0) {
            throw unsupported("a property without braces");
        }
        boolean negated = take("^");
        String name = source.substring(at, end);
        at = end + 1;
        CodePointSet set = property(name, ignoreCase);
        return negated ? set.complement() : set;
    }

    private CodePointSet property(String name, boolean ignoreCase) {
        return known(properties.computeIfAbsent(name, dialect::property), "the property \\p{" + name + "}", ignoreCase);
    }

    private CodePointSet known(@Nullable CodePointSet set, String what, boolean ignoreCase) {
        if (set == null || (ignoreCase && set.contains('a') != set.contains('A'))) {
            throw unsupported(what + (ignoreCase ? " under (?i)" : ""));
        }
        return set;
    }

    private boolean nestsBrackets() {
        return dialect.syntax() == RegexDialect.RegexSyntax.ONIGURUMA;
    }

    private CodePointSet bracketed(boolean ignoreCase) {
        if (sees(":") && source.indexOf(":]", at + 1) >= 0 && depthOfBrackets > 0) {
            throw unsupported("a POSIX class");
        }
        enter();
        depthOfBrackets++;
        boolean negated = take("^");
        CodePointSet common = CodePointSet.ALL;
        CodePointSet members = CodePointSet.EMPTY;
        do {
            if (nestsBrackets() && take("&&")) {
                common = common.intersection(members);
                members = CodePointSet.EMPTY;
            }
            members = members.union(member(ignoreCase));
        } while (!take("]"));
        depthOfBrackets--;
        leave();
        common = common.intersection(members);
        return negated ? common.complement() : common;
    }

    private CodePointSet member(boolean ignoreCase) {
        CodePointSet named = namedSet(ignoreCase);
        if (named != null) {
            return named;
        }
        int first = character();
        int last = !sees("-]") && take("-") ? character() : first;
        if (last < first) {
            throw unsupported("a range that runs backwards");
        }
        return range(first, last, ignoreCase);
    }

    CodePointSet range(int first, int last, boolean ignoreCase) {
        CodePointSet set = CodePointSet.range(first, last);
        if (!ignoreCase) {
            return set;
        }
        if (last > 0x7F && (first < last || Character.isLowerCase(last) || Character.isUpperCase(last))) {
            throw unsupported("letters outside ASCII under (?i)");
        }
        for (int small = 'a'; small <= 'z'; small++) {
            int capital = Character.toUpperCase(small);
            if (set.contains(small) || set.contains(capital)) {
                int third = small == 's' ? LONG_S : small == 'k' ? KELVIN : small;
                set = set.union(CodePointSet.of(small))
                        .union(CodePointSet.of(capital))
                        .union(CodePointSet.of(third));
            }
        }
        return set;
    }

    private int character() {
        Matcher number = sees("\\") ? take(re2 ? RE2_NUMBERED : NUMBERED) : null;
        if (number != null) {
            return Integer.parseInt(number.group().replaceAll("\\P{XDigit}", ""), 16);
        }
        if (!take("\\")) {
            return next();
        }
        int letter = next();
        int control = "tnrfvae".indexOf(letter);
        if (control >= 0) {
            return "\t\n\r\f\013\007\033".charAt(control);
        }
        if (letter < 0x80 && Character.isLetterOrDigit(letter)) {
            throw unsupported("the escape \\" + (char) letter);
        }
        return letter;
    }
}
