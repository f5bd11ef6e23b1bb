package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateValues.ListKind;
import dev.weft.text.internal.jinja.TemplateValues.None;
import dev.weft.text.internal.jinja.TemplateValues.Undefined;
import dev.weft.text.internal.jinja.TemplateValues.ValueList;
import dev.weft.text.internal.jinja.TracedText.TextBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One use of a filter, as in {@code x | trim}. */
final class TemplateFilter {
    private static final TracedText EMPTY = TracedText.trusted("");

    private final Object value;
    private final CallArguments arguments;
    private final Allowance allowance;

    private TemplateFilter(Object value, CallArguments arguments, Allowance allowance) {
        this.value = value;
        this.arguments = arguments;
        this.allowance = allowance;
    }

    static Object apply(String name, Object value, CallArguments arguments, Allowance allowance) {
        allowance.enter();
        Object result = new TemplateFilter(value, arguments, allowance).apply(name);
        allowance.leave();
        return arguments.finish(name, result);
    }

    private Object apply(String name) {
        return switch (name) {
            case "default", "d" -> orDefault(arguments.get(0, "default_value", EMPTY), arguments.flag(1, "boolean"));
            case "length", "count" -> length();
            case "string" -> text();
            case "safe" -> text().asMarkup();
            case "escape", "e" -> TextFormatting.escapedForHtml(text(), allowance);
            case "trim" -> methods().call("strip", arguments);
            case "lower", "upper", "capitalize", "replace" -> methods().call(name, arguments);
            case "title" ->
                methods().titled(character -> TextMethods.isSpace(character) || "-({[<".indexOf(character) >= 0);
            case "format" -> TextFormatting.percent(text(), arguments.positional(), allowance);
            case "indent" -> indent();
            case "tojson" -> ValuePrinter.json(value, jsonLayout(), allowance);
            case "int" -> toWhole(arguments.get(0, "default", 0L));
            case "float" -> toReal(arguments.get(0, "default", 0.0));
            case "abs" -> TemplateArithmetic.apply("*", value, TemplateValues.number(value) < 0 ? -1L : 1L, allowance);
            case "list" -> ValueList.of(items());
            case "first", "last" -> end(items(), name.equals("last"));
            case "reverse" -> reverse();
            case "join" ->
                new TextMethods(ValuePrinter.str(arguments.get(0, "d", EMPTY), allowance), allowance)
                        .join(attributes(arguments.optional(1, "attribute")));
            case "sum" -> sum(attributes(arguments.optional(0, "attribute")), arguments.get(1, "start", 0L));
            case "items" -> generator(value instanceof Undefined ? List.of() : TemplateMembers.pairs(value, allowance));
            case "dictsort" -> sortEntries();
            case "sort" -> sorted(items(), order(1, arguments.optional(2, "attribute")), arguments.flag(0, "reverse"));
            case "min", "max" ->
                end(
                        sorted(items(), order(0, arguments.optional(1, "attribute")), name.equals("max"))
                                .items(),
                        false);
            case "unique" -> unique(arguments.flag(0, "case_sensitive"), arguments.optional(1, "attribute"));
            case "map" -> map();
            case "select", "reject" -> select(None.NONE, 0, name.equals("select"));
            case "selectattr", "rejectattr" -> select(arguments.required(0, "attribute"), 1, name.equals("selectattr"));
            default -> throw TemplateFault.unsupported("the filter '" + name + "'");
        };
    }

    private TracedText text() {
        return ValuePrinter.str(value, allowance);
    }

    private TextMethods methods() {
        return new TextMethods(text(), allowance);
    }

    private List<Object> items() {
        return TemplateValues.items(value, allowance);
    }

    private static ValueList generator(List<Object> items) {
        return new ValueList(items, ListKind.GENERATOR);
    }

    private Object orDefault(Object fallback, boolean alsoIfFalse) {
        return value instanceof Undefined || (alsoIfFalse && !TemplateValues.isTrue(value)) ? fallback : value;
    }

    private long length() {
        if (value instanceof TracedText text) {
            allowance.spendOnSearch(text.toString(), "");
            return text.toString().codePointCount(0, text.length());
        }
        return (value instanceof ValueList list ? list.items() : items()).size();
    }

    private TracedText indent() {
        TracedText indent = spaces(arguments.get(0, "width", 4L));
        boolean first = arguments.flag(1, "first");
        boolean blank = arguments.flag(2, "blank");
        TracedText ended = new TextBuilder(allowance)
                .add(TemplateValues.text(value))
                .add("\n")
                .build();
        List<Object> lines = new TextMethods(ended, allowance).lines();
        TextBuilder out = new TextBuilder(allowance);
        for (int i = 0; i < lines.size(); i++) {
            TracedText line = TemplateValues.text(lines.get(i));
            boolean indented = i == 0 ? first : blank || line.length() > 0;
            out.add(i == 0 ? "" : "\n").add(indented ? indent : EMPTY).add(line);
        }
        return out.build();
    }

    private TracedText spaces(Object width) {
        return TemplateValues.text(
                width instanceof TracedText
                        ? width
                        : TemplateArithmetic.apply("*", TracedText.trusted(" "), width, allowance));
    }

    private ValuePrinter.JsonLayout jsonLayout() {
        Object indent = arguments.optional(1, "indent");
        Object given = arguments.optional(2, "separators");
        List<Object> separators = given == None.NONE
                ? List.of(TracedText.trusted(indent == None.NONE ? ", " : ","), TracedText.trusted(": "))
                : TemplateValues.items(given, allowance);
        return new ValuePrinter.JsonLayout(
                arguments.flag(0, "ensure_ascii"),
                indent == None.NONE ? null : spaces(indent).toString(),
                TemplateValues.text(end(separators, false)).toString(),
                TemplateValues.text(end(separators, true)).toString(),
                arguments.flag(3, "sort_keys"));
    }

    private Object toWhole(Object fallback) {
        if (TemplateValues.isWhole(value)) {
            return TemplateValues.whole(value);
        }
        return toReal(None.NONE) instanceof Double real ? (Object) real.longValue() : fallback;
    }

    private Object toReal(Object fallback) {
        if (TemplateValues.isNumber(value) || value instanceof Undefined) {
            return TemplateValues.number(value);
        }
        String digits = value instanceof TracedText ? value.toString() : "";
        allowance.spend(digits.length());
        return digits.matches("\\s*+[-+]?(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?\\s*+")
                ? Double.valueOf(digits)
                : fallback;
    }

    private static Object end(List<Object> items, boolean last) {
        return items.isEmpty() ? new Undefined("an element") : items.get(last ? items.size() - 1 : 0);
    }

    private Object reverse() {
        List<Object> items = items();
        Collections.reverse(items);
        return value instanceof TracedText ? new TextMethods(EMPTY, allowance).join(items) : generator(items);
    }

    private Object sum(List<Object> terms, Object start) {
        Object sum = start;
        for (Object term : terms) {
            sum = TemplateArithmetic.apply("+", sum, term, allowance);
        }
        return sum;
    }

    /** Follows a path such as {@code function.name}. None is the empty path. */
    private Object attribute(Object item, Object path) {
        if (!(path instanceof TracedText text)) {
            return path == None.NONE ? item : TemplateMembers.item(item, path, allowance);
        }
        allowance.spend((long) Allowance.OBJECT + text.length());
        Object found = item;
        for (String step : text.toString().split("\\.", -1)) {
            boolean index = !step.isEmpty() && Character.isDigit(step.charAt(0)) && step.matches("\\d{1,9}");
            found = TemplateMembers.item(found, index ? Long.valueOf(step) : TracedText.trusted(step), allowance);
        }
        return found;
    }

    private List<Object> attributes(Object path) {
        List<Object> items = items();
        items.replaceAll(item -> attribute(item, path));
        return items;
    }

    private Object sortKey(Object item, Object path, boolean caseSensitive) {
        Object key = attribute(item, path);
        return key instanceof TracedText text && !caseSensitive
                ? text.changedTo(text.toString().toLowerCase(Locale.ROOT), allowance)
                : key;
    }

    private Comparator<Object> order(int positionOfCase, Object path) {
        boolean caseSensitive = arguments.flag(positionOfCase, "case_sensitive");
        return Comparator.comparing(item -> sortKey(item, path, caseSensitive), new ValueComparison(allowance));
    }

    private static ValueList sorted(List<Object> items, Comparator<Object> order, boolean reversed) {
        items.sort(reversed ? order.reversed() : order);
        return ValueList.of(items);
    }

    private ValueList sortEntries() {
        boolean byValue = arguments.optional(1, "by").equals(TracedText.trusted("value"));
        return sorted(
                TemplateMembers.pairs(value, allowance), order(0, byValue ? 1L : 0L), arguments.flag(2, "reverse"));
    }

    private ValueList unique(boolean caseSensitive, Object path) {
        Map<Object, Object> firsts = new LinkedHashMap<>();
        for (Object item : items()) {
            Object key = sortKey(item, path, caseSensitive);
            if (TemplateMembers.entry(firsts, key, allowance) == null) {
                firsts.put(key, item);
            }
        }
        return generator(List.copyOf(firsts.values()));
    }

    private ValueList map() {
        List<Object> items = TemplateValues.isTrue(value) ? items() : new ArrayList<>();
        if (arguments.positional().isEmpty()) {
            Object path = arguments.required(0, "attribute");
            Object fallback = arguments.optional(0, "default");
            items.replaceAll(item -> attribute(item, path));
            items.replaceAll(item -> item instanceof Undefined && fallback != None.NONE ? fallback : item);
        } else {
            String filter = TemplateValues.text(arguments.required(0, "filter")).toString();
            CallArguments rest = arguments.from(1);
            items.replaceAll(item -> apply(filter, item, rest, allowance));
        }
        return generator(items);
    }

    private ValueList select(Object path, int positionOfTest, boolean wanted) {
        Object test = arguments.optional(positionOfTest, "test");
        CallArguments rest = arguments.from(positionOfTest + 1);
        List<Object> kept = new ArrayList<>();
        for (Object item : TemplateValues.isTrue(value) ? items() : List.of()) {
            Object tested = attribute(item, path);
            boolean passes = test == None.NONE
                    ? TemplateValues.isTrue(tested)
                    : ValuePredicates.test(TemplateValues.text(test).toString(), tested, rest, allowance);
            if (passes == wanted) {
                kept.add(item);
            }
        }
        return generator(kept);
    }
}
