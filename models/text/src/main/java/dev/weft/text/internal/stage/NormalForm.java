package dev.weft.text.internal.stage;

import dev.weft.pattern.CodePointSet;
import dev.weft.text.internal.unicode.CodePointMap;
import dev.weft.text.internal.unicode.UnicodeTables;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Comparator;

/**
 * Unicode's four normal forms. The JDK supplies the mappings, which never change once a character is assigned. The
 * tables say which characters Hugging Face knows to have one.
 */
public enum NormalForm implements TextNormaliser {
    NFD(false, false),
    NFKD(true, false),
    NFC(false, true),
    NFKC(true, true);

    private static final CodePointSet CANONICAL = UnicodeTables.set("decomposes");
    private static final CodePointSet COMPATIBLE = UnicodeTables.set("decomposes-compatibly");
    private static final CodePointSet COMPOSES_BACKWARDS = UnicodeTables.set("composes-backwards");
    private static final CodePointMap CLASSES = UnicodeTables.mapping("combining-class");
    private static final CodePointSet BEYOND_ASCII = CodePointSet.range(0, 0x7F).complement();

    private final boolean compatibly;
    private final boolean composed;

    NormalForm(boolean compatibly, boolean composed) {
        this.compatibly = compatibly;
        this.composed = composed;
    }

    @Override
    public AlignedText normalise(AlignedText text) {
        if (!text.hasAny(BEYOND_ASCII)) {
            return text;
        }
        TextEdits parts = decompose(text);
        orderMarks(parts);
        return (composed ? compose(parts) : parts).applyTo(text);
    }

    private TextEdits decompose(AlignedText text) {
        CodePointSet decomposable = compatibly ? COMPATIBLE : CANONICAL;
        Normalizer.Form form = compatibly ? Normalizer.Form.NFKD : Normalizer.Form.NFD;
        TextEdits parts = new TextEdits(text.length());
        for (int i = 0; i < text.length(); i++) {
            if (!decomposable.contains(text.at(i))) {
                parts.add(text.at(i), 1);
                continue;
            }
            String expansion = Normalizer.normalize(Character.toString(text.at(i)), form);
            for (int at = 0; at < expansion.length(); at = expansion.offsetByCodePoints(at, 1)) {
                parts.add(expansion.codePointAt(at), at == 0 ? 1 : 0);
            }
        }
        return parts;
    }

    /** Sorts each run of marks by combining class, keeping the order within a class. */
    private static void orderMarks(TextEdits parts) {
        for (int start = 0, end = 0; start < parts.length(); start = ++end) {
            while (end < parts.length() && classOf(parts.codePoint(end)) != 0) {
                end++;
            }
            if (end - start > 1) {
                int[][] marks = new int[end - start][];
                for (int i = start; i < end; i++) {
                    marks[i - start] = new int[] {parts.codePoint(i), parts.used(i)};
                }
                Arrays.sort(marks, Comparator.comparingInt(mark -> classOf(mark[0])));
                for (int i = start; i < end; i++) {
                    parts.set(i, marks[i - start][0], marks[i - start][1]);
                }
            }
        }
    }

    private static TextEdits compose(TextEdits parts) {
        TextEdits out = new TextEdits(parts.length());
        int starter = -1;
        int highestClassBetween = -1;
        for (int i = 0; i < parts.length(); i++) {
            int part = parts.codePoint(i);
            int partClass = classOf(part);
            int whole = starter >= 0 && highestClassBetween < partClass ? composite(out.codePoint(starter), part) : -1;
            if (whole >= 0) {
                out.set(starter, whole, out.used(starter) + parts.used(i));
                continue;
            }
            starter = partClass == 0 ? out.length() : starter;
            highestClassBetween = partClass == 0 ? -1 : partClass;
            out.add(part, parts.used(i));
        }
        return out;
    }

    /** Returns the one character that two make, or -1. */
    private static int composite(int first, int second) {
        if (!COMPOSES_BACKWARDS.contains(second)) {
            return -1;
        }
        String whole = Normalizer.normalize(new String(new int[] {first, second}, 0, 2), Normalizer.Form.NFC);
        int result = whole.codePointAt(0);
        return whole.length() == Character.charCount(result) && CANONICAL.contains(result) ? result : -1;
    }

    private static int classOf(int codePoint) {
        return CLASSES.get(codePoint, 0);
    }
}
