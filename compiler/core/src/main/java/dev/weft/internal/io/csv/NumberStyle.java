package dev.weft.internal.io.csv;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A way of writing numbers: a decimal mark, and the other mark, a space or an apostrophe between thousands. */
public enum NumberStyle {
    DECIMAL_POINT('.', ','),
    DECIMAL_COMMA(',', '.');

    private static final int MAX_LENGTH = 1100;
    private static final int MAX_EXPONENT_DIGITS = 4;
    private static final String NEUTRAL_GROUP_MARKS = " \u00a0\u202f\u2009'\u2019";

    private static final Map<String, String> WORDS = Map.of(
            "nan", "NaN", "inf", "Infinity", "infinity", "Infinity", "\u221e", "Infinity", "true", "1", "false", "0");

    private final char decimalMark;
    private final char groupMark;

    NumberStyle(char decimalMark, char groupMark) {
        this.decimalMark = decimalMark;
        this.groupMark = groupMark;
    }

    /** Tells whether the cell is a number in either style. */
    public static boolean isNumber(String cell) {
        return DECIMAL_POINT.normalise(cell) != null || DECIMAL_COMMA.normalise(cell) != null;
    }

    /** Returns the number as Java writes it, or null if the cell is not a number in this style. */
    public @Nullable String normalise(String cell) {
        if (cell.isEmpty() || cell.length() > MAX_LENGTH) {
            return null;
        }
        if (isPlain(cell)) {
            return decimalMark == '.' ? cell : cell.replace(decimalMark, '.');
        }
        boolean negative = cell.charAt(0) == '-' || cell.charAt(0) == '\u2212';
        int start = negative || cell.charAt(0) == '+' ? 1 : 0;
        StringBuilder plain = new StringBuilder(negative ? "-" : "");
        int at = copyWholePart(cell, start, plain);
        boolean hasDigits = at > start;
        if (at < cell.length() && cell.charAt(at) == decimalMark) {
            int end = copyDigits(cell, at + 1, plain.append('.'));
            // "1," is more likely a value with a stray separator than a number.
            hasDigits = end > at + 1 || (hasDigits && this == DECIMAL_POINT);
            at = end;
        }
        if (!hasDigits) {
            String word = WORDS.get(cell.substring(start).toLowerCase(Locale.ROOT));
            return word != null && negative ? "-" + word : word;
        }
        return copyExponent(cell, at, plain) == cell.length() ? plain.toString() : null;
    }

    /** Most cells are digits with at most a minus and a decimal mark, and need no rewriting. */
    private boolean isPlain(String cell) {
        int start = cell.charAt(0) == '-' ? 1 : 0;
        int mark = skipDigits(cell, start);
        if (mark == start || mark == cell.length()) {
            return mark > start;
        }
        return cell.charAt(mark) == decimalMark
                && mark + 1 < cell.length()
                && skipDigits(cell, mark + 1) == cell.length();
    }

    private int copyWholePart(String cell, int start, StringBuilder plain) {
        int at = copyDigits(cell, start, plain);
        if (at == start || at - start > 3 || cell.charAt(start) == '0' || at == cell.length()) {
            return at;
        }
        char mark = cell.charAt(at);
        if (mark != groupMark && NEUTRAL_GROUP_MARKS.indexOf(mark) < 0) {
            return at;
        }
        while (at < cell.length() && cell.charAt(at) == mark && isGroup(cell, at + 1)) {
            at = copyDigits(cell, at + 1, plain);
        }
        return at;
    }

    /** Nobody groups thousands before an exponent, so 1.234e5 has a decimal point. */
    private static boolean isGroup(String cell, int start) {
        int end = skipDigits(cell, start);
        return end - start == 3 && !isExponentMark(cell, end);
    }

    private static int copyExponent(String cell, int start, StringBuilder plain) {
        if (!isExponentMark(cell, start)) {
            return start;
        }
        int digits = cell.startsWith("-", start + 1) || cell.startsWith("+", start + 1) ? start + 2 : start + 1;
        int end = skipDigits(cell, digits);
        plain.append(cell, start, end);
        return end > digits && end - digits <= MAX_EXPONENT_DIGITS ? end : start;
    }

    private static boolean isExponentMark(String cell, int at) {
        return at < cell.length() && (cell.charAt(at) == 'e' || cell.charAt(at) == 'E');
    }

    private static int copyDigits(String cell, int start, StringBuilder plain) {
        int end = skipDigits(cell, start);
        plain.append(cell, start, end);
        return end;
    }

    private static int skipDigits(String cell, int start) {
        int at = start;
        while (at < cell.length() && cell.charAt(at) >= '0' && cell.charAt(at) <= '9') {
            at++;
        }
        return at;
    }
}
