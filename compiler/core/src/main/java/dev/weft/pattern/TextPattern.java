package dev.weft.pattern;

import java.util.Arrays;

/** Something to find in a text of code points. */
@FunctionalInterface
public interface TextPattern {
    /** Receives matches. */
    @FunctionalInterface
    interface Matches {
        /** Takes the range of one match. */
        void add(int start, int end);
    }

    /** Reports the matches within a range, from left to right and without overlap. Nothing outside the range counts. */
    void findAll(int[] text, int from, int to, Matches matches);

    /** Returns the pattern of a regular expression whose first match counts, as in Perl, or refuses what it does not cover. */
    static TextPattern regex(String source, RegexDialect dialect) {
        PatternProgram program = new PatternProgram(source, dialect);
        return (text, from, to, matches) -> new PatternSearch(program, text, from, to).findAll(matches);
    }

    /** Returns the pattern that matches each member of a set by itself. */
    static TextPattern anyOf(CodePointSet set) {
        return (text, from, to, matches) -> {
            for (int at = from; at < to; at++) {
                if (set.contains(text[at])) {
                    matches.add(at, at + 1);
                }
            }
        };
    }

    /** Returns the pattern that matches a string. */
    static TextPattern literal(String string) {
        int[] wanted = string.codePoints().toArray();
        if (wanted.length == 0) {
            return (text, from, to, matches) -> {
                for (int at = from; at <= to && from < to; at++) {
                    matches.add(at, at);
                }
            };
        }
        return (text, from, to, matches) -> {
            int at = from;
            while (at + wanted.length <= to) {
                if (text[at] == wanted[0] && Arrays.equals(text, at, at + wanted.length, wanted, 0, wanted.length)) {
                    matches.add(at, at + wanted.length);
                    at += wanted.length;
                } else {
                    at++;
                }
            }
        };
    }
}
