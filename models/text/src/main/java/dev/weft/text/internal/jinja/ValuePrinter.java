package dev.weft.text.internal.jinja;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.weft.text.internal.jinja.TemplateValues.Dictionary;
import dev.weft.text.internal.jinja.TemplateValues.ListKind;
import dev.weft.text.internal.jinja.TemplateValues.None;
import dev.weft.text.internal.jinja.TemplateValues.Undefined;
import dev.weft.text.internal.jinja.TemplateValues.ValueList;
import dev.weft.text.internal.jinja.TracedText.TextBuilder;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes values as Python's {@code str} and {@code json.dumps} do. */
final class ValuePrinter {
    /** The options of {@code json.dumps}. Without an indent, a value is one line. */
    record JsonLayout(boolean asciiOnly, @Nullable String indent, String comma, String colon, boolean sorted) {}

    private static final int PLAIN_FROM_EXPONENT = -4;
    private static final int PLAIN_TO_EXPONENT = 15;

    private final Allowance allowance;
    private final TextBuilder out;
    private final @Nullable JsonLayout json;

    private ValuePrinter(Allowance allowance, @Nullable JsonLayout json) {
        this.allowance = allowance;
        this.out = new TextBuilder(allowance);
        this.json = json;
    }

    static TracedText str(Object value, Allowance allowance) {
        if (value instanceof TracedText text) {
            return text;
        }
        return value instanceof Undefined ? TracedText.trusted("") : new ValuePrinter(allowance, null).print(value);
    }

    static TracedText json(Object value, JsonLayout layout, Allowance allowance) {
        return new ValuePrinter(allowance, layout).print(value);
    }

    private TracedText print(Object value) {
        write(value, "\n");
        return out.build();
    }

    private void write(Object value, String newline) {
        allowance.enter();
        if (value instanceof TracedText text) {
            writeString(text);
        } else if (value instanceof ValueList list) {
            boolean tuple = json == null && list.kind() == ListKind.TUPLE;
            out.add(tuple ? "(" : "[");
            writeMembers(list.items(), null, newline);
            out.add(!tuple ? "]" : list.items().size() == 1 ? ",)" : ")");
        } else if (value instanceof Dictionary dictionary) {
            List<Object> keys = TemplateValues.items(dictionary, allowance);
            if (json != null && json.sorted) {
                keys.sort(new ValueComparison(allowance));
            }
            out.add("{");
            writeMembers(keys, dictionary.entries(), newline);
            out.add("}");
        } else {
            out.add(scalar(value));
        }
        allowance.leave();
    }

    /** Writes the elements of a list, or the keys of a dictionary with their values. */
    private void writeMembers(List<Object> items, @Nullable Map<Object, Object> values, String newline) {
        String indent = json == null ? null : json.indent;
        String inner = indent == null ? "" : newline + indent;
        String separator = "";
        for (Object item : items) {
            out.add(separator).add(inner);
            separator = json == null ? ", " : json.comma;
            if (values == null) {
                write(item, inner);
            } else {
                write(json == null || item instanceof TracedText ? item : TracedText.trusted(scalar(item)), inner);
                out.add(json == null ? ": " : json.colon);
                write(Objects.requireNonNull(values.get(item)), inner);
            }
        }
        out.add(indent == null || items.isEmpty() ? "" : newline);
    }

    private String scalar(Object value) {
        if (value instanceof Double real) {
            return decimal(real);
        }
        if (value instanceof Boolean truth && json == null) {
            return truth ? "True" : "False";
        }
        if (TemplateValues.isWhole(value)) {
            return value.toString();
        }
        if (value == None.NONE) {
            return json == null ? "None" : "null";
        }
        if (value instanceof Undefined && json == null) {
            return "Undefined";
        }
        throw TemplateValues.wrongType(value, "something to print");
    }

    private String decimal(double value) {
        if (Double.isNaN(value) || Double.isInfinite(value)) {
            return json != null ? Double.toString(value) : Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
        }
        if (value == 0) {
            return Double.toString(value);
        }
        // Before JDK 19, Double.toString may give more digits than are needed.
        BigDecimal digits = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        if (exponent >= PLAIN_FROM_EXPONENT && exponent <= PLAIN_TO_EXPONENT) {
            return digits.setScale(Math.max(1, digits.scale())).toPlainString();
        }
        return digits.movePointLeft(exponent).stripTrailingZeros().toPlainString()
                + String.format(Locale.ROOT, "e%+03d", exponent);
    }

    private void writeString(TracedText text) {
        boolean doubleQuotes = json != null
                || (text.toString().contains("'") && !text.toString().contains("\""));
        String quote = doubleQuotes ? "\"" : "'";
        out.add(quote).add(text, character -> escaped(character, quote)).add(quote);
    }

    private String escaped(int character, String quote) {
        int named = (json == null ? "\\\n\r\t" : "\\\n\r\t\b\f").indexOf(character);
        if (named >= 0 || character == quote.charAt(0)) {
            return "\\" + (named >= 0 ? "\\nrtbf".charAt(named) : quote.charAt(0));
        }
        String plain = Character.toString(character);
        if (json == null ? isPrintable(character) : character >= ' ' && !(json.asciiOnly && character > '~')) {
            return plain;
        }
        HexFormat hex = HexFormat.of();
        if (json == null && character <= 0xFF) {
            return "\\x" + hex.toHexDigits((byte) character);
        }
        if (json == null && plain.length() > 1) {
            return "\\U" + hex.toHexDigits(character);
        }
        String first = "\\u" + hex.toHexDigits(plain.charAt(0));
        return plain.length() == 1 ? first : first + "\\u" + hex.toHexDigits(plain.charAt(1));
    }

    private static boolean isPrintable(int character) {
        return switch (Character.getType(character)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.PRIVATE_USE,
                    Character.UNASSIGNED -> false;
            default -> character == ' ' || !Character.isSpaceChar(character);
        };
    }
}
