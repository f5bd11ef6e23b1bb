package dev.weft.text.internal.jinja;

import dev.weft.error.BadRequestException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values of a template, which behave as Python's do. A value is a {@link TracedText}, a Long, a Double, a Boolean,
 * {@link None#NONE}, or of one of the types here.
 */
final class TemplateValues {
    private TemplateValues() {}

    /** Python's None. */
    enum None {
        NONE
    }

    /** What a missing name, key or attribute gives. It is empty and false, and any other use of it is a fault. */
    record Undefined(String name) {}

    /** Python's sequences differ in how they print, and a generator is true even when it is empty. */
    enum ListKind {
        LIST,
        TUPLE,
        GENERATOR
    }

    record ValueList(List<Object> items, ListKind kind) {
        static ValueList of(List<Object> items) {
            return new ValueList(items, ListKind.LIST);
        }
    }

    record Dictionary(Map<Object, Object> entries) {}

    /** The only value that can change, and so the only way for a loop to leave a result. */
    record Namespace(Map<Object, Object> entries) {}

    /** The variable {@code loop}. */
    record LoopPosition(List<Object> items, int index) {}

    /** A method of a value, or a global function if the receiver is None. */
    record BuiltIn(Object receiver, String name) {}

    /** A macro with the variables that it sees. */
    record Closure(TemplateStatement.Macro macro, TemplateScope scope) {}

    /** Copies a caller's data. Every string in it counts as data, except for those that are traced already. */
    static Object of(@Nullable Object data, Allowance allowance) {
        allowance.grantFor(Allowance.OBJECT + (data instanceof CharSequence text ? text.length() : 0));
        allowance.enter();
        Object value;
        if (data instanceof Map<?, ?> map) {
            Map<Object, Object> entries = new LinkedHashMap<>();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                entries.put(key(of(entry.getKey(), allowance)), of(entry.getValue(), allowance));
            }
            value = new Dictionary(entries);
        } else if (data instanceof Collection<?> collection) {
            List<Object> items = new ArrayList<>();
            for (Object item : collection) {
                items.add(of(item, allowance));
            }
            value = ValueList.of(items);
        } else {
            value = scalarOf(data);
        }
        allowance.leave();
        return value;
    }

    private static Object scalarOf(@Nullable Object data) {
        if (data == null) {
            return None.NONE;
        }
        if (data instanceof CharSequence text) {
            return TracedText.data(text.toString());
        }
        if (data instanceof Integer || data instanceof Short || data instanceof Byte || data instanceof Long) {
            return ((Number) data).longValue();
        }
        if (data instanceof Number number) {
            return Double.parseDouble(number.toString());
        }
        if (data instanceof Boolean || data instanceof TracedText) {
            return data;
        }
        throw new BadRequestException("a chat template takes strings, numbers, booleans, lists and maps, not a "
                + data.getClass().getName());
    }

    static boolean isTrue(Object value) {
        if (isNumber(value)) {
            return number(value) != 0;
        }
        if (value instanceof TracedText text) {
            return text.length() > 0;
        }
        if (value instanceof ValueList list) {
            return list.kind == ListKind.GENERATOR || !list.items.isEmpty();
        }
        if (value instanceof Dictionary dictionary) {
            return !dictionary.entries.isEmpty();
        }
        return !isAbsent(value);
    }

    static boolean isAbsent(Object value) {
        return value == None.NONE || value instanceof Undefined;
    }

    static boolean isNumber(Object value) {
        return value instanceof Double || isWhole(value);
    }

    static boolean isWhole(Object value) {
        return value instanceof Long || value instanceof Boolean;
    }

    static boolean isIterable(Object value) {
        return value instanceof ValueList
                || value instanceof Dictionary
                || value instanceof TracedText
                || value instanceof Undefined;
    }

    static double number(Object value) {
        return value instanceof Double real ? real : whole(value);
    }

    static long whole(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? 1 : 0;
        }
        return as(Long.class, value, "a whole number");
    }

    static TracedText text(Object value) {
        return as(TracedText.class, value, "a string");
    }

    static Map<Object, Object> entries(Object value) {
        return as(Dictionary.class, value, "a dictionary").entries;
    }

    /** Returns a value that may be a key. The hash of a nested one would be work that nothing pays for. */
    static Object key(Object value) {
        if (isNumber(value) || isAbsent(value)) {
            return value;
        }
        return as(TracedText.class, value, "a string or a number as a key");
    }

    /** Returns what a loop over a value gives, in a list that the caller may change. */
    static List<Object> items(Object value, Allowance allowance) {
        if (value instanceof TracedText text) {
            List<Object> characters = new ArrayList<>();
            for (int at = 0, next; at < text.length(); at = next) {
                next = text.toString().offsetByCodePoints(at, 1);
                characters.add(text.part(at, next, allowance));
            }
            return characters;
        }
        if (value instanceof Undefined) {
            return new ArrayList<>();
        }
        Collection<Object> items = value instanceof Dictionary dictionary
                ? dictionary.entries.keySet()
                : as(ValueList.class, value, "something to loop over").items;
        allowance.spend(Allowance.OBJECT + 2L * items.size());
        return new ArrayList<>(items);
    }

    static ValueList pair(Object first, Object second, Allowance allowance) {
        allowance.spend(2 * Allowance.OBJECT);
        return new ValueList(List.of(first, second), ListKind.TUPLE);
    }

    static <T> T as(Class<T> type, Object value, String wanted) {
        if (!type.isInstance(value)) {
            throw wrongType(value, wanted);
        }
        return type.cast(value);
    }

    static TemplateFault wrongType(Object value, String wanted) {
        return new TemplateFault(
                value instanceof Undefined undefined
                        ? "'" + undefined.name + "' is undefined"
                        : "it needs " + wanted + ", and has " + typeOf(value));
    }

    private static String typeOf(Object value) {
        if (value instanceof TracedText) {
            return "a string";
        }
        if (value instanceof ValueList) {
            return "a list";
        }
        if (value instanceof Dictionary) {
            return "a dictionary";
        }
        return isNumber(value) ? value.toString() : value == None.NONE ? "none" : "an object";
    }
}
