package dev.weft.text.internal.unicode;

import dev.weft.pattern.CodePointSet;
import java.util.Arrays;

/** Finds the ends of extended grapheme clusters, by the rules of Unicode's annex 29. */
public final class Graphemes {
    private static final CodePointSet CONTROL = UnicodeTables.set("grapheme-control");
    private static final CodePointSet EXTEND = UnicodeTables.set("grapheme-extend");
    private static final CodePointSet ATTACHED = EXTEND.union(UnicodeTables.set("grapheme-spacing"));
    private static final CodePointSet PREPEND = UnicodeTables.set("grapheme-prepend");
    private static final CodePointSet PICTOGRAPHIC = UnicodeTables.set("pictographic");
    private static final CodePointSet CONSONANT = UnicodeTables.set("indic-consonant");
    private static final CodePointSet LINKER = UnicodeTables.set("indic-linker");
    private static final CodePointSet WITHIN_CONJUNCT = LINKER.union(UnicodeTables.set("indic-extend"));
    private static final CodePointSet REGIONAL_INDICATOR = CodePointSet.range(0x1F1E6, 0x1F1FF);

    private static final CodePointSet LEAD = UnicodeTables.set("hangul-l");
    private static final CodePointSet VOWEL = UnicodeTables.set("hangul-v");
    private static final CodePointSet TAIL = UnicodeTables.set("hangul-t");
    private static final CodePointSet OPEN_SYLLABLE = VOWEL.union(UnicodeTables.set("hangul-lv"));
    private static final CodePointSet SYLLABLE = OPEN_SYLLABLE.union(UnicodeTables.set("hangul-lvt"));

    private static final int JOINER = 0x200D;

    /** No two code points below this belong together, other than CR and LF. */
    private static final int FIRST_MARK = 0x300;

    private Graphemes() {}

    /** Returns the end of the cluster that starts at {@code start}. */
    public static int end(int[] text, int start, int limit) {
        int end = start + 1;
        while (end < limit && continues(text, start, end)) {
            end++;
        }
        return end;
    }

    private static boolean continues(int[] text, int start, int at) {
        int last = text[at - 1];
        int next = text[at];
        if (Math.max(last, next) < FIRST_MARK || CONTROL.contains(last) || CONTROL.contains(next)) {
            return last == '\r' && next == '\n';
        }
        if (ATTACHED.contains(next) || PREPEND.contains(last)) {
            return true;
        }
        if (REGIONAL_INDICATOR.contains(next)) {
            return REGIONAL_INDICATOR.contains(last) && (at - 2 < start || !REGIONAL_INDICATOR.contains(text[at - 2]));
        }
        if (last == JOINER && PICTOGRAPHIC.contains(next)) {
            int base = before(text, start, at - 1, EXTEND);
            return base >= start && PICTOGRAPHIC.contains(text[base]);
        }
        if (CONSONANT.contains(next)) {
            int base = before(text, start, at, WITHIN_CONJUNCT);
            return base >= start
                    && CONSONANT.contains(text[base])
                    && Arrays.stream(text, base, at).anyMatch(LINKER::contains);
        }
        return continuesSyllable(last, next);
    }

    private static boolean continuesSyllable(int last, int next) {
        if (TAIL.contains(next)) {
            return SYLLABLE.contains(last) || TAIL.contains(last);
        }
        if (LEAD.contains(last)) {
            return LEAD.contains(next) || SYLLABLE.contains(next);
        }
        return VOWEL.contains(next) && OPEN_SYLLABLE.contains(last);
    }

    /** Returns the last index before {@code at} whose code point is not one to skip, or one before the start. */
    private static int before(int[] text, int start, int at, CodePointSet skipped) {
        int index = at - 1;
        while (index >= start && skipped.contains(text[index])) {
            index--;
        }
        return index;
    }
}
