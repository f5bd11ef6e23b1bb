package dev.weft.cli.internal.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** Numbers as people read them, the same in every locale. */
public final class Quantities {
    private static final List<String> PREFIXES = List.of("", "k", "M", "G", "T", "P", "E");

    private Quantities() {}

    /** Returns three significant digits and a decimal prefix, as in {@code 90.4 MB}. */
    public static String scaled(long amount, String unit) {
        BigDecimal rounded = BigDecimal.valueOf(amount).round(new MathContext(3));
        int thousands = (rounded.precision() - rounded.scale() - 1) / 3;
        return rounded.movePointLeft(3 * thousands).toPlainString() + " " + PREFIXES.get(thousands) + unit;
    }

    /** Returns nanoseconds as milliseconds, to four significant digits. */
    public static BigDecimal millis(long nanos) {
        BigDecimal millis = BigDecimal.valueOf(nanos, 6).round(new MathContext(4));
        return millis.setScale(Math.max(0, millis.scale()));
    }

    public static String fixed(double value, int decimals) {
        return String.format(Locale.ROOT, "%." + decimals + "f", value);
    }

    /** Returns the count and the noun, with an s unless there is one. */
    public static String count(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
