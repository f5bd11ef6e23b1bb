package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateValues.None;
import dev.weft.text.internal.jinja.TemplateValues.ValueList;
import dev.weft.text.internal.jinja.TracedText.TextBuilder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntPredicate;

/** The methods of one of Python's strings. */
final class TextMethods {
    static final Set<String> NAMES = Set.of(
            "strip",
            "lstrip",
            "rstrip",
            "split",
            "rsplit",
            "splitlines",
            "startswith",
            "endswith",
            "removeprefix",
            "removesuffix",
            "replace",
            "find",
            "rfind",
            "count",
            "join",
            "format",
            "lower",
            "upper",
            "capitalize",
            "title",
            "isdigit",
            "isspace");

    private static final String LINE_BREAKS = "\n\r\013\f\034\035\036\u0085\u2028\u2029";

    private final TracedText text;
    private final String string;
    private final Allowance allowance;

    TextMethods(TracedText text, Allowance allowance) {
        this.text = text;
        this.string = text.toString();
        this.allowance = allowance;
    }

    static boolean isSpace(int character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character) || character == 0x85;
    }

    static String capitalised(String word) {
        int first = word.isEmpty() ? 0 : word.offsetByCodePoints(0, 1);
        return word.substring(0, first).toUpperCase(Locale.ROOT)
                + word.substring(first).toLowerCase(Locale.ROOT);
    }

    Object call(String name, CallArguments arguments) {
        allowance.spendOnSearch(string, "");
        return switch (name) {
            case "strip", "lstrip", "rstrip" ->
                strip(arguments.optional(0, "chars"), !name.equals("rstrip"), !name.equals("lstrip"));
            case "split", "rsplit" ->
                ValueList.of(split(
                        arguments.optional(0, "sep"),
                        TemplateValues.whole(arguments.get(1, "maxsplit", -1L)),
                        name.equals("rsplit")));
            case "splitlines" -> ValueList.of(lines());
            case "startswith", "endswith" -> hasAffix(arguments.required(0, "affix"), name.equals("endswith"));
            case "removeprefix", "removesuffix" -> withoutAffix(wanted(arguments), name.equals("removesuffix"));
            case "replace" -> replace(arguments);
            case "find" -> position(string.indexOf(wanted(arguments)));
            case "rfind" -> position(string.lastIndexOf(wanted(arguments)));
            case "count" -> split(arguments.required(0, "sub"), -1, false).size() - 1L;
            case "join" -> join(TemplateValues.items(arguments.required(0, "iterable"), allowance));
            case "format" -> TextFormatting.braces(text, arguments.from(0), allowance);
            case "lower" -> text.changedTo(string.toLowerCase(Locale.ROOT), allowance);
            case "upper" -> text.changedTo(string.toUpperCase(Locale.ROOT), allowance);
            case "capitalize" -> text.changedTo(capitalised(string), allowance);
            case "title" -> titled(character -> !Character.isLowerCase(character) && !Character.isUpperCase(character));
            case "isdigit" -> !string.isEmpty() && string.codePoints().allMatch(Character::isDigit);
            case "isspace" -> !string.isEmpty() && strip(None.NONE, true, false).length() == 0;
            default -> throw new AssertionError(name);
        };
    }

    /** Capitalises the words between the characters that a test picks. */
    TracedText titled(IntPredicate separates) {
        StringBuilder out = new StringBuilder();
        int start = 0;
        for (int at = 0; at < string.length(); at++) {
            if (separates.test(string.charAt(at))) {
                out.append(capitalised(string.substring(start, at))).append(string.charAt(at));
                start = at + 1;
            }
        }
        return text.changedTo(out + capitalised(string.substring(start)), allowance);
    }

    TracedText join(List<Object> items) {
        TextBuilder out = new TextBuilder(allowance);
        for (int i = 0; i < items.size(); i++) {
            (i == 0 ? out : out.add(text)).add(ValuePrinter.str(items.get(i), allowance));
        }
        return out.build();
    }

    List<Object> lines() {
        List<Object> lines = new ArrayList<>();
        for (int start = 0, end; start < string.length(); start = end + (string.startsWith("\r\n", end) ? 2 : 1)) {
            end = start;
            while (end < string.length() && LINE_BREAKS.indexOf(string.charAt(end)) < 0) {
                end++;
            }
            lines.add(text.part(start, end, allowance));
        }
        return lines;
    }

    private String wanted(CallArguments arguments) {
        String wanted = TemplateValues.text(arguments.required(0, "sub")).toString();
        allowance.spendOnSearch(string, wanted);
        return wanted;
    }

    private long position(int index) {
        return index < 0 ? index : string.codePointCount(0, index);
    }

    private TracedText strip(Object characters, boolean left, boolean right) {
        int from = 0;
        int to = string.length();
        while (left && from < to && isAmong(string.codePointAt(from), characters)) {
            from = string.offsetByCodePoints(from, 1);
        }
        while (right && from < to && isAmong(string.codePointBefore(to), characters)) {
            to = string.offsetByCodePoints(to, -1);
        }
        return text.part(from, to, allowance);
    }

    private boolean isAmong(int character, Object characters) {
        String set =
                characters == None.NONE ? "" : TemplateValues.text(characters).toString();
        allowance.spendOnSearch(set, "");
        return characters == None.NONE ? isSpace(character) : set.indexOf(character) >= 0;
    }

    private boolean hasAffix(Object affixes, boolean atEnd) {
        boolean found = false;
        for (Object each : affixes instanceof ValueList list ? list.items() : List.of(affixes)) {
            String affix = TemplateValues.text(each).toString();
            allowance.spend(1L + affix.length());
            found |= atEnd ? string.endsWith(affix) : string.startsWith(affix);
        }
        return found;
    }

    private TracedText withoutAffix(String affix, boolean atEnd) {
        int cut = hasAffix(TracedText.trusted(affix), atEnd) ? affix.length() : 0;
        return text.part(atEnd ? 0 : cut, string.length() - (atEnd ? cut : 0), allowance);
    }

    private TracedText replace(CallArguments arguments) {
        TracedText old = ValuePrinter.str(arguments.required(0, "old"), allowance);
        TracedText replacement = ValuePrinter.str(arguments.required(1, "new"), allowance);
        long count = TemplateValues.whole(arguments.get(2, "count", -1L));
        return new TextMethods(replacement, allowance).join(split(old, count, false));
    }

    private List<Object> split(Object separator, long most, boolean fromEnd) {
        if (separator == None.NONE) {
            return words(most, fromEnd);
        }
        String wanted = TemplateValues.text(separator).toString();
        if (wanted.isEmpty()) {
            throw TemplateFault.unsupported("a search for the empty string");
        }
        allowance.spendOnSearch(string, wanted);
        Deque<Object> before = new ArrayDeque<>();
        Deque<Object> after = new ArrayDeque<>();
        int from = 0;
        int to = string.length();
        for (long left = most; left != 0; left--) {
            int at = fromEnd ? string.lastIndexOf(wanted, to - wanted.length()) : string.indexOf(wanted, from);
            if (at < 0) {
                break;
            }
            if (fromEnd) {
                after.addFirst(text.part(at + wanted.length(), to, allowance));
                to = at;
            } else {
                before.addLast(text.part(from, at, allowance));
                from = at + wanted.length();
            }
        }
        List<Object> parts = new ArrayList<>(before);
        parts.add(text.part(from, to, allowance));
        parts.addAll(after);
        return parts;
    }

    private List<Object> words(long most, boolean fromEnd) {
        if (fromEnd && most >= 0) {
            throw TemplateFault.unsupported("rsplit with a count and no separator");
        }
        allowance.spend(string.length());
        List<Object> words = new ArrayList<>();
        for (int start = 0, end; start < string.length(); start = end + 1) {
            end = start;
            if (!isSpace(string.charAt(start))) {
                while (end < string.length() && (words.size() == most || !isSpace(string.charAt(end)))) {
                    end++;
                }
                words.add(text.part(start, end, allowance));
            }
        }
        return words;
    }
}
