package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TracedText.TextBuilder;
import java.time.LocalDateTime;
import java.util.List;

/** Python's formats for strings and dates, without widths or precisions. */
final class TextFormatting {
    private static final List<String> HTML_ENTITIES = List.of("&amp;", "&lt;", "&gt;", "&#34;", "&#39;");

    private TextFormatting() {}

    /** Fills in {@code %s} and {@code %d}. */
    static TracedText percent(TracedText format, List<Object> values, Allowance allowance) {
        TextBuilder out = new TextBuilder(allowance);
        String source = format.toString();
        int done = 0;
        int used = 0;
        for (int at = source.indexOf('%'); at >= 0; at = source.indexOf('%', done)) {
            out.add(format.part(done, at, allowance));
            done = Math.min(at + 2, source.length());
            String field = source.substring(at, done);
            switch (field) {
                case "%%" -> out.add(format.part(at, at + 1, allowance));
                case "%s" -> out.add(ValuePrinter.str(value(values, used++), allowance));
                case "%d" -> out.add(Long.toString(TemplateValues.whole(value(values, used++))));
                default -> throw TemplateFault.unsupported("the format " + field);
            }
        }
        return out.add(format.part(done, source.length(), allowance)).build();
    }

    /** Fills in fields such as <code>{}</code>, <code>{0}</code> and <code>{name}</code>. */
    static TracedText braces(TracedText format, CallArguments values, Allowance allowance) {
        TextBuilder out = new TextBuilder(allowance);
        String source = format.toString();
        int used = 0;
        for (int at = 0; at < source.length(); at++) {
            boolean doubled = source.startsWith("{{", at) || source.startsWith("}}", at);
            if (doubled || source.charAt(at) != '{') {
                out.add(format.part(at, at + 1, allowance));
                at += doubled ? 1 : 0;
                continue;
            }
            int end = source.indexOf('}', at);
            String field = source.substring(at + 1, end < 0 ? source.length() : end);
            if (end < 0 || !field.matches("\\d{0,9}|[A-Za-z_]\\w*")) {
                throw TemplateFault.unsupported("the format {" + field + "}");
            }
            Object value = field.isEmpty() || Character.isDigit(field.charAt(0))
                    ? value(values.positional(), field.isEmpty() ? used++ : Integer.parseInt(field))
                    : values.required(Integer.MAX_VALUE, field);
            out.add(ValuePrinter.str(value, allowance));
            at = end;
        }
        return out.build();
    }

    private static Object value(List<Object> values, int index) {
        if (index >= values.size()) {
            throw new TemplateFault("a format has more fields than values");
        }
        return values.get(index);
    }

    static TracedText escapedForHtml(TracedText text, Allowance allowance) {
        return text.isMarkup()
                ? text
                : new TextBuilder(allowance)
                        .add(text, TextFormatting::entity)
                        .build()
                        .asMarkup();
    }

    private static String entity(int character) {
        int index = "&<>\"'".indexOf(character);
        return index < 0 ? Character.toString(character) : HTML_ENTITIES.get(index);
    }

    /** Does what {@code strftime} does in the C locale. It needs no locale's data, which is slow to load. */
    static TracedText date(TracedText format, LocalDateTime time, Allowance allowance) {
        String source = format.toString();
        allowance.spend((long) Allowance.OBJECT * source.length());
        StringBuilder out = new StringBuilder();
        for (int at = 0; at < source.length(); at++) {
            if (source.charAt(at) != '%' || at + 1 == source.length()) {
                out.append(source.charAt(at));
                continue;
            }
            boolean unpadded = source.charAt(++at) == '-' && at + 1 < source.length();
            String field = dateField(source.charAt(unpadded ? ++at : at), time);
            out.append(unpadded && field.startsWith("0") ? field.substring(1) : field);
        }
        return format.changedTo(out.toString(), allowance);
    }

    private static String dateField(char letter, LocalDateTime time) {
        return switch (letter) {
            case 'Y' -> Integer.toString(time.getYear());
            case 'y' -> twoDigits(time.getYear() % 100);
            case 'm' -> twoDigits(time.getMonthValue());
            case 'd' -> twoDigits(time.getDayOfMonth());
            case 'H' -> twoDigits(time.getHour());
            case 'I' -> twoDigits((time.getHour() + 11) % 12 + 1);
            case 'M' -> twoDigits(time.getMinute());
            case 'S' -> twoDigits(time.getSecond());
            case 'p' -> time.getHour() < 12 ? "AM" : "PM";
            case 'B' -> TextMethods.capitalised(time.getMonth().name());
            case 'b' -> dateField('B', time).substring(0, 3);
            case 'A' -> TextMethods.capitalised(time.getDayOfWeek().name());
            case 'a' -> dateField('A', time).substring(0, 3);
            case 'F' -> time.toLocalDate().toString();
            case '%' -> "%";
            default -> throw TemplateFault.unsupported("the date format %" + letter);
        };
    }

    private static String twoDigits(int number) {
        return (number < 10 ? "0" : "") + number;
    }
}
