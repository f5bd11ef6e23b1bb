package dev.weft.text.internal.stage;

import dev.weft.pattern.CodePointSet;
import dev.weft.pattern.TextPattern;
import dev.weft.text.internal.unicode.CodePointMap;
import dev.weft.text.internal.unicode.UnicodeTables;

/** The normalisers that treat a character or a match at a time. */
public final class Normalisers {
    private static final CodePointSet IDEOGRAPHS = ranges(
            0x3400, 0x4DBF, 0x4E00, 0x9FFF, 0xF900, 0xFAFF, 0x20000, 0x2A6DF, 0x2A700, 0x2B81F, 0x2B920, 0x2CEAF,
            0x2F800, 0x2FA1F);

    /** The only character whose lower case is two: an i, and a dot above. */
    private static final int DOTTED_CAPITAL_I = 0x130;

    private static final int DOT_ABOVE = 0x307;

    private Normalisers() {}

    /** Returns BERT's normaliser. */
    public static TextNormaliser bert(boolean clean, boolean spaceIdeographs, boolean stripAccents, boolean lowercase) {
        TextNormaliser all = TextNormaliser.NONE;
        if (clean) {
            all = all.then(cleaning(UnicodeTables.set("bert-control"), UnicodeTables.SPACE));
        }
        if (spaceIdeographs) {
            all = all.then(Normalisers::spaceIdeographs);
        }
        if (stripAccents) {
            all = all.then(NormalForm.NFD).then(cleaning(UnicodeTables.set("bert-accent"), CodePointSet.EMPTY));
        }
        return lowercase ? all.then(lowercase()) : all;
    }

    /** Returns SentencePiece's cleaning for machine translation. */
    public static TextNormaliser nmt() {
        return cleaning(
                ranges(0x01, 0x08, 0x0B, 0x0B, 0x0E, 0x1F, 0x7F, 0x7F, 0x8F, 0x8F, 0x9F, 0x9F),
                ranges(
                        0x09, 0x0D, 0x1680, 0x1680, 0x200B, 0x200F, 0x2028, 0x2029, 0x2581, 0x2581, 0xFEFF, 0xFEFF,
                        0xFFFD, 0xFFFD));
    }

    /** Returns the normaliser that drops combining marks. */
    public static TextNormaliser stripMarks() {
        return cleaning(UnicodeTables.set("mark"), CodePointSet.EMPTY);
    }

    /** Returns the normaliser that lowers each character, whatever its neighbours. */
    public static TextNormaliser lowercase() {
        CodePointMap lower = UnicodeTables.mapping("lowercase");
        return text -> {
            AlignedText out = new AlignedText(text.length());
            for (int i = 0; i < text.length(); i++) {
                out.append(lower.get(text.at(i), text.at(i)), text.origin(i));
                if (text.at(i) == DOTTED_CAPITAL_I) {
                    out.append(DOT_ABOVE, text.origin(i));
                }
            }
            return out;
        };
    }

    /** Returns the normaliser that drops white space at the ends. */
    public static TextNormaliser strip(boolean left, boolean right) {
        return text -> {
            int from = 0;
            int to = text.length();
            while (left && from < to && UnicodeTables.SPACE.contains(text.at(from))) {
                from++;
            }
            while (right && from < to && UnicodeTables.SPACE.contains(text.at(to - 1))) {
                to--;
            }
            return text.slice(from, to);
        };
    }

    /** Returns the normaliser that puts a prefix before any text but the empty one. */
    public static TextNormaliser prepend(String prefix) {
        int[] inserted = prefix.codePoints().toArray();
        return text -> {
            AlignedText out = new AlignedText(inserted.length + text.length());
            if (text.length() > 0) {
                out.append(inserted, text.origin(0));
                out.append(text, 0, text.length());
            }
            return out;
        };
    }

    /** Returns the normaliser that replaces each match. */
    public static TextNormaliser replace(TextPattern pattern, String content) {
        int[] inserted = content.codePoints().toArray();
        return text -> {
            AlignedText out = new AlignedText(text.length());
            int[] copied = {0};
            pattern.findAll(text.codePoints(), 0, text.length(), (start, end) -> {
                out.append(text, copied[0], start);
                out.append(inserted, text.originBefore(end));
                copied[0] = end;
            });
            out.append(text, copied[0], text.length());
            return out;
        };
    }

    /** Returns the normaliser that spells each byte as a visible character. */
    public static TextNormaliser byteLevel() {
        return text -> {
            AlignedText out = new AlignedText(text.length());
            ByteAlphabet.spell(text, 0, text.length(), out);
            return out;
        };
    }

    private static TextNormaliser cleaning(CodePointSet dropped, CodePointSet blanked) {
        CodePointSet changed =
                dropped.union(blanked).intersection(CodePointSet.of(' ').complement());
        return text -> {
            if (!text.hasAny(changed)) {
                return text;
            }
            AlignedText out = new AlignedText(text.length());
            for (int i = 0; i < text.length(); i++) {
                if (!dropped.contains(text.at(i))) {
                    out.append(blanked.contains(text.at(i)) ? ' ' : text.at(i), text.origin(i));
                }
            }
            return out;
        };
    }

    private static AlignedText spaceIdeographs(AlignedText text) {
        if (!text.hasAny(IDEOGRAPHS)) {
            return text;
        }
        AlignedText out = new AlignedText(text.length());
        for (int i = 0; i < text.length(); i++) {
            if (IDEOGRAPHS.contains(text.at(i))) {
                out.append(new int[] {' ', text.at(i), ' '}, text.origin(i));
            } else {
                out.append(text.at(i), text.origin(i));
            }
        }
        return out;
    }

    private static CodePointSet ranges(int... firstAndLast) {
        CodePointSet set = CodePointSet.EMPTY;
        for (int i = 0; i < firstAndLast.length; i += 2) {
            set = set.union(CodePointSet.range(firstAndLast[i], firstAndLast[i + 1]));
        }
        return set;
    }
}
