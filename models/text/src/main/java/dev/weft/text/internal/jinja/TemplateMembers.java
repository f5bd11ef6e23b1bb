package dev.weft.text.internal.jinja;

import dev.weft.text.internal.jinja.TemplateValues.BuiltIn;
import dev.weft.text.internal.jinja.TemplateValues.Dictionary;
import dev.weft.text.internal.jinja.TemplateValues.LoopPosition;
import dev.weft.text.internal.jinja.TemplateValues.Namespace;
import dev.weft.text.internal.jinja.TemplateValues.None;
import dev.weft.text.internal.jinja.TemplateValues.Undefined;
import dev.weft.text.internal.jinja.TemplateValues.ValueList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a dot or a pair of brackets finds in a value. Nothing here uses reflection. */
final class TemplateMembers {
    private static final Set<String> DICTIONARY_METHODS = Set.of("items", "keys", "values", "get", "copy");
    private static final Set<String> LIST_METHODS = Set.of("index", "count", "copy");

    private TemplateMembers() {}

    /** Finds {@code value.name}, where a method comes before a key. */
    static Object attribute(Object value, TracedText name, Allowance allowance) {
        return hasMethod(value, name.toString()) ? new BuiltIn(value, name.toString()) : item(value, name, allowance);
    }

    /** Finds {@code value[key]}, where a key comes before a method. */
    static Object item(Object value, Object key, Allowance allowance) {
        if (value instanceof Undefined) {
            throw TemplateValues.wrongType(value, "an object");
        }
        Object found = null;
        String name = key instanceof TracedText ? key.toString() : "an element";
        if (value instanceof Dictionary dictionary && !(key instanceof ValueList || key instanceof Dictionary)) {
            found = entry(dictionary.entries(), key, allowance);
        } else if (value instanceof Namespace namespace) {
            found = entry(namespace.entries(), key, allowance);
        } else if (value instanceof LoopPosition loop) {
            found = loopAttribute(loop, name);
        } else if (value instanceof ValueList list && TemplateValues.isWhole(key)) {
            long index = TemplateValues.whole(key);
            found = at(list.items(), index < 0 ? index + list.items().size() : index);
        } else if (value instanceof TracedText && key instanceof Long index) {
            Object character =
                    slice(value, index, index == -1 ? None.NONE : (Object) (index + 1), None.NONE, allowance);
            found = TemplateValues.isTrue(character) ? character : null;
        }
        return found != null ? found : hasMethod(value, name) ? new BuiltIn(value, name) : new Undefined(name);
    }

    static @Nullable Object entry(Map<Object, Object> entries, Object key, Allowance allowance) {
        allowance.spendOnSearch(key instanceof TracedText ? key.toString() : "", "");
        return entries.get(TemplateValues.key(key));
    }

    static Object slice(Object value, Object start, Object stop, Object step, Allowance allowance) {
        long stride = step == None.NONE ? 1 : TemplateValues.whole(step);
        if (stride == 0) {
            throw new TemplateFault("a slice has the step 0");
        }
        if (value instanceof TracedText text && stride == 1) {
            String string = text.toString();
            allowance.spendOnSearch(string, "");
            int length = string.codePointCount(0, string.length());
            int from = bound(start, 0, length, 0);
            int to = Math.max(from, bound(stop, length, length, 0));
            return text.part(string.offsetByCodePoints(0, from), string.offsetByCodePoints(0, to), allowance);
        }
        List<Object> all = value instanceof TracedText
                ? TemplateValues.items(value, allowance)
                : TemplateValues.as(ValueList.class, value, "a list or a string to slice")
                        .items();
        int size = all.size();
        int lowest = stride > 0 ? 0 : -1;
        long to = bound(stop, stride > 0 ? size : -1, size, lowest);
        stride = Math.max(-size - 1L, Math.min(stride, size + 1L));
        List<Object> items = new ArrayList<>();
        for (long at = bound(start, stride > 0 ? 0 : size - 1, size, lowest);
                stride > 0 ? at < to : at > to;
                at += stride) {
            items.add(all.get((int) at));
        }
        allowance.spend(Allowance.OBJECT + 2L * items.size());
        return value instanceof ValueList list
                ? new ValueList(items, list.kind())
                : new TextMethods(TracedText.trusted(""), allowance).join(items);
    }

    private static int bound(Object index, int fallback, int size, int lowest) {
        if (index == None.NONE) {
            return fallback;
        }
        long at = TemplateValues.whole(index);
        return (int) Math.max(lowest, Math.min(at < 0 ? at + size : at, size + lowest));
    }

    private static boolean hasMethod(Object value, String name) {
        return (value instanceof Dictionary && DICTIONARY_METHODS.contains(name))
                || (value instanceof TracedText && TextMethods.NAMES.contains(name))
                || (value instanceof ValueList && LIST_METHODS.contains(name))
                || (value instanceof LoopPosition && name.equals("cycle"));
    }

    /** Calls a method that {@link #attribute} or {@link #item} has found. */
    static Object call(Object receiver, String name, CallArguments arguments, Allowance allowance) {
        if (receiver instanceof TracedText text) {
            return new TextMethods(text, allowance).call(name, arguments);
        }
        if (receiver instanceof LoopPosition loop) {
            arguments.required(0, "value");
            return arguments
                    .positional()
                    .get(loop.index() % Math.max(1, arguments.positional().size()));
        }
        return switch (name) {
            case "copy" -> receiver;
            case "get" -> {
                Object fallback = arguments.optional(1, "default");
                yield Objects.requireNonNullElse(
                        entry(TemplateValues.entries(receiver), arguments.required(0, "key"), allowance), fallback);
            }
            case "keys" -> ValueList.of(TemplateValues.items(receiver, allowance));
            case "values" ->
                ValueList.of(TemplateValues.items(
                        ValueList.of(
                                List.copyOf(TemplateValues.entries(receiver).values())),
                        allowance));
            case "items" -> ValueList.of(pairs(receiver, allowance));
            default ->
                search(TemplateValues.items(receiver, allowance), name, arguments.required(0, "value"), allowance);
        };
    }

    static List<Object> pairs(Object dictionary, Allowance allowance) {
        List<Object> pairs = new ArrayList<>();
        for (Map.Entry<Object, Object> entry :
                TemplateValues.entries(dictionary).entrySet()) {
            pairs.add(TemplateValues.pair(entry.getKey(), entry.getValue(), allowance));
        }
        return pairs;
    }

    private static long search(List<Object> items, String method, Object wanted, Allowance allowance) {
        ValueComparison comparison = new ValueComparison(allowance);
        if (method.equals("count")) {
            return items.stream().filter(item -> comparison.equal(item, wanted)).count();
        }
        int index = comparison.indexOf(items, wanted);
        if (index < 0) {
            throw new TemplateFault("it asks for the index of a value that is not in the list");
        }
        return index;
    }

    private static @Nullable Object loopAttribute(LoopPosition loop, String name) {
        long index = loop.index();
        long length = loop.items().size();
        return switch (name) {
            case "index0" -> index;
            case "index" -> index + 1;
            case "revindex0" -> length - index - 1;
            case "revindex" -> length - index;
            case "first" -> index == 0;
            case "last" -> index == length - 1;
            case "length" -> length;
            case "previtem" -> at(loop.items(), index - 1);
            case "nextitem" -> at(loop.items(), index + 1);
            case "depth" -> 1L;
            case "depth0" -> 0L;
            default -> null;
        };
    }

    private static @Nullable Object at(List<Object> items, long index) {
        return index >= 0 && index < items.size() ? items.get((int) index) : null;
    }
}
