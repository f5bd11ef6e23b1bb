package dev.weft.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the part of each dialect that needs no captured groups. */
final class PatternParser {
    private static final Pattern COUNTS = Pattern.compile("\\{(?=,?\\d)(\\d{0,6})(,?)(\\d{0,6})}");
    private static final Pattern RE2_COUNTS = Pattern.compile("\\{(\\d{1,6})(,?)(\\d{0,6})}");
    private static final Pattern MODES = Pattern.compile("\\(\\?(i)()([:)])");
    private static final Pattern RE2_MODES = Pattern.compile("\\(\\?([imsU]*)-?([imsU]*)([:)])");
    private static final Pattern RE2_GROUP_NAME = Pattern.compile("\\?P?<\\w+>");
    private static final CodePointSet WITHIN_LINE = CodePointSet.of('\n').complement();

    private final PatternSource source;

    /** The letters of the modes that are on. A group's end restores those of its start. */
    private String modes = "";

    private PatternParser(PatternSource source) {
        this.source = source;
    }

    static PatternNode parse(PatternSource source) {
        PatternNode node = new PatternParser(source).options();
        if (!source.atEnd()) {
            throw source.unsupported("an unmatched parenthesis");
        }
        return node;
    }

    private PatternNode options() {
        source.enter();
        List<PatternNode> options = new ArrayList<>();
        do {
            List<PatternNode> parts = new ArrayList<>();
            while (!source.atEnd() && !source.sees("|") && !source.sees(")")) {
                addPart(parts);
            }
            options.add(parts.size() == 1 ? parts.get(0) : new PatternNode.Series(parts));
        } while (source.take("|"));
        source.leave();
        return options.size() == 1 ? options.get(0) : new PatternNode.Either(options);
    }

    private void addPart(List<PatternNode> parts) {
        Matcher change = source.sees("(?") ? source.take(source.re2 ? RE2_MODES : MODES) : null;
        if (change != null) {
            String outer = modes;
            modes = change.group(1) + modes.replaceAll("[ " + change.group(1) + change.group(2) + "]", "");
            if (change.group(3).equals(":")) {
                parts.add(repeated(closed(options(), outer)));
            } else if (!source.re2) {
                // Here a change of mode opens a group, which takes in the later options too.
                parts.add(options());
            }
        } else if (source.re2 && source.take("\\Q")) {
            while (!source.atEnd() && !source.take("\\E")) {
                int literal = source.next();
                PatternNode part = new PatternNode.OneOf(source.range(literal, literal, modes.contains("i")));
                if (source.take("\\E")) {
                    parts.add(repeated(part));
                    return;
                }
                parts.add(part);
            }
        } else {
            parts.add(repeated(atom()));
        }
    }

    private PatternNode closed(PatternNode group, String outerModes) {
        if (!source.take(")")) {
            throw source.unsupported("an unmatched parenthesis");
        }
        modes = outerModes;
        return group;
    }

    /** Reads the quantifiers after a body. */
    private PatternNode repeated(PatternNode body) {
        PatternNode node;
        Matcher counts = source.sees("{") ? source.take(source.re2 ? RE2_COUNTS : COUNTS) : null;
        if (counts != null) {
            boolean exact = counts.group(2).isEmpty();
            int least = counts.group(1).isEmpty() ? 0 : Integer.parseInt(counts.group(1));
            int most = counts.group(3).isEmpty() ? PatternNode.UNBOUNDED : Integer.parseInt(counts.group(3));
            if (most < least) {
                throw source.unsupported("counts that run backwards");
            }
            // After braces, a plus repeats again. So does a question mark after an exact count, but for RE2.
            node = new PatternNode.Repeated(
                    body, least, exact ? least : most, (exact && !source.re2) || !source.take("?"));
        } else if (source.sees("*") || source.sees("+") || source.sees("?")) {
            int sign = source.next();
            int least = sign == '+' ? 1 : 0;
            int most = sign == '?' ? 1 : PatternNode.UNBOUNDED;
            node = source.take("+")
                    ? possessive(body, least, most)
                    : new PatternNode.Repeated(body, least, most, !source.take("?"));
        } else {
            return body;
        }
        source.enter();
        node = repeated(node);
        source.leave();
        return node;
    }

    /** A run of single characters gives none back if it may end only where no further one follows. */
    private PatternNode possessive(PatternNode body, int least, int most) {
        if (!(body instanceof PatternNode.OneOf)) {
            throw source.unsupported("a possessive repetition of a group");
        }
        PatternNode noMore = new PatternNode.Ahead(body, false);
        return most == 1
                ? PatternNode.either(body, noMore)
                : PatternNode.series(new PatternNode.Repeated(body, least, most, true), noMore);
    }

    private PatternNode atom() {
        if (source.take("(")) {
            String outer = modes;
            return closed(group(), outer);
        }
        if (source.sees("*") || source.sees("+") || source.sees("?")) {
            throw source.unsupported("a repetition of nothing");
        }
        PatternNode anchor = anchor();
        if (anchor != null) {
            return anchor;
        }
        if (source.take(".")) {
            if (modes.contains("s")) {
                return new PatternNode.OneOf(CodePointSet.ALL);
            }
            return new PatternNode.OneOf(
                    source.ecmaScript ? CodePointSet.of("\n\r\u2028\u2029").complement() : WITHIN_LINE);
        }
        return new PatternNode.OneOf(source.set(modes.contains("i")));
    }

    private PatternNode group() {
        if ((source.re2 && source.take(RE2_GROUP_NAME) != null) || !source.take("?") || source.take(":")) {
            return options();
        }
        boolean behind = source.take("<");
        int kind = source.next();
        if (source.re2 || (kind != '=' && kind != '!')) {
            throw source.unsupported("the group (?" + (behind ? "<" : "") + Character.toString(kind));
        }
        PatternNode body = options();
        if (!behind) {
            return new PatternNode.Ahead(body, kind == '=');
        }
        if (body instanceof PatternNode.OneOf one) {
            return new PatternNode.Behind(one.set(), kind == '=');
        }
        throw source.unsupported("a look behind at more than one character");
    }

    private @Nullable PatternNode anchor() {
        boolean byLine = !source.ecmaScript && (!source.re2 || modes.contains("m"));
        if ((!byLine && source.take("^")) || (!source.ecmaScript && source.take("\\A"))) {
            return new PatternNode.Behind(CodePointSet.ALL, false);
        }
        if ((!byLine && source.take("$")) || (!source.ecmaScript && source.take("\\z"))) {
            return ahead(CodePointSet.ALL, false);
        }
        if (source.re2 && source.take("^")) {
            return new PatternNode.Behind(WITHIN_LINE, false);
        }
        if (source.take("^")) {
            PatternNode afterNewline =
                    PatternNode.series(new PatternNode.Behind(WITHIN_LINE, false), ahead(CodePointSet.ALL, true));
            return PatternNode.either(new PatternNode.Behind(CodePointSet.ALL, false), afterNewline);
        }
        if (source.take("$")) {
            return ahead(WITHIN_LINE, false);
        }
        boolean boundary = source.take("\\b");
        if (!boundary && !source.take("\\B")) {
            return null;
        }
        CodePointSet word = source.dialect.wordCharacters(false);
        return PatternNode.either(
                PatternNode.series(new PatternNode.Behind(word, true), ahead(word, !boundary)),
                PatternNode.series(new PatternNode.Behind(word, false), ahead(word, boundary)));
    }

    private static PatternNode ahead(CodePointSet set, boolean wanted) {
        return new PatternNode.Ahead(new PatternNode.OneOf(set), wanted);
    }
}
