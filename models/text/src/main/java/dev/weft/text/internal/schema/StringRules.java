package dev.weft.text.internal.schema;

import dev.weft.error.UnsupportedModelException;
import dev.weft.pattern.CodePointSet;
import dev.weft.pattern.PatternNode;
import dev.weft.text.internal.schema.GrammarAutomaton.GrammarState;
import dev.weft.text.internal.unicode.TextDialect;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Rules for JSON's strings. Their lengths count characters, and their bytes are always UTF-8. */
final class StringRules {
    private static final int BITS_PER_BYTE = 6;
    private static final ByteRule QUOTE = ByteRule.literal("\"");
    private static final ByteRule CONTINUATION = ByteRule.range(0x80, 0xBF);
    private static final CodePointSet UNESCAPED = CodePointSet.range(0, ' ' - 1)
            .union(CodePointSet.of("\"\\"))
            .union(CodePointSet.range(Character.MIN_SURROGATE, Character.MAX_SURROGATE))
            .complement();

    private static final ByteRule ANY_CHARACTER = anyCharacter();
    private static final ByteRule ANY_TEXT = ANY_CHARACTER.repeated(0, ByteRule.UNBOUNDED);

    private StringRules() {}

    static ByteRule ofLength(int least, int most) {
        return quoted(ANY_CHARACTER.repeated(least, most));
    }

    /** Returns the strings of these lengths in which a pattern is found. */
    static ByteRule matching(String regex, int least, int most) {
        PatternNode pattern = PatternNode.parse(regex, TextDialect.ECMASCRIPT);
        List<ByteRule> options = new ArrayList<>();
        for (PatternNode option : pattern instanceof PatternNode.Either either ? either.options() : List.of(pattern)) {
            List<PatternNode> parts =
                    new ArrayList<>(option instanceof PatternNode.Series series ? series.parts() : List.of(option));
            boolean openStart = !takeAnchor(parts, 0, new PatternNode.Behind(CodePointSet.ALL, false));
            boolean openEnd = !takeAnchor(
                    parts, parts.size() - 1, new PatternNode.Ahead(new PatternNode.OneOf(CodePointSet.ALL), false));
            ByteRule body = rule(fitted(parts, least, most));
            boolean padded = most == ByteRule.UNBOUNDED;
            options.add(ByteRule.series(
                    padded && openStart ? ANY_TEXT : ByteRule.EMPTY,
                    body,
                    padded && openEnd ? ANY_TEXT : ByteRule.EMPTY));
        }
        return quoted(ByteRule.choice(options));
    }

    /** Returns how many characters of any kind a state is sure to take. */
    static int roomForAnyCharacters(GrammarState state) {
        int room = 0;
        for (Remainder reading : state.readings) {
            if (reading.rule.kind == ByteRule.RuleKind.REPETITION && reading.rule.parts.contains(ANY_CHARACTER)) {
                room = Math.max(room, reading.rule.most - reading.turns);
            }
        }
        return room;
    }

    private static ByteRule quoted(ByteRule content) {
        return ByteRule.series(QUOTE, content, QUOTE);
    }

    private static boolean takeAnchor(List<PatternNode> parts, int index, PatternNode anchor) {
        boolean found = !parts.isEmpty() && parts.get(index).equals(anchor);
        if (found) {
            parts.remove(index);
        }
        return found;
    }

    /** Keeps a series within lengths. That is exact if it is within them already, or varies in only one run of characters. */
    private static PatternNode fitted(List<PatternNode> parts, int least, int most) {
        PatternNode series = new PatternNode.Series(parts);
        if (length(series, false) >= least && length(series, true) <= most) {
            return series;
        }
        List<PatternNode> varying = parts.stream()
                .filter(part -> length(part, false) != length(part, true))
                .toList();
        if (varying.size() != 1
                || !(varying.get(0) instanceof PatternNode.Repeated run && run.body() instanceof PatternNode.OneOf)) {
            throw new UnsupportedModelException(
                    "minLength or maxLength would cut into the pattern. Write the lengths into the pattern itself");
        }
        int fixed = (int) length(series, false) - run.least();
        int longest = most == ByteRule.UNBOUNDED ? run.most() : Math.min(run.most(), most - fixed);
        parts.set(
                parts.indexOf(run),
                new PatternNode.Repeated(run.body(), Math.max(run.least(), least - fixed), longest, true));
        return series;
    }

    /** Returns the length of the longest or the shortest match, up to {@link ByteRule#UNBOUNDED}. */
    private static long length(PatternNode node, boolean longest) {
        long length = 1;
        if (node instanceof PatternNode.Series series) {
            length = series.parts().stream()
                    .mapToLong(part -> length(part, longest))
                    .sum();
        } else if (node instanceof PatternNode.Either either) {
            length = either.options().stream()
                    .mapToLong(option -> length(option, longest))
                    .reduce(longest ? Math::max : Math::min)
                    .orElse(0);
        } else if (node instanceof PatternNode.Repeated repeated) {
            length = length(repeated.body(), longest) * (longest ? repeated.most() : repeated.least());
        }
        return Math.min(length, ByteRule.UNBOUNDED);
    }

    private static ByteRule rule(PatternNode node) {
        if (node instanceof PatternNode.OneOf one) {
            return character(one.set());
        }
        if (node instanceof PatternNode.Series series) {
            return ByteRule.series(
                    series.parts().stream().map(StringRules::rule).toList());
        }
        if (node instanceof PatternNode.Either either) {
            return ByteRule.choice(
                    either.options().stream().map(StringRules::rule).toList());
        }
        if (!(node instanceof PatternNode.Repeated repeated)) {
            throw new UnsupportedModelException("it looks ahead or behind, or has an anchor that is not at an end");
        }
        if (repeated.most() > 1 && repeated.body().canBeEmpty()) {
            throw new UnsupportedModelException("it repeats something that can be empty");
        }
        return rule(repeated.body()).repeated(repeated.least(), repeated.most());
    }

    /** Escapes of surrogates are left out, so that each turn of a repetition is one whole character. */
    private static ByteRule anyCharacter() {
        ByteRule hex = ByteRule.anyOf("0123456789abcdefABCDEF");
        ByteRule highByte = ByteRule.choice(
                ByteRule.series(ByteRule.anyOf("0123456789abcefABCEF"), hex),
                ByteRule.series(ByteRule.anyOf("dD"), ByteRule.range('0', '7')));
        ByteRule escape = ByteRule.choice(
                ByteRule.anyOf("\"\\/bfnrt"), ByteRule.series(ByteRule.literal("u"), highByte, hex, hex));
        return ByteRule.choice(utf8(UNESCAPED), ByteRule.series(ByteRule.literal("\\"), escape));
    }

    private static ByteRule character(CodePointSet set) {
        List<String> escapes = IntStream.rangeClosed(0, '\\')
                .filter(character -> set.contains(character) && !UNESCAPED.contains(character))
                .mapToObj(character -> JsonLiterals.escaped(Character.toString(character)))
                .toList();
        return ByteRule.choice(utf8(set.intersection(UNESCAPED)), JsonLiterals.anyOf(escapes));
    }

    private static ByteRule utf8(CodePointSet set) {
        return ByteRule.choice(
                blocks(set, 0, 0x00, 0x80, 0),
                blocks(set.intersection(CodePointSet.range(0x80, 0x7FF)), 0, 0xC0, 0x20, 1),
                blocks(set.intersection(CodePointSet.range(0x800, 0xFFFF)), 0, 0xE0, 0x10, 2),
                blocks(set.intersection(CodePointSet.range(0x10000, Character.MAX_CODE_POINT)), 0, 0xF0, 0x08, 3));
    }

    /** Returns the bytes that choose among blocks of code points from a start, each with the bytes that follow it. */
    private static ByteRule blocks(CodePointSet set, int start, int firstByte, int count, int bytesAfter) {
        int size = 1 << (BITS_PER_BYTE * bytesAfter);
        BitSet full = new BitSet();
        List<ByteRule> options = new ArrayList<>();
        for (int block = 0; block < count; block++) {
            int first = start + block * size;
            if (!set.isUniform(first, first + size - 1)) {
                ByteRule rest = blocks(set, first, 0x80, 1 << BITS_PER_BYTE, bytesAfter - 1);
                options.add(ByteRule.series(ByteRule.range(firstByte + block, firstByte + block), rest));
            } else if (set.contains(first)) {
                full.set(firstByte + block);
            }
        }
        List<ByteRule> whole = new ArrayList<>(List.of(ByteRule.oneOf(full)));
        whole.addAll(Collections.nCopies(bytesAfter, CONTINUATION));
        options.add(ByteRule.series(whole));
        return ByteRule.choice(options);
    }
}
