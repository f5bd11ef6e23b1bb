package dev.weft.internal.host;

import dev.weft.array.DType;
import dev.weft.array.NdArray;
import dev.weft.error.BadRequestException;
import dev.weft.internal.array.Elements;
import dev.weft.internal.io.JsonValue;
import dev.weft.internal.io.Text;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Converts between numbers and text, as ONNX Runtime spells them. */
final class TextCasts {
    private static final MathContext DIGITS = new MathContext(8, RoundingMode.HALF_EVEN);
    private static final int LEAST_PLAIN_EXPONENT = -4;
    private static final Pattern WHOLE = Pattern.compile("[+-]?\\d{1,20}");
    private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)(e[+-]?\\d++)?");

    private TextCasts() {}

    static HostOperation parse(JsonValue settings) {
        DType type = settings.get("dtype").asEnum(DType.class);
        return (operands, lexicon) -> {
            NdArray codes = operands.get(0);
            NdArray numbers = NdArray.zeros(type, codes.shape());
            for (int i = 0; i < codes.size(); i++) {
                String text = lexicon.text(codes.getLong(i)).strip();
                if (type.isInteger() && WHOLE.matcher(text).matches()) {
                    Elements.setLong(type, numbers.data(), i, new BigDecimal(text).longValue());
                } else {
                    Elements.setDouble(type, numbers.data(), i, number(text));
                }
            }
            return List.of(numbers);
        };
    }

    private static double number(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        return switch (lower) {
            case "nan" -> Double.NaN;
            case "inf", "+inf", "infinity" -> Double.POSITIVE_INFINITY;
            case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
            default -> {
                if (!DECIMAL.matcher(lower).matches()) {
                    throw new BadRequestException(Text.quote(text) + " is not a number");
                }
                yield Double.parseDouble(lower);
            }
        };
    }

    static List<NdArray> format(List<NdArray> operands, Lexicon lexicon) {
        NdArray numbers = operands.get(0);
        long[] codes = new long[(int) numbers.size()];
        Arrays.setAll(codes, i -> lexicon.code(spelling(numbers, i)));
        return List.of(NdArray.of(codes, numbers.shape()));
    }

    private static String spelling(NdArray numbers, int position) {
        if (!numbers.dtype().isFloat()) {
            long whole = numbers.getLong(position);
            return numbers.dtype() == DType.U64 ? Long.toUnsignedString(whole) : Long.toString(whole);
        }
        double value = numbers.getDouble(position);
        String sign = Math.copySign(1, value) < 0 ? "-" : "";
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "NaN" : sign + "INF";
        }
        // C's %.8g, which unlike Java's drops trailing zeros.
        BigDecimal rounded = new BigDecimal(Math.abs(value), DIGITS).stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        return exponent >= LEAST_PLAIN_EXPONENT && exponent < DIGITS.getPrecision()
                ? sign + rounded.toPlainString()
                : sign
                        + rounded.movePointLeft(exponent).toPlainString()
                        + String.format(Locale.ROOT, "e%+03d", exponent);
    }
}
