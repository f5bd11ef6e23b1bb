package dev.weft.internal.array;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/** Gives some floats one notation and one width, with the fewest digits that identify each, up to eight decimals. */
final class FloatColumn {
    private static final int MAX_DECIMALS = 8;

    private record Digits(String whole, String fraction, int exponent) {}

    private final DType dtype;
    private final String plus;
    private final boolean scientific;
    private final int wholeWidth;
    private final int fractionWidth;
    private final int exponentWidth;

    FloatColumn(DType dtype, double[] values, boolean plusSign) {
        this.dtype = dtype;
        plus = plusSign ? "+" : "";
        scientific = needsExponent(dtype, values);
        List<Digits> finite = Arrays.stream(values)
                .filter(Double::isFinite)
                .mapToObj(v -> digits(v, 0))
                .toList();
        fractionWidth =
                finite.stream().mapToInt(d -> d.fraction().length()).max().orElse(0);
        exponentWidth = finite.stream().anyMatch(d -> Math.abs(d.exponent()) > 99) ? 3 : 2;
        int widestWord = Arrays.stream(values)
                .filter(value -> !Double.isFinite(value))
                .mapToInt(value -> word(value, plus).length())
                .max()
                .orElse(0);
        int widestWhole =
                finite.stream().mapToInt(d -> d.whole().length()).max().orElse(0);
        wholeWidth = Math.max(widestWhole, widestWord - tailWidth());
    }

    /** Writes one number with all the digits that identify it, and without a point if it needs none. */
    static String alone(DType dtype, double value) {
        if (!Double.isFinite(value)) {
            return word(value, "");
        }
        double size = Math.abs(value);
        BigDecimal decimal = shortest(dtype, new BigDecimal(size), 1).stripTrailingZeros();
        String sign = Math.copySign(1.0, value) < 0 ? "-" : "";
        if (size == 0 || (size >= 1e-4 && size < (dtype == DType.F64 ? 1e16 : tooLarge(dtype)))) {
            return sign + decimal.toPlainString();
        }
        int exponent = decimal.precision() - decimal.scale() - 1;
        return sign
                + decimal.movePointLeft(exponent).stripTrailingZeros().toPlainString()
                + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    static String padLeft(String text, int width) {
        return " ".repeat(Math.max(0, width - text.length())) + text;
    }

    String format(double value) {
        if (!Double.isFinite(value)) {
            return padLeft(word(value, plus), wholeWidth + tailWidth());
        }
        Digits digits = digits(value, scientific ? fractionWidth : 0);
        String head = padLeft(digits.whole(), wholeWidth) + ".";
        String fraction = digits.fraction()
                + " ".repeat(Math.max(0, fractionWidth - digits.fraction().length()));
        if (!scientific) {
            return head + fraction;
        }
        String exponent = padLeft(Integer.toString(Math.abs(digits.exponent())), exponentWidth);
        return head + (fraction + (digits.exponent() < 0 ? "e-" : "e+") + exponent).replace(' ', '0');
    }

    private int tailWidth() {
        return 1 + fractionWidth + (scientific ? 2 + exponentWidth : 0);
    }

    private static String word(double value, String plus) {
        return Double.isNaN(value) ? plus + "nan" : value < 0 ? "-inf" : plus + "inf";
    }

    private Digits digits(double value, int minDecimals) {
        BigDecimal exact = new BigDecimal(Math.abs(value));
        BigDecimal decimal = shortest(dtype, exact, minDecimals + 1);
        if ((scientific ? decimal.precision() - 1 : decimal.scale()) > MAX_DECIMALS) {
            decimal = scientific
                    ? exact.round(new MathContext(MAX_DECIMALS + 1, RoundingMode.HALF_EVEN))
                    : exact.setScale(MAX_DECIMALS, RoundingMode.HALF_EVEN);
        }
        int exponent = scientific && value != 0 ? decimal.precision() - decimal.scale() - 1 : 0;
        String plain = decimal.movePointLeft(exponent).stripTrailingZeros().toPlainString();
        String[] parts = plain.split("\\.", -1);
        String sign = Math.copySign(1.0, value) < 0 ? "-" : plus;
        return new Digits(sign + parts[0], parts.length > 1 ? parts[1] : "", exponent);
    }

    /** Returns the shortest decimal, of at least the given length, that reads back as the same float. */
    private static BigDecimal shortest(DType dtype, BigDecimal exact, int minDigits) {
        for (int length = minDigits; ; length++) {
            // Above a power of two floats lie twice as far apart, so rounding up may work where the nearest fails.
            for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
                BigDecimal candidate = exact.round(new MathContext(length, mode));
                if (rounded(dtype, candidate.doubleValue()) == exact.doubleValue()) {
                    return candidate;
                }
            }
        }
    }

    private static boolean needsExponent(DType dtype, double[] values) {
        DoubleSummaryStatistics sizes = Arrays.stream(values)
                .filter(value -> Double.isFinite(value) && value != 0)
                .map(Math::abs)
                .summaryStatistics();
        return sizes.getCount() > 0
                && (sizes.getMax() >= tooLarge(dtype)
                        || sizes.getMin() < rounded(dtype, 1e-4)
                        || rounded(dtype, sizes.getMax() / sizes.getMin()) > 1e3);
    }

    private static double tooLarge(DType dtype) {
        return dtype.isHalf() ? 1e3 : dtype == DType.F32 ? 1e6 : 1e8;
    }

    private static double rounded(DType dtype, double value) {
        return NdArray.scalar(dtype, value).getDouble(0);
    }
}
